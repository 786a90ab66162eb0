import { Feed } from "../data/feed.js";
import { isAboutChecks, isGrid, rowsOf, subjectOf } from "../data/questions.js";
import { isPair } from "../data/saved.js";
import { button, el, fill, keycap } from "../dom.js";
import { MapView } from "../map/map_view.js";
import { AnswerButtons } from "../panel/answer_buttons.js";
import { AskControl } from "../panel/ask_control.js";
import { CheckBar } from "../panel/check_bar.js";
import { CheckGrid } from "../panel/check_grid.js";
import { CheckView } from "../panel/check_view.js";
import { KeyChoice } from "../panel/key_choice.js";
import { PairView } from "../panel/pair_view.js";
import { Receipt } from "../panel/receipt.js";
import { RowQuestion } from "../panel/row_question.js";
import { whyNoQuestion } from "../panel/suggestion.js";
import { adviceContent } from "../widgets/advice_box.js";
import { codebookButton } from "../widgets/codebook_dialog.js";

const MARKED = "You marked this row as not belonging.";

function headingOf(question) {
  if (!question) return "Review";
  if (isPair(question)) return "Do these belong to the same group?";
  if (isGrid(question)) return "Mark those that do not belong";
  return isProposal(question) ? "Is this in the right group?" : "Which group is this in?";
}

/** It shows a row in a group, which one key accepts. */
const isProposal = (question) => Boolean(question?.check);

/** Review: one suggested question after another. Only the user's own key changes the question. */
export class ReviewScreen {
  #parts;
  #question = null;
  #answered = new Map();
  #heading = el("h2");
  #reason = el("p.lw-reason");
  #buttons;
  #rowQuestion;
  #checkBar;
  #checkView;
  #grid;
  #asked;
  #isGridOnMap = false;
  #backButtons;
  #redoButtons;
  #panel;
  #ask;
  /** Where a row may come next, the keys work alike for every question, or a name could answer a pair. */
  #keyChoice = new KeyChoice(null, () => this.#keyChoice.refresh());
  #between = el("div.lw-between-rows", {}, this.#keyChoice.paused, this.#keyChoice.element);
  #enough = el("div.lw-advice.lw-enough", { hidden: "" });
  #advice = new Feed((advice) => this.#showAdvice(advice));

