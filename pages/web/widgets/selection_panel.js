import { nameOf } from "../data/layout.js";
import { button, el, fill, keycap, option } from "../dom.js";
import { counted, number } from "../format.js";
import { clusterLabel } from "../panel/item.js";
import { tiles } from "./tiles.js";

const SAMPLES = 24;
const MOST_SOURCES = 4;

/** What the selected rows are, and what can be said of them all at once. */
export class SelectionPanel {
  #session;
  #heading = el("h2");
  #sources = el("div.lw-sources");
  #samples = el("div.lw-list");
  #target = el("select", { "aria-label": "Cluster to move to" });
  #strays = el("input", { type: "checkbox", checked: "" });
  #straysChoice;
  #back;

  constructor(session, signal) {
    this.#session = session;
    const action = (kind, words, key) => {
      const act = () => this.#fix(kind);
      if (key) this.keys[key] = act;
      return button(".lw-answer", act, el("b", {}, words), key && keycap(key));
    };
    this.keys = {};
    this.#back = action("back", "Bring back");
    const title = "Rows at the edge of a cluster that the selection otherwise leaves alone";
    this.#straysChoice = el("label", { title }, this.#strays, "Leave out a few strays");
    const clear = button(".lw-text-button", () => session.selection.replace([]), "Clear", keycap("Esc"));
    const together = action("group", "Belong together", "G");
    together.classList.add("lw-first");
    this.element = el(
      "div.lw-selection",
      {},
      el("div.lw-title", {}, this.#heading, clear),
      this.#sources,
      this.#samples,
      this.#straysChoice,
      el(
        "div.lw-answers",
        {},
        together,
        action("new", "New cluster", "C"),
        this.#target,
        action("move", "Move there", "M"),
        action("aside", "Set aside as junk", "J"),
        this.#back,
      ),
    );
    session.on(["selection", "layout"], () => this.#draw(), signal);
    this.#draw();
  }

  #fix(kind) {
    const { selection } = this.#session;
    if (!selection.rows.size || !this.element.checkVisibility()) return;
    const exact = selection.handPicked || !this.#strays.checked;
    const cluster = Number(this.#target.value);
    this.#session.act("fix", { kind, rows: [...selection.rows], exact, cluster });
    selection.replace([]);
  }

  #draw() {
    const { selection, layout, theme } = this.#session;
    const [rows, version] = [[...selection.rows], layout?.version];
    this.element.hidden = !rows.length;
    if (!rows.length) return;
    const sources = [...Map.groupBy(version ? rows : [], (row) => version.labels[row])];
    sources.sort(([, a], [, b]) => b.length - a.length);
    const source = ([id, { length }]) => el("span", {}, el("b", {}, number(length)), "in", clusterLabel(id, version, theme));
    const others = sources.length - MOST_SOURCES;
    this.#heading.textContent = `${counted(rows.length, "row")} selected`;
    fill(this.#sources, sources.slice(0, MOST_SOURCES).map(source), others > 0 && `and ${others} more`);
    const stride = Math.ceil(rows.length / SAMPLES);
    fill(this.#samples, tiles(this.#session, rows.filter((_, at) => at % stride === 0)));
    this.#straysChoice.hidden = selection.handPicked;
    this.#back.hidden = !sources.some(([id]) => id < 0);
    const [chosen, ids] = [this.#target.value, [...new Set(version?.labels)].filter((id) => id >= 0)];
    const byName = (a, b) => a.text.localeCompare(b.text, undefined, { numeric: true });
    fill(this.#target, ids.map((id) => option(id, nameOf(id, version))).sort(byName));
    this.#target.value = chosen && ids.includes(Number(chosen)) ? chosen : this.#target.options[0]?.value;
  }
}
