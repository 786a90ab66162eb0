import { el, fill } from "../dom.js";
import { number } from "../format.js";
import { Pen } from "./pen.js";

const ENTRIES = [
  ["Same", { kind: "must" }],
  ["Different", { kind: "cannot" }],
  ["Probably same", { kind: "should" }],
  ["Probably different", { kind: "should-not" }],
  ["Not yet refined", { status: "waiting" }],
  ["Broken", { status: "broken" }],
  ["Outweighed", { status: "outweighed" }],
];

/** How each kind of link is drawn, and how many there are. */
export class LinkKey {
  element = el("div.lw-link-key");
  #shown = {};

  show(links, theme) {
    if (this.#shown.links === links && this.#shown.theme === theme) return;
    this.#shown = { links, theme };
    const counts = ENTRIES.map(([, { kind, status }]) =>
      links.reduce((count, link) => count + (link.kind === kind || link.status === status), 0),
    );
    const entry = ([name, look], index) => {
      if (look.status === "outweighed" && !counts[index]) return null;
      const sample = el("canvas");
      const link = { kind: "must", status: "holds", ...look };
      new Pen(sample, 40, 16, theme).link([5, 8], [35, 8], link);
      const count = el("b", {}, number(counts[index]));
      return el("span", { "data-links": look.kind ?? look.status }, sample, name, count);
    };
    fill(this.element, ENTRIES.map(entry));
  }
}
