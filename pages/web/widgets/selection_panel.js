import { button, el, fill, keycap } from "../dom.js";
import { counted, number } from "../format.js";
import { GroupChooser } from "../panel/group_chooser.js";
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
  #chooser;
  #strays = el("input", { type: "checkbox", checked: "" });
  #straysChoice;
  #back;

  constructor(session, signal, onHint) {
    this.#session = session;
    const action = (kind, words, key) => {
      const act = () => this.#say("fix", { kind });
      if (key) this.keys[key] = act;
      return button(".lw-answer", act, el("b", {}, words), key && keycap(key));
    };
    const onChoose = (answer) => this.#say("assign", answer);
    this.#chooser = new GroupChooser(session, signal, { key: "M", onChoose, onHint });
    this.keys = { M: () => this.#chooser.focus(), first: (event) => this.#chooser.press(event) };
    this.#back = action("back", "Bring back");
    const title = "Rows at the edge of a cluster that the selection otherwise leaves alone";
    this.#straysChoice = el("label", { title }, this.#strays, "Leave out a few strays");
    const clear = button(".lw-text-button", () => session.selection.replace([]), "Clear", keycap("Esc"));
    const together = action("group", "Together", "G");
    together.classList.add("lw-first");
    this.element = el(
      "div.lw-selection",
      {},
      el("div.lw-title", {}, this.#heading, clear),
      this.#sources,
      this.#samples,
      this.#chooser.element,
      this.#straysChoice,
      el(
        "div.lw-answers",
        {},
        together,
        action("new", "New cluster", "C"),
        action("aside", "Junk", "J"),
        this.#back,
      ),
    );
    const ask = () => this.#chooser.show([...session.selection.rows]);
    session.on(["selection", "layout"], () => this.#draw(), signal);
    session.on(["selection"], ask, signal);
    ask();
    this.#draw();
  }

  #say(type, details) {
    const { selection } = this.#session;
    if (!selection.rows.size || !this.element.checkVisibility()) return;
    const exact = selection.handPicked || !this.#strays.checked;
    this.#session.act(type, { rows: [...selection.rows], exact, ...details });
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
  }
}
