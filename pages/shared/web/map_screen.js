import { button, el, keycap } from "./dom.js";
import { AnswerButtons } from "./panel/answer_buttons.js";
import { Suggestion } from "./panel/suggestion.js";

/** The Map's side panel: the user picks two points, or takes a suggestion, and answers. */
export class MapScreen {
  #parts;
  #picked = [];
  #heading = el("h2");
  #clear;
  #buttons;

  constructor(parts, signal) {
    this.#parts = parts;
    const { session, pairView, receipt } = parts;
    const undo = () => this.#act("undo");
    const redo = () => this.#act("redo");
    const clear = () => this.#choose([]);
    const undoButton = button(".lw-answer", undo, "Undo", keycap("Z"));
    const redoButton = button(".lw-answer", redo, "Redo", keycap("Y"));
    this.#clear = button(".lw-text-button", clear, "Clear", keycap("Esc"));
    this.#buttons = new AnswerButtons((kind) => this.#answer(kind), undoButton, redoButton);
    const suggestion = new Suggestion(session, (question) => this.#take(question), signal);
    this.keys = { ...this.#buttons.keys, ...suggestion.keys, Z: undo, Y: redo, ESCAPE: clear };
    this.element = el(
      "div.lw-panel",
      {},
      el(
        "section.lw-question.lw-card",
        {},
        el("div.lw-title", {}, this.#heading, this.#clear),
        pairView.element,
        this.#buttons.element,
        receipt.element,
      ),
      suggestion.element,
    );
    const enableHistory = () => {
      const unknown = session.actions.waiting.length > 0;
      undoButton.disabled = !unknown && !session.state?.canUndo;
      redoButton.disabled = !unknown && !session.state?.canRedo;
    };
    session.on(["change"], enableHistory, signal);
    session.isPicking = () => this.#picked.length === 1 || parts.map.aiming;
    enableHistory();
    this.#choose([]);
  }

  /** A third click starts a new pair. */
  pick(row) {
    if (this.#picked.at(-1) === row) return; // a double click
    this.#choose(this.#picked.length === 1 ? [...this.#picked, row] : [row]);
  }

  #take(question) {
    if (question) this.#choose([question.a, question.b]);
    else this.#parts.receipt.hint("There is no suggestion yet. Click two points on the map.");
  }

  #answer(kind) {
    if (this.#picked.length < 2) {
      this.#parts.receipt.hint("Click two points first, or press N for a suggested pair.");
      return;
    }
    const [a, b] = this.#picked;
    this.#act("answer", { a, b, kind });
    this.#choose([]);
  }

  #act(type, details) {
    this.#parts.receipt.hint(null);
    this.#parts.session.act(type, details);
  }

  #choose(rows) {
    this.#picked = rows;
    const steps = ["Click two points on the map", "Now click a second point", "Same group?"];
    this.#heading.textContent = steps[rows.length];
    this.#clear.hidden = !rows.length;
    this.#buttons.enabled = rows.length === 2;
    this.#parts.pairView.show(rows);
    this.#parts.map.markPair(rows);
    this.#parts.session.releaseLayout();
  }
}
