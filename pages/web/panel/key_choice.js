import { oneKey } from "../data/one_key.js";
import { el, keycap } from "../dom.js";
import { MODIFIER } from "../keys.js";

const HELP = `Answer without holding ${MODIFIER}. You then open the field before you type a name.`;

/** A chooser's switch for one-key answers, and the note that takes the keys after a stray letter. */
export class KeyChoice {
  #box = el("input", { type: "checkbox" });

  /** `onType()` opens the chooser's field. */
  constructor(onType, onChange) {
    this.#box.addEventListener("change", () => {
      oneKey.isOn = this.#box.checked;
      onChange();
    });
    const onkeydown = (event) => {
      if (event.key !== "/") return;
      event.preventDefault();
      onType();
    };
    const words = ["Keys paused: ", keycap("/"), " to type a name, ", keycap("Esc"), " to go on."];
    this.paused = el("p.lw-paused", { tabindex: -1, onkeydown }, words);
    this.element = el("label.lw-one-key", { title: HELP }, this.#box, "One-key answers");
  }

  /** A screen may have two choosers. */
  refresh() {
    this.#box.checked = oneKey.isOn;
  }
}
