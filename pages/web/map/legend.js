import { flattened, matching } from "../data/tree.js";
import { el, fill } from "../dom.js";
import { fillLines, LevelChoice, treeLine } from "../widgets/tree_line.js";

export { swatch } from "./swatch.js";

const MANY = 25;

/** What the colours mean. A click on a group greys out the others. A folded parent has one colour. */
export class Legend {
  #title = el("span.lw-legend-name");
  #unit = el("span", {}, "Rows");
  #search = el("input", { type: "search", placeholder: "Find a name", "aria-label": "Find in the legend" });
  #lines = el("div.lw-legend-lines");
  #level;
  #folds;
  #onChange;

  constructor(folds, onChange) {
    [this.#folds, this.#onChange] = [folds, onChange];
    this.#level = new LevelChoice(folds, () => onChange({}));
    this.#search.addEventListener("input", () => onChange({}));
    const head = el("div.lw-legend-head", {}, this.#title, this.#unit);
    this.element = el("div.lw-legend", { "aria-label": "Legend" }, head, this.#level.element, this.#search, this.#lines);
  }

  showGroups(heading, tree, focus) {
    const line = (node) =>
      treeLine(node, {
        isChosen: node.key === focus,
        onChoose: () => this.#onChange({ focus: node.key === focus ? null : node.key }),
        onFold: (isFolded) => {
          this.#folds.set(node.key, isFolded);
          this.#onChange({});
        },
      });
    this.#showHead(heading, tree);
    const text = this.#search.hidden ? "" : this.#search.value.trim();
    fillLines(this.#lines, (text ? flattened(matching(tree, text)) : flattened(tree, this.#folds.names)).map(line));
  }

  showScale(heading, { colours, ends }) {
    const scale = el("div.lw-scale");
    scale.style.background = `linear-gradient(to top, ${colours})`;
    this.#showHead(heading, []);
    fill(this.#lines, el("div.lw-scale-end", {}, ends[1]), scale, el("div.lw-scale-end", {}, ends[0]));
  }

  #showHead(heading, tree) {
    this.#title.textContent = this.#title.title = heading;
    this.#unit.hidden = !tree.length;
    this.#search.hidden = flattened(tree).length < MANY;
    this.#level.show(tree, this.#folds.names);
  }
}
