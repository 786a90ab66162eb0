import { el } from "../dom.js";
import { clusterMarker } from "./palette.js";
import { Pen } from "./pen.js";

const FLIGHT_MS = 900;
const LINGER_MS = 3000;
const MOST_ANIMATED = 1500;
const FEW_MARKED = 100;
const MOST_MARKED = 5000;
const NAME_GAP = 8; // or a name would hide a small cluster
const LONGEST_NAME = 24;
const NAME_HEIGHT = 20;
const PICTURE_SIDE = 34;
const MOST_LIFT = 50;
const MOST_WEIGHED = 200; // of a group's rows

/** Everything drawn over the points. */
export class Overlay {
  element = el("canvas.lw-overlay");
  #sceneNow;
  #scheduled = false;
  #flight = null;
  #fading = null;
  #images = new Map(); // by their addresses

  /** `sceneNow()` gives what to draw, or null. */
  constructor(sceneNow) {
    this.#sceneNow = sceneNow;
  }

  /** Flies the rows that changed cluster from their places in the layout before. */
  animateFrom(layout) {
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.#flight = { from: layout, start: performance.now() - (still ? FLIGHT_MS : 0) };
    this.redraw();
  }

  redraw() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      this.#scheduled = false;
      const scene = this.#sceneNow();
      if (scene) this.#draw(scene);
    });
  }

  #draw(scene) {
    const { layout, project, theme } = scene;
    const pen = new Pen(this.element, this.element.clientWidth, this.element.clientHeight, theme);
    const placeOf = (row) => project(layout.x[row], layout.y[row]);
    if (scene.showMoved) {
      for (const row of layout.version.moved) {
        pen.traveller(placeOf(row), clusterMarker(layout.version.labels[row], layout.version, theme).colour);
      }
    }
    if (this.#flight) this.#drawFlight(pen, scene);
    // Links that hold fade as they multiply, so that those which need a look stand out.
    const faded = Math.max(0.2, Math.min(0.85, 3 / Math.sqrt(scene.links.length)));
    for (const link of scene.links) {
      pen.opacity = link.status === "holds" && !link.contradicts ? faded : 1;
      pen.link(placeOf(link.a), placeOf(link.b), link);
    }
    pen.opacity = 1;
    const stride = Math.ceil(scene.marked.length / MOST_MARKED);
    const marked = scene.marked.filter((_, at) => at % stride === 0);
    pen.rings(Array.from(marked, placeOf), marked.length > FEW_MARKED ? 2 : 6);
    pen.outline(scene.lasso);
    this.#loadPictures(scene.groups);
    drawNames(pen, scene, this.#images, this.element.clientWidth);
    if (scene.hovered !== null) pen.ring(placeOf(scene.hovered), 7);
    pen.pair(scene.pair.map((row) => row !== undefined && placeOf(row)));
  }

  /** Keeps only those that the groups have now. */
  #loadPictures(groups) {
    const load = (src) => this.#images.get(src) ?? el("img", { onload: () => this.redraw(), src });
    const pictured = groups.filter(({ picture }) => picture);
    this.#images = new Map(pictured.map(({ picture }) => [picture, load(picture)]));
  }

  #drawFlight(pen, { layout, project, theme }) {
    const { from, start } = this.#flight;
    const elapsed = performance.now() - start;
    const { moved, labels } = layout.version;
    if (elapsed > FLIGHT_MS + LINGER_MS || !moved.length) {
      this.#flight = null;
      return;
    }
    const share = 1 - (1 - Math.min(1, elapsed / FLIGHT_MS)) ** 3;
    const along = (axis, row) => from[axis][row] + share * (layout[axis][row] - from[axis][row]);
    pen.opacity = Math.min(1, (FLIGHT_MS + LINGER_MS - elapsed) / 1000);
    const stride = Math.ceil(moved.length / MOST_ANIMATED);
    for (let index = 0; index < moved.length; index += stride) {
      const row = moved[index];
      pen.traveller(project(along("x", row), along("y", row)), clusterMarker(labels[row], layout.version, theme).colour);
    }
    // Once they have landed, a few frames will do, and the next refinement needs the processor.
    if (elapsed < FLIGHT_MS) this.redraw();
    else this.#fading ??= setTimeout(() => ((this.#fading = null), this.redraw()), Math.max(FLIGHT_MS + LINGER_MS - 1000 - elapsed, 125));
  }
}

/** Puts each group's name or picture at its centre, largest first, leaving out those that would overlap. */
function drawNames(pen, { groups, layout, project }, images, room) {
  const drawn = [];
  for (const group of groups.toSorted((a, b) => b.rows.length - a.rows.length)) {
    if (group.id < 0) continue;
    const { name, picture, colour } = group;
    const text = name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name;
    const [centre, middle] = project(...group.centre);
    const level = picture ? topNear([centre, middle], group.rows, layout, project) : middle;
    const [width, height] = picture ? [PICTURE_SIDE, PICTURE_SIDE] : [pen.widthOf(text), NAME_HEIGHT];
    if (centre < 0 || centre > room) continue;
    const x = Math.max(width / 2, Math.min(centre, room - width / 2));
    const y = Math.max(level - NAME_GAP - height / 2, Math.min(level, height / 2 + 1));
    const overlaps = (other) =>
      Math.abs(other.x - x) < (other.width + width) / 2 && Math.abs(other.y - y) < (other.height + height) / 2;
    if (drawn.some(overlaps)) continue;
    drawn.push({ x, y, width, height });
    if (picture) pen.picture([x, y], images.get(picture), PICTURE_SIDE, colour);
    else pen.name([x, y], text, colour, group.isSuggested);
  }
}

/** The upper edge of the rows round that place, so that a picture above it hides none of them. */
function topNear([centre, middle], rows, { x, y }, project) {
  let top = middle;
  for (let at = 0; at < rows.length; at += Math.ceil(rows.length / MOST_WEIGHED)) {
    const [across, down] = project(x[rows[at]], y[rows[at]]);
    if (Math.abs(across - centre) < PICTURE_SIDE / 2 && down > middle - MOST_LIFT) top = Math.min(top, down);
  }
  return top;
}
