import { contentsOf } from "../data/contents.js";
import { Feed } from "../data/feed.js";
import { fetchColumn } from "../data/layout.js";
import { el, fill, option } from "../dom.js";
import { GenePicker } from "./gene_picker.js";

const MOST_OPTIONS = 500;

/** A column or a gene, and the value or the range that rows must have in it. */
export class FilterForm {
  #column = el("select", { "aria-label": "Column to filter by" });
  #bounds = el("div.lw-bounds");
  #feed = new Feed((column) => this.#showBounds(column));
  #name = "";
  #onChange;

  constructor(session, onChange) {
    this.#onChange = onChange;
    const choose = (name) => {
      this.#name = name;
      fill(this.#bounds);
      this.#feed.want([name, performance.now()], () => name && fetchColumn(session.api, name));
    };
    const [gene, picker] = [option("", "A gene…"), new GenePicker(session, (name) => name !== this.#name && choose(name))];
    this.element = el("div.lw-filter", {}, this.#column, picker.element, this.#bounds);
    this.#bounds.addEventListener("input", onChange);
    this.#column.addEventListener("change", () => {
      picker.open = gene.selected;
      choose(this.#column.value);
    });
    Promise.all([session.columns(), contentsOf(session)]).then(([names, { genes }]) => {
      const prompt = option("", names.length || genes ? "Choose a column" : "This data has no columns");
      fill(this.#column, prompt, genes && gene, names.map((name) => option(name, name)));
    }, console.warn);
  }

  /** Null until something has been chosen. */
  get query() {
    const given = [...this.#bounds.querySelectorAll("[name]")].filter(({ value }) => value);
    const bounds = Object.fromEntries(given.map(({ name, value }) => [name, value]));
    return given.length ? { column: this.#name, ...bounds } : null;
  }

  #showBounds(column) {
    if (column?.codes) fill(this.#bounds, valueChoice(column.names));
    else if (column) fill(this.#bounds, bound("low", column), "to", bound("high", column));
    this.#onChange();
  }
}

function valueChoice(names) {
  const attributes = { name: "value", "aria-label": "Value" };
  if (names.length > MOST_OPTIONS) return el("input", { ...attributes, placeholder: "A whole value" });
  return el("select", attributes, option("", "Choose a value"), names.map((name) => option(name, name)));
}

function bound(name, { isDate, ends }) {
  const [label, placeholder] = name === "low" ? ["From", ends[0]] : ["To", ends[1]];
  return el("input", { name, type: isDate ? "date" : "number", step: "any", "aria-label": label, placeholder });
}
