import { el, fill, marked } from "../dom.js";
import { pairMarkers } from "../widgets/markers.js";
import { comparison } from "./comparison.js";
import { clusterOf, picture } from "./item.js";

const RETRY_MS = 1000;

/** One or two items side by side, large enough to judge. */
export class PairView {
  element = el("div.lw-pair");
  #session;
  #rows = [];
  #options;
  #isBlind = false;
  #marks = {};

  /** A `blind` one hides the clusters. With `onSimilar(row)`, it offers each row's neighbours. */
  constructor(session, signal, options = {}) {
    [this.#session, this.#options] = [session, options];
    session.on(["layout", "theme"], () => this.#draw(), signal);
    signal.addEventListener("abort", () => (this.#rows = []));
  }

  /**
   * A `single` row takes the whole width, and leaves no place for a second. `marks` has its texts
   * in marked pieces, by their columns.
   */
  show(rows, single = false, blind = false, marks = {}) {
    [this.#rows, this.#isBlind, this.#marks] = [rows, blind, marks];
    this.element.classList.toggle("lw-single", single);
    this.#draw();
    this.#load(rows);
  }

  async #load(rows) {
    const { items } = this.#session;
    const given = rows.filter((row) => row !== undefined);
    if (rows !== this.#rows || given.every((row) => items.get(row))) return;
    try {
      await items.load(given);
      this.#draw();
    } catch {
      setTimeout(() => this.#load(rows), RETRY_MS);
    }
  }

  #draw() {
    const [{ items, layout, theme }, { onSimilar }] = [this.#session, this.#options];
    const blind = this.#isBlind || this.#options.blind;
    const [first, second] = this.#rows.map((row) => items.get(row));
    const heading = (side) => {
      const row = this.#rows[side];
      const title = `Rows like row ${row}`;
      const similar = { type: "button", title, "aria-label": title, onclick: () => onSimilar(row) };
      return el(
        "header",
        {},
        el("span.lw-side", {}, "AB"[side]),
        el("b", {}, row === undefined ? "Click a point" : `Row ${row}`),
        row !== undefined && onSimilar && !blind && el("button.lw-text-button", similar, "≈"),
        row !== undefined && !blind && clusterOf(row, layout?.version, theme),
      );
    };
    const texts = (item) => item?.fields.filter(({ role }) => role === "text") ?? [];
    const words = ({ name, text }) => (Object.hasOwn(this.#marks, name) ? marked(this.#marks[name]) : text);
    const passage = (field, _, all) => el("p", {}, all.length > 1 && el("small", {}, field.name), words(field));
    const frame = (item) => el("div.lw-frame", {}, item && picture(item));
    const page = (item) => el("div.lw-page", { tabindex: 0 }, texts(item).map(passage));
    const cells = (item) => item?.fields.filter(({ role }) => role !== "text");
    const written = texts(first ?? second).length > 0;
    const pictured = first?.picture || second?.picture;
    const tabular = Boolean(cells(first)?.length);
    this.element.dataset.rows = this.#rows.join();
    this.element.classList.toggle("lw-tabular", tabular && !written && !pictured);
    // It stays so between pairs, or the buttons would jump.
    if (first ?? second) this.element.classList.toggle("lw-fitted", !pictured && (written || tabular));
    fill(
      this.element,
      el("div.lw-sides", {}, heading(0), heading(1)),
      (pictured || !(tabular || written)) && el("div.lw-frames", {}, frame(first), frame(second)),
      !blind && pairMarkers(this.#session, this.#rows.filter((row) => row !== undefined)),
      written && el("div.lw-frames", {}, page(first), page(second)),
      tabular && comparison(cells(first), cells(second)),
    );
  }
}
