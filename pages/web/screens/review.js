import { Feed } from "../data/feed.js";
import { pairKey } from "../data/questions.js";
import { button, el, fill, keycap, linkTo } from "../dom.js";
import { MapView } from "../map/map_view.js";
import { AnswerButtons } from "../panel/answer_buttons.js";
import { PairView } from "../panel/pair_view.js";
import { Receipt } from "../panel/receipt.js";
import { whyNoQuestion } from "../panel/suggestion.js";

/** Review: one suggested pair after another. Only the user's own key changes the pair. */
export class ReviewScreen {
  #parts;
  #question = null;
  #reasons = new Map();
  #reason = el("p.lw-reason");
  #buttons;
  #backButton;
  #panel;
  #enough = el("p.lw-note-line", { "data-tone": "good", hidden: "" });
  #advice = new Feed((advice) => (this.#enough.hidden = !advice?.stop));

  constructor(session, signal) {
    const [pairView, receipt] = [new PairView(session, signal), new Receipt(session, signal)];
    const onPick = () => receipt.hint("To link points of your own choice, open the Map.");
    this.map = new MapView(session, onPick, signal);
    this.#parts = { session, pairView, receipt };
    session.questions.wantUntil(signal);
    const onward = linkTo("clusters", session.project, "Name the clusters");
    fill(this.#enough, "More answers are unlikely to help. Progress says why.", onward);
    const back = () => this.#back();
    this.#backButton = button(".lw-answer", back, "Back", keycap("Z"));
    this.#buttons = new AnswerButtons((kind) => this.#answer(kind), this.#backButton);
    this.keys = { ...this.#buttons.keys, Z: back, BACKSPACE: back, ARROWLEFT: back };
    this.#panel = el(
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
      this.#enough,
    );
    this.elements = [this.#panel, this.map.element];
    session.on(["questions", "change"], () => this.#fill(), signal);
    this.#fill();
  }

  #fill() {
    const { session } = this.#parts;
    this.#backButton.disabled = !session.lastOwnAnswer;
    if (!this.#question) this.#show(session.questions.next());
    const version = session.layout?.version;
    if (version) this.#advice.want(version.number, () => session.api.get("advice"));
  }

  #answer(kind) {
    const { session, receipt } = this.#parts;
    if (!this.#question) {
      receipt.hint("No pair was on screen, so that key was not an answer.");
      return;
    }
    const { a, b, reason } = this.#question;
    this.#reasons.set(pairKey({ a, b }), reason);
    session.act("answer", { a, b, kind });
    this.#show(session.questions.next());
  }

  /** Takes the last answer back and asks its pair again. */
  #back() {
    const { session, receipt } = this.#parts;
    const last = session.lastOwnAnswer;
    if (!last) {
      receipt.hint("There is no answer to go back to.");
      return;
    }
    if (this.#question) session.questions.restore(this.#question);
    const reason = this.#reasons.get(pairKey(last)) ?? "You took back your answer on this pair.";
    this.#show({ a: last.a, b: last.b, reason });
    session.act("back");
  }

  #show(question) {
    const { session, pairView } = this.#parts;
    const rows = question ? [question.a, question.b] : [];
    this.#question = question;
    this.#reason.textContent = question?.reason ?? whyNoQuestion(session);
    this.#buttons.enabled = Boolean(question);
    this.#panel.classList.toggle("lw-empty", !question);
    pairView.show(rows);
    this.map.markPair(rows);
  }
}
