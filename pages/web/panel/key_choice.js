import { oneKey } from "../data/one_key.js";
import { el, fill, keycap } from "../dom.js";
import { MODIFIER } from "../keys.js";

const HELP = `Answer without holding ${MODIFIER}. You then open the field before you type a name.`;

/** The switch for one-key answers, and the note that takes the keys after a stray letter. */
export class KeyChoice {
  #box = el("input", { type: "checkbox" });
  #onType;

  /** `onType()` opens the chooser's field. It is null beside a question that takes no name. */
  constructor(onType, onChange) {
    this.#onType = onType;
    this.#box.addEventListener("change", () => {
      oneKey.isOn = this.#box.checked;
      onChange();
    });
    const onkeydown = (event) => {
      if (event.key !== "/") return;
      event.preventDefault();
      onType?.();
    };
    this.paused = el("p.lw-paused", { tabindex: -1, onkeydown });
    this.element = el("label.lw-one-key", { title: HELP }, this.#box, "One-key answers");
  }

  /** A screen may have two choosers. */
  refresh() {
    this.#box.checked = oneKey.isOn;
    fill(this.paused, this.#advice());
  }

  #advice() {
    if (this.#onType) return ["Keys paused: ", keycap("/"), " to type a name, ", keycap("Esc"), " to go on."];
    const onward = oneKey.isOn ? ["Press ", keycap("Esc"), " to go on."] : [`To answer, hold ${MODIFIER} with the key, or tick “One-key answers”.`];
    return ["This question takes no name. ", ...onward];
  }
}
