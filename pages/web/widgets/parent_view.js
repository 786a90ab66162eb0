import { sameName, tidy } from "../data/groups.js";
import { rowsIn } from "../data/layout.js";
import { SEPARATOR } from "../data/tree.js";
import { button, el, fill } from "../dom.js";
import { counted, number, percent } from "../format.js";
import { openOwnMap } from "./own_map.js";
import { RowTable } from "./row_table.js";

/** One parent: its name, what is under it, and all its rows. */
export class ParentView {
  #session;
  #hooks;
  #node = null;
  #name = el("input.lw-name", { "aria-label": "Name of the parent", maxlength: 200, required: "" });
  #facts = el("p.lw-reason");
  #children = el("div.lw-children");
  #table;

  /** `onChoose(key)` asks for a child, `onRenamed(key)` follows a new name, `onParts` is as a cluster's. */
  constructor(session, hooks, signal) {
    [this.#session, this.#hooks, this.#table] = [session, hooks, new RowTable(session, signal)];
    const onsubmit = (event) => {
      event.preventDefault();
      this.#rename(tidy(this.#name.value));
    };
    const ownMap = () => openOwnMap(session, { title: this.#node.name, clusters: this.#ids() });
    const remove = button(".lw-button", () => this.#rename(""), "Remove the parent");
    remove.title = "Its groups stay, and move up a level";
    this.element = el(
      "section.lw-parent-view.lw-column.lw-card",
      { hidden: "" },
      el("form", { onsubmit }, this.#name, el("button.lw-button.lw-primary", {}, "Rename")),
      el("div.lw-actions", {}, this.#facts, button(".lw-button", ownMap, "Own map…"), remove),
      this.#children,
      this.#table.element,
    );
  }

  show(node) {
    const { version } = this.#session.layout;
    if (node.key !== this.#node?.key || document.activeElement !== this.#name) this.#name.value = node.name;
    this.#node = node;
    const share = percent(node.size / version.labels.length, 1);
    this.#facts.textContent = `A parent of ${counted(node.groups.length, "group")}: ${counted(node.size, "row")}, ${share}.`;
    const child = ({ key, name, size }) => button(".lw-button", () => this.#hooks.onChoose(key), name, el("small", {}, ` ${number(size)}`));
    fill(this.#children, node.children.map(child));
    const rows = rowsIn(version, this.#ids());
    this.#table.show(node.key, rows, { withGroups: true });
    this.#hooks.onParts([rows]);
  }

  #ids() {
    return this.#node.groups.map(({ id }) => id);
  }

  #rename(name) {
    const parent = this.#node.key;
    if (name === this.#node.name) return;
    this.#session.act("rename-parent", { parent, name });
    const { tree } = this.#session.saved;
    const key = tree.has(parent) ? `${tree.get(parent)}${SEPARATOR}${name}` : name;
    const isFree = ![...tree.values()].some((other) => other !== parent && sameName(other, key));
    if (name && isFree && !name.includes(SEPARATOR)) this.#hooks.onRenamed(key);
  }
}
