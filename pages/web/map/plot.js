import { el } from "../dom.js";
import { PAPER } from "./palette.js";
import { stampPoints } from "./raster.js";

const REST_MS = 150;

/** The points. Its element's `shown` says what is on screen, for tests and benchmarks. */
export class Plot {
  element = el("canvas.lw-plot");
  #viewport;
  #hooks;
  #scene = null;
  #scheduled = false;
  #resting;

  /** `onMove()` hears of each pan and zoom, and `onRest()` of a pause after them. */
  constructor(viewport, hooks) {
    [this.#viewport, this.#hooks] = [viewport, hooks];
  }

  draw(layout, traces, theme) {
    this.#scene = { layout, traces, theme };
    this.#paint();
  }

  pan(across, down) {
    this.#viewport.shift(-across / this.element.clientWidth, down / this.element.clientHeight);
    this.#moved();
  }

  zoom(factor, [across, down]) {
    this.#viewport.scale(factor, { x: across / this.element.clientWidth, y: 1 - down / this.element.clientHeight });
    this.#moved();
  }

  #moved() {
    clearTimeout(this.#resting);
    this.#resting = setTimeout(this.#hooks.onRest, REST_MS);
    this.#hooks.onMove();
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      this.#scheduled = false;
      this.#paint();
    });
  }

  #paint() {
    const { element } = this;
    const [width, height] = [element.clientWidth, element.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (!this.#scene || !width || !height) return;
    const [{ layout, traces, theme }, image] = [this.#scene, new ImageData(width, height)];
    stampPoints(image, layout, traces, this.#viewport.projection(width, height), PAPER[theme]);
    Object.assign(element, { width, height }).getContext("2d").putImageData(image, 0, 0);
    element.shown = { layout, traces, view: ["x", "y"].flatMap((axis) => this.#viewport.range(axis)) };
  }
}
