import { Stored } from "../data/stored.js";
import { el } from "../dom.js";

const CHOICES = {
  both: ["All", "Pairs and single rows, whichever teaches most for the effort"],
  pairs: ["Pairs", "Only ask whether two rows belong together"],
  rows: ["Rows", "Only ask which group a row is in"],
};

/** Which kinds of question Review asks. The browser remembers it for each project. */
export class AskControl {
  constructor(session, onChange) {
    const stored = new Stored(session.identity, "ask", { lasting: true });
    const mark = () => nodes.forEach((node) => (node.ariaPressed = node.dataset.ask === this.value));
    const nodes = Object.entries(CHOICES).map(([ask, [words, title]]) => {
      const onclick = () => {
        stored.write((this.value = ask));
        mark();
        onChange(ask);
      };
      return el("button", { type: "button", title, "data-ask": ask, onclick }, words);
    });
    this.value = Object.hasOwn(CHOICES, stored.read()) ? stored.read() : "both";
    this.element = el("div.lw-ask", { role: "group", "aria-label": "Ask about" }, "Ask about", el("div.lw-segments", {}, nodes));
    mark();
  }
}
