import { button, el, keycap } from "../dom.js";
import { KINDS } from "../kinds.js";

/** A button for each kind of answer, followed by `others`. `keys` holds their shortcuts. */
export class AnswerButtons {
  keys = {};
  #buttons;

  constructor(onAnswer, ...others) {
    this.#buttons = Object.entries(KINDS).map(([kind, { words, term, key }]) => {
      this.keys[key] = () => onAnswer(kind);
      const text = el("span", {}, el("b", {}, words), kind !== "unsure" && el("small", {}, term));
      const node = button(".lw-answer", this.keys[key], text, keycap(key));
      node.dataset.kind = kind;
      return node;
    });
    const [unsure, decided] = [this.#buttons.at(-1), this.#buttons.slice(0, -1)];
    this.element = el("div.lw-answers", {}, decided, el("div.lw-minor", {}, unsure, others));
  }

  set enabled(enabled) {
    for (const node of this.#buttons) node.disabled = !enabled;
  }
}
