import { Feed } from "../data/feed.js";
import { kindOf, rowsOf, subjectOf } from "../data/questions.js";
import { isPair } from "../data/saved.js";
import { button, el, fill, keycap, linkTo } from "../dom.js";
import { MapView } from "../map/map_view.js";
import { AnswerButtons } from "../panel/answer_buttons.js";
import { AskControl } from "../panel/ask_control.js";
import { KeyChoice } from "../panel/key_choice.js";
import { PairView } from "../panel/pair_view.js";
import { Receipt } from "../panel/receipt.js";
import { RowQuestion } from "../panel/row_question.js";
import { whyNoQuestion } from "../panel/suggestion.js";
import { groupList } from "../widgets/group_list.js";

const HEADINGS = ["Review", "Which group is this in?", "Do these belong to the same group?"];

/** Review: one suggested question after another. Only the user's own key changes the question. */
export class ReviewScreen {
  #parts;
  #question = null;
  #answered = new Map();
  #heading = el("h2");
  #reason = el("p.lw-reason");
  #buttons;
  #rowQuestion;
  #backButtons;
  #redoButtons;
  #panel;
  #ask;
  /** Where a row may come next, the keys work alike for every question, or a name could answer a pair. */
  #keyChoice = new KeyChoice(null, () => this.#keyChoice.refresh());
  #between = el("div.lw-between-rows", {}, this.#keyChoice.paused, this.#keyChoice.element);
  #enough = el("p.lw-note-line", { "data-tone": "good", hidden: "" });
  #advice = new Feed((advice) => (this.#enough.hidden = !advice?.stop));

  constructor(session, signal) {
    const [pairView, receipt] = [new PairView(session, signal), new Receipt(session, signal)];
    const onPick = () => receipt.hint("To link points of your own choice, open the Map.");
    this.map = new MapView(session, onPick, signal);
    this.#parts = { session, pairView, receipt };
    this.#ask = new AskControl(session, (kinds) => this.#keepTo(kinds));
    session.questions.wantUntil(signal, this.#ask.value);
    const onward = linkTo("groups", session.project, "Name the groups");
    fill(this.#enough, "More answers are unlikely to help. Progress says why.", onward);
    const back = () => this.#back();
    this.#backButtons = [0, 1].map(() => button(".lw-answer", back, "Back", keycap("Z")));
    const redo = () => this.#redo();
    this.#redoButtons = [0, 1].map(() => button(".lw-answer", redo, "Redo", keycap("Y")));
    this.#buttons = new AnswerButtons((kind) => this.#answer(kind), this.#backButtons[0], this.#redoButtons[0]);
    const hooks = { key: "/", onAnswer: (...action) => this.#send(...action), onHint: (text) => receipt.hint(text) };
    this.#rowQuestion = new RowQuestion(session, signal, hooks, this.#backButtons[1], this.#redoButtons[1]);
    const first = (event) => this.#press(event);
    this.keys = { ...this.#buttons.keys, Z: back, Y: redo, BACKSPACE: back, ARROWLEFT: back, first };
    this.#panel = el(
      "div.lw-panel",
      {},
      el(
        "section.lw-question.lw-card",
        {},
        el("div.lw-title", {}, this.#heading, this.#ask.element),
        el("div.lw-subtitle", {}, this.#reason, groupList(session, signal)),
        el("div.lw-asked", {}, pairView.element, this.#rowQuestion.chooser.element),
        this.#buttons.element,
        this.#rowQuestion.buttons,
        el("div.lw-question-foot", {}, receipt.element, this.#between),
      ),
      this.#enough,
    );
    this.elements = [this.#panel, this.map.element];
    session.on(["questions", "change"], () => this.#fill(), signal);
    this.#fill();
  }

  #fill() {
    const { session } = this.#parts;
    const { done, undone } = session.undoStacks;
    for (const node of this.#backButtons) node.disabled = !done.length;
    for (const node of this.#redoButtons) node.disabled = !undone.length;
    if (!this.#question) this.#show(session.questions.next());
    const version = session.layout?.version;
    if (version?.number) this.#advice.want([version.number, session.saved.lastStep?.action.audited], () => session.api.get("advice"));
  }

  #keepTo(kinds) {
    const { questions } = this.#parts.session;
    questions.keepTo(kinds);
    if (!this.#question || !questions.allows(this.#question)) this.#show(questions.next());
    this.#drawKeyChoice();
  }

  #drawKeyChoice() {
    const isRow = this.#question && kindOf(this.#question) === "rows";
    this.#between.hidden = isRow || !["both", "rows"].includes(this.#ask.value);
    this.#keyChoice.refresh();
  }

  #press(event) {
    if (this.#question && kindOf(this.#question) === "rows") return this.#rowQuestion.press(event);
    if (event.key === "/") this.#keyChoice.paused.focus();
    if (/^[0-5j]$/i.test(event.key)) this.#parts.receipt.hint("That key is for a question about one row.");
    return false;
  }

  #answer(kind) {
    if (!this.#question) {
      this.#parts.receipt.hint("No question was on screen, so that key was not an answer.");
      return;
    }
    const { a, b } = this.#question;
    if (isPair(this.#question)) this.#send("answer", { a, b, kind, insist: false });
  }

  #send(type, details) {
    const { session } = this.#parts;
    this.#answered.set(subjectOf(this.#question), this.#question);
    session.act(type, details);
    this.#show(session.questions.next());
  }

  /** Undoes the last action. If that was the answer to a question, it is asked again. */
  #back() {
    const { session, receipt } = this.#parts;
    const last = session.undoStacks.done.at(-1);
    if (!last) {
      receipt.hint("There is nothing to take back.");
      return;
    }
    const question = this.#answeredBy(last);
    session.act("undo");
    if (!question) return;
    if (this.#question) session.questions.restore(this.#question);
    this.#show(question);
  }

  #answeredBy({ answer }) {
    if (!answer || answer.size > 1) return null;
    const subject = isPair(answer) ? { a: answer.a, b: answer.b } : { row: answer.rows[0] };
    return this.#answered.get(subjectOf(answer)) ?? { ...subject, reason: "You took back your answer to this." };
  }

  #redo() {
    const { session, receipt } = this.#parts;
    const last = session.undoStacks.undone.at(-1);
    if (!last) {
      receipt.hint("There is nothing to redo.");
      return;
    }
    session.act("redo");
    const redone = this.#answeredBy(last);
    const isOnScreen = redone && this.#question && subjectOf(redone) === subjectOf(this.#question);
    if (isOnScreen) this.#show(session.questions.next());
  }

  #show(question) {
    const { session, pairView } = this.#parts;
    const rows = question ? rowsOf(question) : [];
    const isRow = rows.length === 1;
    this.#question = question;
    this.#reason.textContent = question?.reason ?? whyNoQuestion(session);
    this.#heading.textContent = HEADINGS[rows.length];
    this.#buttons.enabled = rows.length === 2;
    this.#buttons.element.hidden = isRow;
    this.#rowQuestion.show(question?.row, question?.offered);
    this.#drawKeyChoice();
    this.#panel.classList.toggle("lw-empty", !question);
    pairView.show(rows, isRow, question?.blind);
    this.map.markPair(question?.blind ? [] : rows);
  }
}
