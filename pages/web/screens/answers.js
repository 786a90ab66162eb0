import { Feed } from "../data/feed.js";
import { pairKey } from "../data/questions.js";
import { isFix, isPair } from "../data/saved.js";
import { mixedEntries, showEntry } from "../widgets/entries.js";
import { footer } from "../widgets/footer.js";
import { Paged } from "../widgets/paged.js";
import { button, el, fill, keycap, linkTo } from "../dom.js";
import { number } from "../format.js";
import { GroupChooser } from "../panel/group_chooser.js";
import { PairView } from "../panel/pair_view.js";
import { chain } from "../panel/receipt.js";

const TABS = {
  all: ["All answers", "The newest first.", "There are no answers yet."],
  suspects: [
    "Probably mistaken",
    "Those that the data and the other answers speak against come first. Look again at the top few.",
    "There is no answer to doubt.",
  ],
  outweighed: [
    "Outweighed",
    "The data and the other answers outweigh these answers to suggested pairs. Insist on any that are right.",
    "No answer has been outweighed.",
  ],
  conflicts: ["Contradictions", "The answers in each box cannot all hold.", "No answers contradict each other."],
  fixes: ["Fixes", "What was done to many rows at once.", "Lasso rows on the Map, or merge and split in Groups."],
};

/** Answers: look again at what was said, and change or retract it. */
export class AnswersScreen {
  #session;
  #tab;
  #tabs = el("div.lw-segments", { role: "tablist" });
  #note = el("p.lw-note-line");
  #list = new Paged();
  #pairView;
  #chances = new Map();
  #suspectRows = [];
  #feed = new Feed((suspects) => this.#takeChances(...(suspects ?? [[], []])));
  /** The assignment for which the chooser is open. */
  #changing = null;
  #chooser;
  #changeTitle;
  #drawn = null;

