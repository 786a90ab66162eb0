import { button, el, fill } from "../dom.js";
import { number } from "../format.js";

/** What the colours mean. A click on a group greys out the others. */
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
    const head = el("div.lw-legend-head", {}, title(heading), el("span", {}, "Rows"));
    fill(this.element, head, groups.map(entry));
  }

  showScale(heading, { colours, ends }) {
    const scale = el("div.lw-scale");
    scale.style.background = `linear-gradient(to top, ${colours})`;
    fill(
      this.element,
      el("div.lw-legend-head", {}, title(heading)),
      el("div.lw-scale-end", {}, ends[1]),
      scale,
      el("div.lw-scale-end", {}, ends[0]),
    );
  }
}

const title = (heading) => el("span.lw-legend-name", { title: heading }, heading);

export function swatch({ colour, glyph }) {
  const node = el("span.lw-swatch", { "aria-hidden": true }, glyph);
  node.style.color = colour;
  return node;
}
