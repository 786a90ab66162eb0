import { Finder } from "../widgets/finder.js";
import { SelectionPanel } from "../widgets/selection_panel.js";
import { button, el, keycap } from "../dom.js";
import { MapView } from "../map/map_view.js";
import { AnswerButtons } from "../panel/answer_buttons.js";
import { PairView } from "../panel/pair_view.js";
import { Receipt } from "../panel/receipt.js";
import { RowQuestion } from "../panel/row_question.js";
import { Suggestion } from "../panel/suggestion.js";
import { undoButtons } from "../panel/undo_buttons.js";

/** The Map: pick two rows and answer, or pick one or select many and say what they are. */
export class MapScreen {
  #session;
  #pairView;
  #receipt;
  /** Rows A and B. Either may be missing. */
  #picked = [];
  /** An answer to a suggested pair may be outweighed. One to the user's own pair binds. */
  #isSuggested = false;
  #heading = el("h2");
  #clear;
  #buttons;
  #rowQuestion;
  #asking;
  #selecting;

  constructor(session, signal) {
    this.#session = session;
    this.map = new MapView(session, (row) => this.#pick(row), signal);
    this.#receipt = new Receipt(session, signal);
    const { finder, openFinder, keys } = this.#addTools(signal);
    const onSimilar = (row) => {
      openFinder(true);
      finder.showNeighbours(row);
    };
    this.#pairView = new PairView(session, signal, { onSimilar });
    const onHint = (text) => this.#receipt.hint(text);
    const [undo, selection] = [undoButtons(session, signal, onHint), new SelectionPanel(session, signal, onHint)];
    const suggestion = new Suggestion(session, (question) => this.#take(question), signal);
    this.#clear = button(".lw-text-button", () => this.#choose([]), "Clear", keycap("Esc"));
    this.#buttons = new AnswerButtons((kind) => this.#answer(kind), ...undo.nodes);
    const onAnswer = (...action) => {
      session.act(...action);
      this.#choose([]);
    };
    const row = (this.#rowQuestion = new RowQuestion(session, signal, { key: "M", onAnswer, onHint }));
    const first = (event) => row.press(event) || selection.keys.first(event);
    this.keys = { ...this.#buttons.keys, ...suggestion.keys, ...undo.keys, ...selection.keys, ...keys, first };
    const title = el("div.lw-title", {}, this.#heading, this.#clear);
    this.#asking = el("div.lw-asking-pair", {}, title, this.#pairView.element, row.chooser.element, this.#buttons.element, row.buttons);
    this.#selecting = el("div.lw-asking-pair", {}, selection.element);
    const card = el("section.lw-question.lw-card", {}, this.#asking, this.#selecting, this.#receipt.element);
    this.elements = [finder.element, this.map.element, el("div.lw-panel", {}, card, suggestion.element)];
    session.on(["selection"], () => this.#choose([]), signal);
    session.isPicking = () => this.#rows.length === 1 || this.map.aiming;
    this.#choose([]);
  }

  get #rows() {
    return this.#picked.filter((row) => row !== undefined);
  }

  #addTools(signal) {
    const { map } = this;
    const hooks = {
      onFound: (found) => map.setLook({ found }),
      onPoint: (row) => map.point(row),
      onSide: (side, row) => this.#put(side, row),
    };
    const finder = new Finder(this.#session, hooks, signal);
    const openFinder = map.addSwitch("Find", "/", (open) => (finder.open = open));
    const lasso = map.addLasso();
    const escape = () => {
      if (this.#rows.length) this.#choose([]);
      else if (this.#session.selection.rows.size) this.#session.selection.replace([]);
      else for (const flip of [lasso, openFinder]) flip(false);
    };
    return { finder, openFinder, keys: { "/": () => openFinder(true), L: () => lasso(), ESCAPE: escape } };
  }

  /** A third click starts a new pair. */
  #pick(row) {
    if (this.#rows.at(-1) === row) return; // a double click
    if (this.#rows.length === 1) this.#put(this.#picked[0] === undefined ? 0 : 1, row);
    else this.#choose([row]);
  }

  #put(side, row) {
    const picked = this.#picked.map((other) => (other === row ? undefined : other));
    picked[side] = row;
    this.#choose([...picked]);
  }

  #take(question) {
    if (question) this.#choose([question.a, question.b], true, question.blind);
    else this.#receipt.hint("There is no suggestion yet. Click two points on the map.");
  }

  #answer(kind) {
    if (this.#rows.length < 2) {
      this.#receipt.hint("Click two points first, or press N for a suggested pair.");
      return;
    }
    const [a, b] = this.#picked;
    this.#session.act("answer", { a, b, kind, insist: !this.#isSuggested });
    this.#choose([]);
  }

  #choose(rows, isSuggested = false, blind = false) {
    [this.#picked, this.#isSuggested] = [rows, isSuggested];
    const count = this.#rows.length;
    this.#heading.textContent = ["Click two points on the map", "Click another, or choose a group", "Same group?"][count];
    this.#clear.hidden = !count;
    this.#buttons.enabled = count === 2;
    this.#buttons.element.hidden = count === 1;
    this.#rowQuestion.show(count === 1 ? this.#rows[0] : undefined);
    this.#asking.hidden = !count && this.#session.selection.rows.size > 0;
    this.#selecting.hidden = !this.#asking.hidden;
    this.#pairView.show(rows, count === 1 && rows[0] !== undefined, blind);
    this.map.markPair(blind ? [] : rows);
    this.#session.releaseLayout();
  }
}
