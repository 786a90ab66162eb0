import { Feed } from "../data/feed.js";
import { el, fill, option } from "../dom.js";

let pickers = 0;

/** A box that offers genes as the user types. `onPick(name)` hears of each whole name. */
export class GenePicker {
  #offers = el("datalist", { id: `lw-genes-${pickers++}` });
  #input = el("input", { list: this.#offers.id, placeholder: "Type a gene", "aria-label": "Gene", spellcheck: false });
  #feed = new Feed((found) => this.#offer(found));
  #session;
  #onPick;

  constructor(session, onPick) {
    [this.#session, this.#onPick] = [session, onPick];
    this.element = el("span.lw-gene-picker", { hidden: "" }, this.#input, this.#offers);
    this.#input.addEventListener("input", () => this.#search(false));
    this.#input.addEventListener("keydown", ({ key }) => key === "Enter" && this.#search(true));
  }

  set open(open) {
    this.element.hidden = !open;
    this.#input.value = "";
    if (open) this.#input.focus();
  }

  /** With `takesFirst`, the start of a name will do. */
  #search(takesFirst) {
    const text = this.#input.value.trim();
    const load = async () => ({ text, takesFirst, names: await this.#session.api.get("genes", { text }) });
    this.#feed.want([text, takesFirst, performance.now()], load);
  }

  #offer({ text, takesFirst, names }) {
    const same = names.find((name) => name === text) ?? names.find((name) => name.toLowerCase() === text.toLowerCase());
    const picked = same ?? (takesFirst && text ? names[0] : null);
    fill(this.#offers, names.map((name) => option(name, name)));
    this.#input.setCustomValidity(names.length ? "" : "No gene has this in its name.");
    if (takesFirst) this.#input.reportValidity();
    if (takesFirst && picked) this.#input.value = picked;
    if (picked) this.#onPick(picked);
  }
}
