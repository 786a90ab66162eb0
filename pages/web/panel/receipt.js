import { isPair } from "../data/saved.js";
import { el } from "../dom.js";
import { counted } from "../format.js";
import { KINDS } from "../kinds.js";
import { describeAssignment, describeFix } from "./fix_words.js";

const HINT_MS = 2500;
const LONGEST_CHAIN = 5;

/** Says what became of the last action: on its way, saved, refused or contradicting others. */
export class Receipt {
  element = el("p.lw-receipt", { role: "status" });
  #session;
  #hint = null;
  #timer;
  #quiet;

  /** A `quiet` one does not repeat the last answer. */
  constructor(session, signal, { quiet = false } = {}) {
    [this.#session, this.#quiet] = [session, quiet];
    session.on(["act"], () => this.hint(null), signal);
    session.on(["change"], () => this.#draw(), signal);
    this.#draw();
  }

  /** Explains, for a moment, a key that did nothing. Null takes the explanation away. */
  hint(text) {
    clearTimeout(this.#timer);
    if (text) this.#timer = setTimeout(() => this.hint(null), HINT_MS);
    this.#hint = text;
    this.#draw();
  }

  #draw() {
    const [tone, text] = this.#message();
    this.element.dataset.tone = tone;
    if (this.element.textContent !== text) this.element.textContent = text;
    this.element.title = text;
  }

  #message() {
    const { trouble, refusal, actions, lastOwnAnswer: last, saved, state, layout } = this.#session;
    const unsaved = actions.waiting.length;
    if (trouble && unsaved) {
      return ["bad", `${counted(unsaved, "action")} not saved yet. Keep this tab open.`];
    }
    if (refusal) return ["bad", refusal];
    if (this.#hint) return ["warn", this.#hint];
    if (unsaved) return ["saving", "Saving…"];
    if (this.#quiet) return ["saved", ""];
    const fix = saved.fixes.find(({ id }) => id === state.lastDone);
    if (fix) return ["saved", `Saved: ${describeFix(fix, layout?.version)}.`];
    if (!last || last.id !== state.lastDone) {
      return ["saved", "Each action is saved at once, and can be undone."];
    }
    if (!isPair(last)) return ["saved", `Saved: ${describeAssignment(last, this.#session.groups)}.`];
    const conflict = saved.conflicts.find((ids) => ids.includes(last.id));
    if (conflict) {
      const others = saved.among(conflict.filter((id) => id !== last.id));
      return ["warn", `Saved, but ${equation(last)} contradicts ${chain(others)}. Z takes it back.`];
    }
    return ["saved", `Saved: rows ${last.a} and ${last.b}, ${KINDS[last.kind].words.toLowerCase()}.`];
  }
}

const equation = ({ a, b, kind }) => `${a} ${KINDS[kind].sign} ${b}`;

export function chain(answers) {
  if (answers.length > LONGEST_CHAIN) return `a chain of ${answers.length} answers`;
  return answers.map(equation).join(", ");
}
