import { ancestorsOf, flattened, Folds, isParent, matching, SEPARATOR } from "../data/tree.js";
import { button, el, keycap } from "../dom.js";
import { askForParent } from "./parent_dialog.js";
import { fillLines, LevelChoice, treeLine } from "./tree_line.js";

const DRAGGED = "application/x-linkwise-node";

/** The groups under their parents: choose one, or move some by dragging them or with the keys. */
export class GroupTree {
  #session;
  #hooks;
  #folds;
  #level;
  #tree = [];
  #shown = [];
  #chosen = null;
  #ticked = new Set();
  /** While the user drags, the keys that move. The list is not drawn anew meanwhile. */
  #dragged = null;
  #search = el("input", { type: "search", placeholder: "Find a name", "aria-label": "Find a group" });
  #lines = el("div.lw-list", { "aria-label": "Groups" });
  #top = el("p.lw-top-level", {}, "Drop here for the top level");
  #put = button(".lw-button", () => this.#ask(this.#moving()));
  #out = button(".lw-button", () => this.#takeOut(), "Take out ", keycap("U"));

  /** `onChoose(node)` hears of the chosen group or parent, and `onHint(text)` of a key in vain. */
  constructor(session, hooks) {
    [this.#session, this.#hooks, this.#folds] = [session, hooks, new Folds(session.identity, "groups")];
    this.#level = new LevelChoice(this.#folds, () => this.#draw());
    this.#search.addEventListener("input", () => this.#draw());
    this.#acceptDrops(this.#top, () => true, (keys) => this.#place(keys, null));
    this.element = el(
      "div.lw-group-tree",
      {},
      el("div.lw-actions", {}, this.#search, this.#level.element),
      this.#lines,
      el("div.lw-tree-moves", {}, this.#put, this.#out, this.#top),
    );
    this.keys = {
      ARROWDOWN: () => this.step(1),
      ARROWUP: () => this.step(-1),
      ARROWLEFT: () => this.#foldOrGoUp(),
      ARROWRIGHT: () => isParent(this.#chosen) && this.#fold(this.#chosen, false),
      X: () => this.#tick(this.#chosen, !this.#ticked.has(this.#chosen)),
      P: () => this.#ask(this.#moving()),
      U: () => this.#takeOut(),
    };
  }

  show(tree) {
    const keys = flattened((this.#tree = tree)).map(({ key }) => key);
    this.#ticked = new Set(keys.filter((key) => this.#ticked.has(key)));
    if (!keys.includes(this.#chosen)) this.#chosen = keys[0];
    this.#draw();
    this.#announce();
  }

  /** A parent may be chosen before it is stored, as when it is renamed. */
  expect(key) {
    this.#chosen = key;
  }

  choose(key) {
    if (!this.#nodeWith(key)) return;
    const hadFocus = this.#lines.contains(document.activeElement);
    this.#chosen = key;
    for (const parent of this.#ancestors(key)) this.#folds.set(parent, false);
    this.#draw();
    const entry = this.#lines.querySelector("[aria-pressed=true]");
    entry?.scrollIntoView({ block: "nearest" });
    if (hadFocus) entry?.focus({ preventScroll: true });
    this.#announce();
  }

  step(by, { groupsOnly = false } = {}) {
    const nodes = groupsOnly ? flattened(this.#tree).filter(({ children }) => !children) : this.#shown;
    this.choose(nodes[nodes.findIndex(({ key }) => key === this.#chosen) + by]?.key);
  }

  #announce() {
    const node = this.#nodeWith(this.#chosen);
    if (node) this.#hooks.onChoose(node);
  }

  #nodeWith(key) {
    return flattened(this.#tree).find((node) => node.key === key);
  }

  #ancestors(key) {
    return ancestorsOf(key, this.#session.saved.tree);
  }

  /** Those ticked, or else the chosen one. A ticked parent takes its own along. */
  #moving() {
    const keys = this.#ticked.size ? [...this.#ticked] : [this.#chosen];
    return keys.filter((key) => !this.#ancestors(key).some((parent) => this.#ticked.has(parent)));
  }

  #tick(key, on) {
    this.#ticked[on ? "add" : "delete"](key);
    this.#draw();
  }

  #fold(name, isFolded) {
    this.#folds.set(name, isFolded);
    this.#draw();
  }

  #foldOrGoUp() {
    if (isParent(this.#chosen) && !this.#folds.names.has(this.#chosen)) this.#fold(this.#chosen, true);
    else this.choose(this.#session.saved.tree.get(this.#chosen));
  }

  #ask(keys) {
    const nodes = flattened(this.#tree).filter(({ key }) => keys.includes(key));
    if (nodes.length) askForParent(this.element, nodes, this.#session.saved.tree, (parent) => this.#place(keys, parent));
  }

  #takeOut() {
    const links = this.#moving().flatMap((key) => {
      const above = this.#ancestors(key);
      return above.length ? [[key, above.at(-2) ?? null]] : [];
    });
    if (links.length) this.#link(links);
    else this.#hooks.onHint("That is at the top level already.");
  }

  #place(keys, parent) {
    this.#link(keys.map((key) => [key, parent]));
  }

  #link(links) {
    this.#ticked.clear();
    this.#session.act("place", { links });
    // A parent's key is its path, which changes as it moves.
    const moved = links.find(([key]) => key === this.#chosen && isParent(key));
    if (moved) this.expect([moved[1], this.#nodeWith(this.#chosen).name].filter(Boolean).join(SEPARATOR));
    this.#draw();
  }

  /** On a group at the top, it asks for the name of a parent for both. */
  #drop(keys, { key }) {
    const parent = isParent(key) ? key : this.#session.saved.tree.get(key);
    if (parent) this.#place(keys, parent);
    else this.#ask([...keys, key]);
  }

  #acceptDrops(target, isWelcome, onDrop) {
    target.addEventListener("dragover", (event) => {
      if (!this.#dragged || !isWelcome(this.#dragged)) return;
      event.preventDefault();
      target.dataset.over = "";
    });
    target.addEventListener("dragleave", () => delete target.dataset.over);
    target.addEventListener("drop", (event) => {
      event.preventDefault();
      delete target.dataset.over;
      const keys = this.#dragged;
      this.#setDragged(null);
      onDrop(keys);
    });
  }

  #setDragged(keys) {
    this.#dragged = keys;
    this.element.toggleAttribute("data-dragging", Boolean(keys));
    this.#draw();
  }

  #line(node) {
    const { key, name, locked } = node;
    const hooks = { isChosen: key === this.#chosen, onChoose: () => this.choose(key), onFold: (fold) => this.#fold(key, fold) };
    const line = treeLine(node, hooks, locked && el("b", {}, "locked "));
    const onchange = ({ target }) => this.#tick(key, target.checked);
    line.append(Object.assign(el("input", { type: "checkbox", "aria-label": `Tick ${name}`, onchange }), { checked: this.#ticked.has(key) }));
    line.draggable = true;
    line.addEventListener("dragstart", ({ dataTransfer }) => {
      dataTransfer.setData(DRAGGED, "node");
      this.#setDragged(this.#ticked.has(key) ? this.#moving() : [key]);
    });
    line.addEventListener("dragend", () => this.#setDragged(null));
    const isOutside = (keys) => ![key, ...this.#ancestors(key)].some((each) => keys.includes(each));
    this.#acceptDrops(line, isOutside, (keys) => this.#drop(keys, node));
    return line;
  }

  #draw() {
    if (this.#dragged) return;
    const [text, count] = [this.#search.value.trim(), this.#ticked.size];
    this.#shown = text ? flattened(matching(this.#tree, text)) : flattened(this.#tree, this.#folds.names);
    this.#level.show(this.#tree, this.#folds.names);
    fillLines(this.#lines, this.#shown.map((node) => this.#line(node)));
    this.#put.replaceChildren(count ? `Put ${count} under… ` : "Put under… ", keycap("P"));
    this.#out.disabled = !this.#moving().some((key) => this.#ancestors(key).length);
  }
}
