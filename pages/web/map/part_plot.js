import { el } from "../dom.js";
import { HoverCard } from "./hover_card.js";
import { Lasso, rowsInside } from "./lasso.js";
import { Overlay } from "./overlay.js";
import { markerOf } from "./palette.js";
import { Plot } from "./plot.js";
import { Pointer } from "./pointer.js";
import { tracesOf } from "./traces.js";
import { Viewport } from "./viewport.js";

const REACH_PIXELS = 14;

/**
 * Some rows on a map of their own, coloured by their parts. A drag lassoes, unless it `pans`.
 *
 * Rows go by their places in the layout, whose `rows` has their numbers in the project.
 */
export class PartPlot {
  #session;
  #layout;
  #groups = [];
  #selected = [];
  #hovered = null;
  #viewport;
  #plot;
  #lasso;
  #hoverCard;
  #overlay = new Overlay(() => this.#scene());

  /** `onSelect(places, adds)` hears of a lasso, and of a click on a point. */
  constructor(session, layout, onSelect, signal) {
    [this.#session, this.#layout] = [session, layout];
    const redraw = () => this.#overlay.redraw();
    this.#viewport = new Viewport(session.identity, "own-map");
    this.#viewport.showAll(layout);
    this.#hoverCard = new HoverCard(session);
    const plot = (this.#plot = new Plot(this.#viewport, { onMove: redraw, onRest: redraw }));
    const onClose = (path, adds) => onSelect(rowsInside(path, layout, this.#projection(), plot.element), adds);
    const onClick = (point) => onSelect(this.#at(point) === null ? [] : [this.#at(point)], this.#at(point) !== null);
    const gestures = { onPan: (...steps) => plot.pan(...steps), onZoom: (...how) => plot.zoom(...how) };
    this.#lasso = new Lasso(plot.element, { onDraw: redraw, onClose }, signal);
    new Pointer(plot.element, { onHover: (point) => this.#hover(point), onClick, ...gestures }, signal);
    this.element = el("div.lw-area", {}, plot.element, this.#overlay.element, this.#hoverCard.element);
    this.pans = false;
    const resizes = new ResizeObserver(() => this.#draw());
    resizes.observe(this.element);
    signal.addEventListener("abort", () => resizes.disconnect());
  }

  set pans(pans) {
    this.#lasso.on = !pans;
    this.#plot.element.classList.toggle("lw-lassoing", !pans);
  }

  showAll() {
    this.#viewport.showAll(this.#layout);
    this.#draw();
  }

  /** Each of `parts` has its `number`, its `name` and its `places`. */
  show(parts, selected) {
    this.#groups = parts.map(({ number, name, places }) => ({
      id: number,
      name,
      rows: places,
      centre: ["x", "y"].map((axis) => median(places.map((place) => this.#layout[axis][place]))),
      ...markerOf(number, this.#session.theme),
    }));
    this.#selected = selected;
    this.#draw();
  }

  #draw() {
    const { theme } = this.#session;
    const lit = this.#selected.length ? new Set(this.#selected) : null;
    this.#plot.draw(this.#layout, tracesOf(this.#layout, { groups: this.#groups }, lit, null, theme), theme);
    this.#overlay.redraw();
  }

  #scene() {
    return {
      layout: this.#layout,
      project: this.#projection(),
      theme: this.#session.theme,
      marked: this.#selected,
      lasso: this.#lasso.path,
      groups: this.#groups.filter(({ name }) => name),
      hovered: this.#hovered,
      links: [],
      pair: [],
    };
  }

  #projection() {
    return this.#viewport.projection(this.#plot.element.clientWidth, this.#plot.element.clientHeight);
  }

  #at(point) {
    const [project, { x, y }] = [this.#projection(), this.#layout];
    let [nearest, least] = [null, REACH_PIXELS];
    for (let place = 0; place < x.length; place++) {
      const [across, down] = project(x[place], y[place]);
      const distance = Math.hypot(across - point[0], down - point[1]);
      if (distance < least) [nearest, least] = [place, distance];
    }
    return nearest;
  }

  #hover(point) {
    const place = point && this.#at(point);
    if (place === this.#hovered) return;
    this.#hovered = place;
    if (place === null) this.#hoverCard.hide();
    else this.#hoverCard.show(this.#layout.rows[place], point);
    this.#overlay.redraw();
  }
}

const median = (values) => Float32Array.from(values).sort()[values.length >> 1];