  constructor(session, signal) {
    const [pairView, receipt] = [new PairView(session, signal), new Receipt(session, signal)];
    const onPick = () => receipt.hint("To link points of your own choice, open the Map.");
    this.map = new MapView(session, onPick, signal);
    this.#parts = { session, pairView, receipt };
    this.#ask = new AskControl(session, () => this.#keepToChoice());
    this.#checkBar = new CheckBar(session, signal, { onView: () => this.#keepToChoice(), onAllRows: () => this.#ask.choose("checks") });
    session.questions.wantUntil(signal, this.#ask.value, this.#view);
    const back = () => this.#back();
    this.#backButtons = [0, 1, 2].map(() => button(".lw-answer", back, "Back", keycap("Z")));
    const redo = () => this.#redo();
    this.#redoButtons = [0, 1, 2].map(() => button(".lw-answer", redo, "Redo", keycap("Y")));
    this.#buttons = new AnswerButtons((kind) => this.#answer(kind), this.#backButtons[0], this.#redoButtons[0]);
    const hooks = { key: "/", onAnswer: (...action) => this.#send(...action), onHint: (text) => receipt.hint(text) };
    this.#rowQuestion = new RowQuestion(session, signal, hooks, this.#backButtons[1], this.#redoButtons[1]);
    this.#checkView = new CheckView(session, signal, () => this.#accept());
    this.#grid = new CheckGrid(session, signal, () => this.#confirmGrid(), this.#backButtons[2], this.#redoButtons[2]);
    this.#asked = el("div.lw-asked", {}, pairView.element, this.#checkView.element, this.#rowQuestion.chooser.element);
    const first = (event) => this.#press(event);
    this.keys = { ...this.#buttons.keys, Z: back, Y: redo, BACKSPACE: back, ARROWLEFT: back, first };
    this.#panel = el(
      "div.lw-panel",
      // Or Enter would press the last button that was clicked, and not accept the next check.
      { onclick: ({ detail, target }) => detail && target.closest("button")?.blur() },
      el(
        "section.lw-question.lw-card",
        {},
        el("div.lw-title", {}, this.#heading, this.#ask.element),
        el("div.lw-subtitle", {}, this.#reason, codebookButton(session, signal)),
        this.#checkBar.element,
        this.#asked,
        this.#grid.element,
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

  get #isChecking() {
    return isAboutChecks(this.#ask.value);
  }

  get #view() {
    return this.#isChecking ? this.#checkBar.view : null;
  }

  #fill() {
    const { session } = this.#parts;
    const { done, undone } = session.undoStacks;
    for (const node of this.#backButtons) node.disabled = !done.length;
    for (const node of this.#redoButtons) node.disabled = !undone.length;
    if (!this.#question) this.#show(session.questions.next());
    const version = session.layout?.version;
    const { target, checked } = session.state?.accuracy ?? {};
    const basis = [version?.number, session.saved.lastStep?.action.audited, target, checked];
    if (version?.number) this.#advice.want(basis, () => session.api.get("advice"));
  }

  /** Only if it is to leave this screen. */
  #showAdvice(advice) {
    const { project, state } = this.#parts.session;
    const isEnough = advice?.stop || (advice?.step === "spot-check" && state.accuracy?.isReached);
    this.#enough.hidden = !isEnough;
    if (isEnough) fill(this.#enough, adviceContent(advice, project));
  }

  #keepToChoice() {
    const { questions } = this.#parts.session;
    questions.keepTo(this.#ask.value, this.#view);
    if (!this.#question || !questions.allows(this.#question)) this.#show(questions.next());
    this.#drawKeyChoice();
  }

  #drawKeyChoice() {
    this.#between.hidden = this.#question?.row !== undefined || this.#ask.value === "pairs";
    this.#keyChoice.refresh();
  }

  #press(event) {
    const question = this.#question;
    const isEnter = event.key === "Enter" && !event.target.closest?.("button, a, select");
    if (isEnter && question && (isGrid(question) || isProposal(question))) {
      if (isGrid(question)) this.#confirmGrid();
      else this.#accept();
      return true;
    }
    if (question?.row !== undefined) return this.#rowQuestion.press(event);
    if (question && isGrid(question) && this.#grid.press(event)) return true;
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

  #accept() {
    if (!isProposal(this.#question)) return;
    const { row, offered } = this.#question;
    const [{ cluster, members }] = offered;
    this.#send("assign", { rows: [row], group: cluster, members });
  }

  /** The marked rows come next, one by one. */
  #confirmGrid() {
    const { questions } = this.#parts.session;
    const { rows, strays, group, ask, view, since } = this.#question;
    for (const row of rows.filter((each) => strays.has(each)).toReversed()) {
      questions.restore({ row, rejected: group.cluster, ask, view, since, reason: MARKED });
    }
    const right = this.#grid.confirmed;
    if (right.length) this.#send("check", { rows: right, groups: right.map(() => group.cluster), members: group.members });
    else this.#show(questions.next());
  }

  #send(type, details) {
    const { session } = this.#parts;
    for (const subject of details.rows ?? [subjectOf(details)]) this.#answered.set(subject, this.#question);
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
    if (isGrid(question)) session.questions.withdraw(question.rows);
    this.#show(question);
  }

  #answeredBy({ answer }) {
    if (!answer) return null;
    const asked = this.#answered.get(subjectOf(answer));
    if (answer.size > 1) return asked && isGrid(asked) ? asked : null;
    const subject = isPair(answer) ? { a: answer.a, b: answer.b } : { row: answer.rows[0] };
    return asked ?? { ...subject, reason: "You took back your answer to this." };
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
    const [isRow, grid] = [question?.row !== undefined, question && isGrid(question) ? question : null];
    this.#question = question;
    this.#reason.textContent = question?.reason ?? whyNoQuestion(session, this.#isChecking);
    this.#heading.textContent = headingOf(question);
    this.#buttons.enabled = Boolean(question) && isPair(question);
    this.#buttons.element.hidden = isRow || Boolean(grid);
    this.#rowQuestion.show(question?.row, question?.offered, question?.rejected);
    this.#checkBar.showFor(this.#ask.value);
    if (question) this.#checkBar.showView(question.view);
    this.#checkView.show(isProposal(question) ? question : null);
    this.#asked.hidden = Boolean(grid);
    this.#grid.show(grid);
    this.#drawKeyChoice();
    this.#panel.classList.toggle("lw-empty", !question);
    this.#panel.classList.toggle("lw-checking", this.#isChecking);
    // A check names the row's group itself, as it was when the question came.
    pairView.show(grid ? [] : rows, isRow, question?.blind || isProposal(question), question?.check?.marks);
    this.map.markPair(question?.blind || grid ? [] : rows);
    if (grid || this.#isGridOnMap) this.map.setLook({ found: grid?.rows ?? null });
    this.#isGridOnMap = Boolean(grid);
  }
}
