import { Stored } from "../data/stored.js";
import { el } from "../dom.js";

const CHOICES = {
  both: ["All", "Pairs and single rows, whichever teaches most for the effort"],
  pairs: ["Pairs", "Only ask whether two rows belong together"],
  rows: ["Rows", "Only ask which group a row is in"],
  checks: ["Checks", "Go through the rows whose labels are likeliest to be wrong"],
};

/**
 * Which kinds of question Review asks. The browser remembers it for each project, and a link can set
 * it with `?ask=`. Only a link gives "batch", which keeps the checks to the latest batch.
 */
export class AskControl {
  value;
  #stored;
  #nodes;
  #onChange;

  constructor(session, onChange) {
    this.#stored = new Stored(session.identity, "ask", { lasting: true });
    this.#onChange = onChange;
    const choice = ([ask, [words, title]]) => el("button", { type: "button", title, "data-ask": ask, onclick: () => this.choose(ask) }, words);
    this.#nodes = Object.entries(CHOICES).map(choice);
    this.element = el("div.lw-ask", { role: "group", "aria-label": "Ask about" }, "Ask about", el("div.lw-segments", {}, this.#nodes));
    const linked = new URLSearchParams(location.search).get("ask");
    this.#set(linked === "batch" ? linked : [linked, this.#stored.read(), "both"].find((ask) => Object.hasOwn(CHOICES, ask)));
  }

  choose(ask) {
    this.#set(ask);
    this.#onChange();
  }

  #set(ask) {
    this.value = ask;
    for (const node of this.#nodes) node.ariaPressed = node.dataset.ask === (ask === "batch" ? "checks" : ask);
    if (ask === "batch") return;
    this.#stored.write(ask);
    const address = new URL(location);
    address.searchParams.delete("ask"); // or a reload would undo a later choice
    history.replaceState(history.state, "", address);
  }
}
