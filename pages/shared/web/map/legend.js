import { button, el, fill } from "../dom.js";
import { number, percent } from "../format.js";
import { CONFIDENCE_COLOURS } from "./palette.js";
import { confidenceFloor } from "./traces.js";

/** What the colours mean. A click on a group fades the others. */
export class Legend {
  element = el("div.lw-legend", { "aria-label": "Legend" });
  #onFocus;

  constructor(onFocus) {
    this.#onFocus = onFocus;
  }

  showGroups(heading, groups, focus) {
    const entry = ({ id, name, rows, colour, glyph }) => {
      const node = button(
        ".lw-legend-entry",
        () => this.#onFocus(id === focus ? null : id),
        swatch({ colour, glyph }),
        el("span.lw-legend-name", {}, name),
        el("span.lw-legend-size", {}, number(rows.length)),
      );
      node.title = name;
      node.ariaPressed = id === focus;
      return node;
    };
    const head = el("div.lw-legend-head", {}, el("span", {}, heading), el("span", {}, "Rows"));
    fill(this.element, head, groups.map(entry));
  }

  showConfidence(confidence, theme) {
    const scale = el("div.lw-scale");
    scale.style.background = `linear-gradient(to top, ${CONFIDENCE_COLOURS[theme]})`;
    fill(
      this.element,
      el("div.lw-legend-head", {}, "Confidence"),
      el("div.lw-scale-end", {}, "100%, sure"),
      scale,
      el("div.lw-scale-end", {}, `${percent(confidenceFloor(confidence))}, doubtful`),
    );
  }
}

export function swatch({ colour, glyph }) {
  const node = el("span.lw-swatch", { "aria-hidden": true }, glyph);
  node.style.color = colour;
  return node;
}
