import { pairKey } from "./data/questions.js";
import { button, el, keycap } from "./dom.js";
import { AnswerButtons } from "./panel/answer_buttons.js";
import { whyNoQuestion } from "./panel/suggestion.js";

/** Review's panel: one suggested pair after another. Only the user's own key changes the pair. */
export class ReviewScreen {
  #parts;
  #question = null;
  #reasons = new Map();
  #reason = el("p.lw-reason");
  #buttons;
  #backButton;

  constructor(parts, signal) {
    this.#parts = parts;
    const { session, pairView, receipt } = parts;
    const back = () => this.#back();
    this.#backButton = button(".lw-answer", back, "Back", keycap("Z"));
    this.#buttons = new AnswerButtons((kind) => this.#answer(kind), this.#backButton);
    this.keys = { ...this.#buttons.keys, Z: back, BACKSPACE: back, ARROWLEFT: back };
    this.element = el(
      "div.lw-panel",
      {},
      el(
        "section.lw-question.lw-card",
        {},
        el("div.lw-title", {}, el("h2", {}, "Do these belong to the same group?")),
        this.#reason,
        pairView.element,
        this.#buttons.element,
        receipt.element,
      ),
    );
    session.on(["questions", "change"], () => this.#fill(), signal);
    session.isPicking = () => false;
    this.#fill();
  }

  pick() {
    this.#parts.receipt.hint("To link points of your own choice, open the Map.");
  }

  #fill() {
    const { session } = this.#parts;
    this.#backButton.disabled = !session.answers.length;
    if (!this.#question) this.#show(session.questions.next());
  }

  #answer(kind) {
    const { session, receipt } = this.#parts;
    if (!this.#question) {
      receipt.hint("No pair was on screen, so that key was not an answer.");
      return;
    }
    const { a, b, reason } = this.#question;
    this.#reasons.set(pairKey({ a, b }), reason);
    receipt.hint(null);
    session.act("answer", { a, b, kind });
    this.#show(session.questions.next());
  }

  /** Takes the last answer back and asks its pair again. */
  #back() {
    const { session, receipt } = this.#parts;
    const last = session.answers.at(-1);
    if (!last) {
      receipt.hint("There is no answer to go back to.");
      return;
    }
    if (this.#question) session.questions.restore(this.#question);
    const reason = this.#reasons.get(pairKey(last)) ?? "You took back your answer on this pair.";
    this.#show({ a: last.a, b: last.b, reason });
    receipt.hint(null);
    session.act("undo");
  }

  #show(question) {
    const { session, pairView, map } = this.#parts;
    const rows = question ? [question.a, question.b] : [];
    this.#question = question;
    this.#reason.textContent = question?.reason ?? whyNoQuestion(session);
    this.#buttons.enabled = Boolean(question);
    this.element.classList.toggle("lw-empty", !question);
    pairView.show(rows);
    map.markPair(rows);
  }
}
