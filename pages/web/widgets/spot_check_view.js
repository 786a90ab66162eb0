import { Feed } from "../data/feed.js";
import { sameName } from "../data/groups.js";
import { button, el, fill, keycap } from "../dom.js";
import { counted, number } from "../format.js";
import { GroupChooser } from "../panel/group_chooser.js";
import { PairView } from "../panel/pair_view.js";
import { Receipt } from "../panel/receipt.js";
import { spotCheckFindings } from "./spot_check_findings.js";

const KEYS = 9;

/** The spot check: random rows, without their labels, and what the verdicts show. */
export class SpotCheckView {
  isRunning = false;
  #session;
  #pairView;
  #chooser;
  #receipt;
  /** A `row`, with the ids of its `likeliest` groups. */
  #question = null;
  /** Null once every row has a verdict. */
  #queue = [];
  /** The rows of the queue that have been judged since it came. */
  #judged = new Set();
  /** By row, for going back. */
  #asked = new Map();
  #wanted = 0;
  #note = el("p.lw-note-line");
  #switch = button(".lw-button", () => this.run(!this.isRunning));
  #findings = el("div.lw-list");
  #asking;
  #found = new Feed((found) => fill(this.#findings, found ? spotCheckFindings(found) : []));
  #questions = new Feed((questions) => questions && this.#take(questions));

  constructor(session, signal) {
    this.#session = session;
    this.#pairView = new PairView(session, signal, { blind: true });
    this.#receipt = new Receipt(session, signal, { quiet: true });
    const hooks = { key: "/", onChoose: ({ group }) => this.#judge(group), onHint: (text) => this.#receipt.hint(text) };
    this.#chooser = new GroupChooser(session, signal, hooks);
    this.keys = { U: () => this.#judge(null), Z: () => this.#back(), "/": () => this.#chooser.focus() };
    const control = (words, key) => button(".lw-answer", this.keys[key], words, keycap(key));
    this.#asking = el(
      "div.lw-asking-pair",
      {},
      el("div.lw-asked", {}, this.#pairView.element, this.#chooser.element),
      el("div.lw-minor", {}, control("Skip", "U"), control("Back", "Z")),
      this.#receipt.element,
    );
    const title = el("div.lw-actions", {}, el("h2", {}, "Spot check"), this.#switch);
    this.element = el("section.lw-column.lw-spot-check.lw-card", { hidden: "" }, title, this.#note, this.#findings);
    document.addEventListener("keydown", (event) => this.#pressDigit(event), { capture: true, signal });
    session.on(["change"], () => this.#refresh(), signal);
  }

  run(running) {
    this.isRunning = running;
    this.element.lastChild.replaceWith(running ? this.#asking : this.#findings);
    document.activeElement?.blur();
    this.#refresh();
  }

  /** It fetches nothing until it is offered. */
  offer(isOffered) {
    this.element.hidden = !isOffered;
    if (this.isRunning && !isOffered) this.run(false);
    else this.#refresh();
  }

  /** Takes the digits. Returns whether it did. */
  press(event) {
    return this.#chooser.press(event);
  }

  /** Elsewhere a digit may begin a name. Here it is a key at once, unless a name does begin so. */
  #pressDigit(event) {
    const isBare = !event.altKey && !event.ctrlKey && !event.metaKey && !event.target.matches("input:not([type=checkbox]), select, .lw-paused");
    if (isBare && this.element.hasAttribute("data-digit-keys") && this.press(event)) event.stopPropagation();
  }

  #refresh() {
    const { state, layout, api, acknowledged, saved, groups } = this.#session;
    const accuracy = state?.accuracy;
    const isJustFinished = this.isRunning && this.#wanted > 0 && accuracy?.wanted === 0;
    this.#wanted = accuracy?.wanted ?? 0;
    if (isJustFinished) return this.run(false);
    this.#switch.disabled = !accuracy;
    this.#switch.textContent = this.isRunning ? "Pause" : accuracy?.checked ? "Go on" : "Start a spot check";
    this.#note.textContent = this.isRunning ? this.#task(accuracy) : basis(accuracy);
    if (!accuracy || this.element.hidden) return;
    groups.wantPreviews();
    const situation = [layout?.version?.number, acknowledged, saved.digest];
    if (this.isRunning) this.#questions.want(situation, () => this.#fetchQuestions());
    else this.#found.want(situation, () => api.get("findings"));
  }

  #task(accuracy) {
    if (!this.#question && this.#queue === null) return "Every row has a verdict.";
    const { checked = 0, wanted = 0 } = accuracy ?? {};
    const hint = this.#groups().length > KEYS ? " If none of these fits, look it up by its name." : "";
    return `Which group is this row in?${hint} ${number(checked)} done${wanted ? `, ${number(wanted)} to go` : ""}.`;
  }

  async #fetchQuestions() {
    const { api, items, groups } = this.#session;
    const questions = await api.post("spot-check", {});
    await items.load(questions.map(({ row }) => row));
    if (questions.length) await groups.loadMembers(questions.flatMap((each) => this.#offered(each)), [questions[0].row]);
    return questions;
  }

  #take(questions) {
    this.#queue = questions.length ? questions : null;
    this.#judged = new Set(this.#session.actions.waiting.map(({ row }) => row));
    if (!this.#question) this.#show(this.#next());
    this.#refresh();
  }

  #next() {
    return this.#queue?.find(({ row }) => !this.#judged.has(row)) ?? null;
  }

  /** "Other" has a key of its own. */
  #groups() {
    return this.#session.groups.all().filter(({ name }) => !sameName(name ?? "", "Other"));
  }

  /** In an order that says nothing of the row. If all groups fit on the keys, each keeps its key. */
  #offered({ likeliest }) {
    const groups = this.#groups().sort((one, other) => one.cluster - other.cluster);
    return groups.length <= KEYS ? groups : groups.filter(({ cluster }) => likeliest.includes(cluster));
  }

  #judge(group) {
    if (!this.isRunning || !this.#question) return;
    this.#asked.set(this.#question.row, this.#question);
    this.#judged.add(this.#question.row);
    this.#session.act("spot-check", { row: this.#question.row, group });
    this.#show(this.#next());
  }

  #back() {
    if (!this.isRunning) return;
    const row = this.#session.undoStacks.done.at(-1)?.spotChecked;
    if (row === undefined) return this.#receipt.hint("Your last action was not a verdict.");
    this.#session.act("undo");
    this.#judged.delete(row);
    this.#show(this.#asked.get(row) ?? { row, likeliest: [] });
  }

  #show(question) {
    this.#question = question;
    const rows = question ? [question.row] : [];
    const hasNumberedName = this.#session.groups.all().some(({ name }) => /^\d/.test(name ?? ""));
    this.element.toggleAttribute("data-digit-keys", !hasNumberedName);
    this.#pairView.show(rows, true);
    this.#chooser.show(rows, question && this.#offered(question));
  }
}

function basis(accuracy) {
  if (!accuracy) return "A spot check needs a trained version. The first is on its way.";
  const { checked, wanted, due } = accuracy;
  if (!checked) return `Label ${counted(wanted, "random row")} without seeing their groups. Your verdicts measure every later version too, and are never learned from.`;
  const source = `From ${counted(checked, "random row")}, with 95% margins.`;
  if (due) return `${source} They are wide until you label ${counted(wanted, "more row")}, because new rows have come.`;
  return `${source} ${wanted ? `${wanted} to go.` : "That is enough. More would narrow the margins."}`;
}
