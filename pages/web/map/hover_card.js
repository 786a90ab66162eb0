import { el, fill } from "../dom.js";
import { number, percent } from "../format.js";
import { clusterOf, picture } from "../panel/item.js";

const MOST_FIELDS = 6;
const LONGEST_EXCERPT = 400;
const GAP = 16;
const SETTLE_MS = 40; // a pointer that only passes over a row fetches nothing

/** The item under the pointer. */
export class HoverCard {
  element = el("div.lw-hover", { role: "tooltip", hidden: "" });
  #session;
  #timer;
  #row = null;

  constructor(session) {
    this.#session = session;
  }

  hide() {
    clearTimeout(this.#timer);
    this.#row = null;
    this.element.hidden = true;
  }

  show(row, place, colourBy) {
    this.hide();
    this.#row = row;
    const { items } = this.#session;
    const draw = () => this.#row === row && this.#draw(items.get(row), place, colourBy);
    if (items.get(row)) draw();
    else this.#timer = setTimeout(() => items.load([row]).then(draw, console.warn), SETTLE_MS);
  }

  #draw(item, [x, y], colourBy) {
    const { layout, theme } = this.#session;
    const { version, truth } = layout;
    const { row } = item;
    const passage = item.fields.find(({ role }) => role === "text");
    const fields = item.fields.filter((field) => field !== passage);
    const lines = fields.slice(0, MOST_FIELDS).map(({ name, text }) => [name, text]);
    if (colourBy === "truth") lines.unshift(["True label", truth.names[truth.codes[row]] ?? "none"]);
    if (version) lines.unshift(["Confidence", percent(version.confidence[row])]);
    const more = fields.length - MOST_FIELDS;
    fill(
      this.element,
      el("header", {}, el("b", {}, `Row ${row}`), clusterOf(row, version, theme)),
      picture(item),
      passage && el("p.lw-excerpt", {}, passage.text.slice(0, LONGEST_EXCERPT)),
      el("dl", {}, lines.flatMap(([name, text]) => [el("dt", {}, name), el("dd", {}, text)])),
      more > 0 && el("small", {}, `and ${number(more)} more`),
    );
    this.element.hidden = false;
    const { offsetWidth: width, offsetHeight: height, parentElement: area } = this.element;
    const left = x + GAP + width < area.clientWidth ? x + GAP : x - GAP - width;
    const top = Math.min(y + GAP, area.clientHeight - height);
    this.element.style.translate = `${left}px ${Math.max(0, top)}px`;
  }
}