  constructor(session, signal) {
    this.#session = session;
    this.#pairView = new PairView(session, signal);
    const undo = footer(session, signal);
    const hooks = { key: "M", onChoose: (answer) => this.#reassign(answer), onHint: undo.hint };
    const chooser = (this.#chooser = new GroupChooser(session, signal, hooks));
    const cancel = button(".lw-text-button", () => this.#change(null), "Cancel", keycap("Esc"));
    this.#changeTitle = el("div.lw-title", { hidden: "" }, el("h2", {}, "Which group is this in?"), cancel);
    this.keys = { ...undo.keys, M: () => chooser.focus(), ESCAPE: () => this.#change(null), first: (event) => chooser.press(event) };
    this.elements = [
      el("section.lw-column.lw-card", {}, el("div.lw-actions", {}, this.#tabs), this.#note, this.#list.element),
      el("section.lw-column.lw-card", {}, this.#changeTitle, this.#pairView.element, chooser.element, undo.element),
    ];
    session.on(["change"], () => this.#refresh(), signal);
    session.on(["groups"], () => this.#draw(), signal);
    this.#refresh();
  }

  #refresh() {
    const { layout, api, situation, saved } = this.#session;
    if (!layout) return;
    this.#tab ??= location.hash === "#outweighed" ? "outweighed" : saved.conflicts.length ? "conflicts" : "all";
    this.#feed.want(situation, () => layout.version && Promise.all([api.get("suspects"), api.get("suspect-rows")]));
    if (saved.assignments.length || saved.fixes.length) this.#session.groups.wantPreviews(); // for the suggested names
    if (this.#drawn !== situation) this.#draw();
  }

  #takeChances(suspects, suspectRows) {
    this.#suspectRows = suspectRows;
    this.#chances = new Map(suspects.map(({ id, mistaken }) => [id, mistaken]));
    this.#draw();
  }

  #draw(isAnother = this.#drawn === null) {
    const session = this.#session;
    const { answers, conflicts, fixes, outweighed } = session.saved;
    const given = [...session.saved.given.filter(({ kind }) => kind !== "junk"), ...session.saved.verdicts];
    const entries = (some) => mixedEntries(session, some, (answer) => this.#look(answer), (answer) => this.#change(answer));
    const boxes = (some) => some.map((answers) => this.#contradiction(answers, entries(answers)));
    const lists = {
      all: [given.toSorted((one, other) => (other.firstId ?? other.id) - (one.firstId ?? one.id)), entries],
      suspects: [this.#suspects(answers), entries],
      outweighed: [session.saved.among([...outweighed]).toReversed(), entries],
      conflicts: [conflicts.map((ids) => session.saved.among(ids)), boxes],
      fixes: [fixes.toReversed(), entries],
    };
    const [[listed, draw], [, note, nothing]] = [lists[this.#tab], TABS[this.#tab]];
    this.#drawn = session.situation;
    this.#drawTabs(lists);
    this.#list.show(listed, draw, isAnother);
    fill(this.#note, listed.length ? note : nothing, !given.length && linkTo("review", session.project, "Give some"));
    if (isAnother) this.#look(listed.flat()[0]);
  }

  /** The row for which the chooser is open stays in view. */
  #look(answer) {
    if (!this.#changing) showEntry(this.#pairView, answer);
  }

  #change(assignment) {
    this.#changing = assignment;
    this.#changeTitle.hidden = !assignment;
    if (assignment) showEntry(this.#pairView, assignment);
    this.#chooser.show(assignment ? [assignment.row ?? assignment.rows[0]] : []);
  }

  /** An assignment of many rows stands, since the later one outranks it for this row. */
  #reassign(answer) {
    const { id, size, cluster } = this.#changing;
    if (answer.group !== cluster) this.#session.act("assign", { ...answer, replacing: size === 1 ? id : null });
    this.#change(null);
  }

  #drawTabs(lists) {
    const hadFocus = this.#tabs.contains(document.activeElement);
    const tab = ([name, [words]]) => {
      const [listed] = lists[name];
      const count = name === "suspects" ? listed.filter(({ mistaken }) => mistaken > 0.5).length : listed.length;
      const onclick = () => {
        this.#tab = name;
        this.#draw(true);
      };
      const attributes = { type: "button", role: "tab", "aria-selected": name === this.#tab, onclick };
      return el("button", attributes, `${words} `, el("b", {}, number(count)));
    };
    fill(this.#tabs, Object.entries(TABS).map(tab));
    if (hadFocus) this.#tabs.querySelector("[aria-selected=true]").focus();
  }

  /** An answer that was given twice has been looked at again, and is left out. */
  #suspects(answers) {
    const alike = Map.groupBy(answers, (answer) => `${pairKey(answer)}/${answer.kind}`);
    const rows = this.#suspectRows.flatMap((suspect) =>
      this.#session.saved.among([suspect.id]).map((assignment) => ({ ...assignment, ...suspect })),
    );
    return [...alike.values()]
      .filter(([{ id }, again]) => !again && this.#chances.has(id))
      .map(([answer]) => ({ ...answer, mistaken: this.#chances.get(answer.id) }))
      .concat(rows)
      .sort((a, b) => b.mistaken - a.mistaken);
  }

  #contradiction(answers, entries) {
    const chance = ({ id }) => this.#chances.get(id) ?? this.#suspectRows.find((row) => row.id === id)?.mistaken ?? 0;
    // Retracting a fix or a selection would take all its other rows along.
    const single = answers.filter((given) => isPair(given) || (!isFix(given) && given.size === 1));
    const weakest = single.toSorted((a, b) => chance(b) - chance(a) || b.id - a.id)[0];
    const isCrowd = answers.filter(({ kind }) => kind === "cannot").length > 1;
    const words = isCrowd
      ? "These need more clusters than there are. Raise the number in Settings, or mend one."
      : chain(answers, this.#session);
    const mend = () => this.#session.act("mend", { id: weakest.id });
    const action = weakest && button(".lw-button.lw-primary", mend, `Mend: retract ${chain([weakest], this.#session)}`);
    action?.setAttribute("title", "The least believable of them");
    return el("div.lw-contradiction", {}, el("div.lw-actions", {}, el("p", {}, words), action), entries);
  }
}
