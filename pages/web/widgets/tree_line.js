import { flattened } from "../data/tree.js";
import { button, el, fill, option } from "../dom.js";
import { number } from "../format.js";
import { swatch } from "../map/swatch.js";

/** One node of a list of groups: its fold, marker, name and number of rows. */
export function treeLine(node, { isChosen, onChoose, onFold }, remark) {
  const { name, size, depth = 0, children, isFolded, isSuggested, colour } = node;
  const entry = button(
    ".lw-legend-entry",
    onChoose,
    colour && swatch(node),
    el("span.lw-legend-name", {}, isSuggested ? el("i", {}, name) : name),
    el("span.lw-legend-size", {}, remark, number(size)),
  );
  Object.assign(entry, { title: isSuggested ? `${name} (a suggested name)` : name, ariaPressed: isChosen });
  const fold = children && button(".lw-fold", () => onFold(!isFolded), isFolded ? "▸" : "▾");
  if (fold) Object.assign(fold, { ariaLabel: `${isFolded ? "Unfold" : "Fold"} ${name}`, ariaExpanded: !isFolded });
  const line = el(children ? "div.lw-tree-line.lw-parent" : "div.lw-tree-line", { "data-node": node.key }, fold, entry);
  line.style.setProperty("--depth", depth);
  return line;
}

/** Draws the lines anew, and keeps the focus with its node. */
export function fillLines(list, lines) {
  const focused = list.contains(document.activeElement) && document.activeElement;
  fill(list, lines);
  if (!focused) return;
  const line = lines.find(({ dataset }) => dataset.node === focused.closest("[data-node]")?.dataset.node);
  [...(line?.children ?? [])].find(({ className }) => className === focused.className)?.focus({ preventScroll: true });
}

/** Folds a whole tree to one of its levels. */
export class LevelChoice {
  element = el("select.lw-level", { "aria-label": "Level" });
  #tree = [];

  constructor(folds, onChange) {
    this.element.addEventListener("change", () => {
      folds.showLevels(this.#tree, Number(this.element.value));
      onChange();
    });
  }

  show(tree, folded) {
    this.#tree = tree;
    const count = Math.max(0, ...flattened(tree).map(({ depth }) => depth)) + 1;
    const shown = flattened(tree, folded).filter(({ children }) => children);
    const levels = Array.from({ length: count }, (_, at) => at + 1);
    const level = levels.find((each) => shown.every(({ depth, isFolded }) => isFolded === depth >= each - 1));
    const words = (each) => (each === count ? "All groups" : each === 1 ? "Top level" : `Level ${each}`);
    if (this.element.length !== count + 1) {
      fill(this.element, el("option", { value: "", hidden: "" }, "Some folded"), levels.map((each) => option(each, words(each))));
    }
    Object.assign(this.element, { hidden: count === 1, value: level ?? "" });
  }
}
