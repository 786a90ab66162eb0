import { button, el, keycap } from "../dom.js";
import { GroupChooser } from "./group_chooser.js";

const HELP = {
  U: "You cannot tell. The row stays where it is, and nothing is learned.",
  J: "Not a real item. The row is set aside, and counts in no group.",
};

/** The answers about one row: its group from `chooser`, and unsure or junk from `buttons`. */
export class RowQuestion {
  #row;
  #chooserKey;

  /**
   * `onAnswer(type, details)` gets the action to send. `key` and `onHint` are the chooser's.
   * `others` are further buttons.
   */
  constructor(session, signal, { key, onAnswer, onHint }, ...others) {
    const onChoose = (answer) => onAnswer("assign", answer);
    this.#chooserKey = key;
    this.chooser = new GroupChooser(session, signal, { key, onChoose, onHint });
    this.keys = {
      U: () => onAnswer("unsure", { rows: [this.#row] }),
      J: () => onAnswer("fix", { kind: "aside", rows: [this.#row], exact: true }),
    };
    const answer = (letter, words) => Object.assign(button(".lw-answer", this.keys[letter], words, keycap(letter)), { title: HELP[letter] });
    this.buttons = el("div.lw-minor", { hidden: "" }, answer("U", "Unsure"), answer("J", "Junk"), others);
  }

  /** Without a row, it is hidden. `offered` and `rejected` are the chooser's. */
  show(row, offered, rejected) {
    this.#row = row;
    this.buttons.hidden = row === undefined;
    this.chooser.show(row === undefined ? [] : [row], offered, rejected);
  }

  /** Takes the chooser's keys, U and J. Returns whether it did. */
  press(event) {
    if (this.#row === undefined) return false;
    if (this.chooser.press(event)) return true;
    const letter = event.key?.toUpperCase();
    const act = letter === this.#chooserKey ? () => this.chooser.focus() : this.keys[letter];
    if (!act) return false;
    event.preventDefault();
    if (!event.repeat) act();
    return true;
  }
}
