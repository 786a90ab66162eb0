import { el, fill, keycap } from "../dom.js";
import { picture } from "./item.js";

/** Offers the next suggested pair. */
export class Suggestion {
  #session;
  #question;
  #rows = el("span.lw-suggested-rows");
  #reason = el("small");

  constructor(session, onTake, signal) {
    this.#session = session;
    session.questions.wantUntil(signal);
    const take = () => onTake(this.#question);
    this.keys = { N: take };
    const text = el("span.lw-suggested-text", {}, el("b", {}, "Next suggested pair"), this.#reason);
    this.element = el(
      "button.lw-suggestion.lw-card",
      { type: "button", onclick: take },
      this.#rows,
      text,
      keycap("N"),
    );
    session.on(["questions", "change"], () => this.draw(), signal);
    this.draw();
  }

  draw() {
    const { questions, items } = this.#session;
    const question = questions.next();
    this.element.disabled = !question;
    this.#reason.textContent = question?.reason ?? whyNoQuestion(this.#session);
    if (question === this.#question) return;
    this.#question = question;
    const rows = question ? [question.a, question.b] : [];
    fill(this.#rows, rows.map((row) => picture(items.get(row) ?? {})));
  }
}

export function whyNoQuestion({ state, layout, questions }, isChecking = false) {
  if (state && !state.clustered) {
    return state.busy
      ? "Suggestions come with the first clusters."
      : "Press Refine now to get clusters and suggestions.";
  }
  if (questions.exhausted && layout?.stage === "draft") return "Questions come with the first trained version.";
  if (questions.exhausted && isChecking) return "No row is left to check. Progress says how right they are, and Export has them.";
  if (questions.exhausted) return "Nothing of this kind is left to suggest. Pick points of your own on the map.";
  return "Finding something worth asking about…";
}
