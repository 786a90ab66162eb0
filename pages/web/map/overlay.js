import { el } from "../dom.js";
import { clusterMarker } from "./palette.js";
import { Pen } from "./pen.js";

const FLIGHT_MS = 900;
const LINGER_MS = 3000;
const MOST_ANIMATED = 1500;
const FEW_MARKED = 100;
const MOST_MARKED = 5000;
const NAME_LIFT = 18; // or a name would hide a small cluster
const LONGEST_NAME = 24;

/** Everything drawn over the points. */
export class Overlay {
  element = el("canvas.lw-overlay");
  #sceneNow;
  #scheduled = false;
  #flight = null;
  #fading = null;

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
    drawNames(pen, scene, this.element.clientWidth);
    if (scene.hovered !== null) pen.ring(placeOf(scene.hovered), 7);
    pen.pair(scene.pair.map((row) => row !== undefined && placeOf(row)));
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

/** Names each group at its centre, largest first, leaving out those that would overlap. */
function drawNames(pen, { groups, project }, room) {
  const drawn = [];
  for (const group of groups.toSorted((a, b) => b.rows.length - a.rows.length)) {
    if (group.id < 0) continue;
    const { name } = group;
    const text = name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name;
    const [centre, y] = project(...group.centre);
    const width = pen.widthOf(text);
    if (centre < 0 || centre > room) continue;
    const x = Math.max(width / 2, Math.min(centre, room - width / 2));
    const overlaps = (other) =>
      Math.abs(other.x - x) < (other.width + width) / 2 && Math.abs(other.y - y) < 20;
    if (drawn.some(overlaps)) continue;
    drawn.push({ x, y, width });
    pen.name([x, Math.max(y - NAME_LIFT, Math.min(y, 11))], text, group.colour, group.isSuggested);
  }
}
