import { isFix, isPair } from "../data/saved.js";
import { el } from "../dom.js";
import { counted } from "../format.js";
import { KINDS } from "../kinds.js";
import { describeAction } from "./action_words.js";
import { describeAssignment, describeFix } from "./fix_words.js";

const HINT_MS = 2500;
const LONGEST_CHAIN = 5;
const STEPS = { do: "Saved", undo: "Undone", redo: "Redone" };

/** Says what became of the last action: on its way, saved, refused or contradicting others. */
export class Receipt {
  element = el("p.lw-receipt", { role: "status" });
  #session;
  #hint = null;
  #timer;
  #quiet;

  /** A `quiet` one names the last action only if it was undone or redone. */
  constructor(session, signal, { quiet = false } = {}) {
    [this.#session, this.#quiet] = [session, quiet];
    session.on(["act"], () => this.hint(null), signal);
    session.on(["change", "groups"], () => this.#draw(), signal);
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
    const { trouble, refusal, actions, saved } = this.#session;
    const unsaved = actions.waiting.length;
    if (trouble && unsaved) {
      return ["bad", `${counted(unsaved, "action")} not saved yet. Keep this tab open.`];
    }
    if (refusal) return ["bad", refusal];
    if (this.#hint) return ["warn", this.#hint];
    if (unsaved) return ["saving", "Saving…"];
    if (!saved.lastStep) return ["saved", this.#quiet ? "" : "Each action is saved at once, and can be undone."];
    const { step, action, changedAnything } = saved.lastStep;
    if (this.#quiet && step === "do") return ["saved", ""];
    const said = `${STEPS[step]}: ${describeAction(action, this.#session)}.`;
    if (!changedAnything && action.type !== "repeat") return ["warn", `${said} That changed nothing, because of what was done since.`];
    const [last] = saved.among(step === "do" ? [action.id] : []);
    const conflict = last && saved.conflicts.find((ids) => ids.includes(last.id));
    if (!conflict) return ["saved", said];
    const others = saved.among(conflict.filter((id) => id !== last.id));
    return ["warn", `Saved, but ${chain([last], this.#session)} contradicts ${chain(others, this.#session)}. Undo takes it back.`];
  }
}

function equation(given, session) {
  if (isPair(given)) return `${given.a} ${KINDS[given.kind].sign} ${given.b}`;
  return `“${isFix(given) ? describeFix(given, session) : describeAssignment(given, session.groups)}”`;
}

export function chain(answers, session) {
  if (answers.length > LONGEST_CHAIN) return `a chain of ${answers.length} answers`;
  return answers.map((given) => equation(given, session)).join(", ");
}
