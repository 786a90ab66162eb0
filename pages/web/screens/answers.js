import { Feed } from "../data/feed.js";
import { pairKey } from "../data/questions.js";
import { answerEntries, fixEntry, oneClick } from "../widgets/answer_entries.js";
import { footer } from "../widgets/footer.js";
import { Paged } from "../widgets/paged.js";
import { button, el, fill, linkTo } from "../dom.js";
import { number } from "../format.js";
import { PairView } from "../panel/pair_view.js";
import { chain } from "../panel/receipt.js";

const TABS = {
  all: ["All answers", "The newest first.", "There are no answers yet."],
  suspects: [
    "Probably mistaken",
    "Those that the data and the other answers speak against come first. Look again at the top few.",
    "There is no answer to doubt.",
  ],
  conflicts: ["Contradictions", "The answers in each box cannot all hold.", "No answers contradict each other."],
  fixes: ["Fixes", "What was done to many rows at once.", "Lasso rows on the Map, or merge and split in Clusters."],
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
  #feed = new Feed((suspects) => this.#takeChances(suspects ?? []));
  #drawn = null;

  constructor(session, signal) {
    this.#session = session;
    this.#pairView = new PairView(session, signal);
    const undo = footer(session, signal);
    this.keys = undo.keys;
    this.elements = [
      el("section.lw-column.lw-card", {}, el("div.lw-actions", {}, this.#tabs), this.#note, this.#list.element),
      el("section.lw-column.lw-card", {}, this.#pairView.element, undo.element),
    ];
    session.on(["change"], () => this.#refresh(), signal);
    this.#refresh();
  }

  #refresh() {
    const { layout, api, situation, saved } = this.#session;
    if (!layout) return;
    this.#tab ??= saved.conflicts.length ? "conflicts" : "all";
    this.#feed.want(situation, () => (layout.version ? api.get("suspects") : []));
    if (this.#drawn !== situation) this.#draw();
  }

  #takeChances(suspects) {
    this.#chances = new Map(suspects.map(({ id, mistaken }) => [id, mistaken]));
    this.#draw();
  }

  #draw(isAnother = this.#drawn === null) {
    const session = this.#session;
    const { answers, conflicts, fixes } = session.saved;
    const entries = (some) => answerEntries(session, some, ({ a, b }) => this.#pairView.show([a, b]));
    const boxes = (some) => some.map((answers) => this.#contradiction(answers, entries(answers)));
    const lists = {
      all: [answers.toReversed(), entries],
      suspects: [this.#suspects(answers), entries],
      conflicts: [conflicts.map((ids) => session.saved.among(ids)), boxes],
      fixes: [fixes.toReversed(), (some) => some.map((fix) => fixEntry(session, fix))],
    };
    const [[listed, draw], [, note, nothing]] = [lists[this.#tab], TABS[this.#tab]];
    this.#drawn = session.situation;
    this.#drawTabs(lists);
    this.#list.show(listed, draw, isAnother);
    fill(this.#note, listed.length ? note : nothing, !answers.length && linkTo("review", session.project, "Give some"));
    const first = listed.flat()[0];
    if (isAnother) this.#pairView.show(first?.a === undefined ? [] : [first.a, first.b]);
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
    return [...alike.values()]
      .filter(([{ id }, again]) => !again && this.#chances.has(id))
      .map(([answer]) => ({ ...answer, mistaken: this.#chances.get(answer.id) }))
      .sort((a, b) => b.mistaken - a.mistaken);
  }

  #contradiction(answers, entries) {
    const chance = ({ id }) => this.#chances.get(id) ?? 0;
    const weakest = answers.toSorted((a, b) => chance(b) - chance(a) || b.id - a.id)[0];
    const isCrowd = answers.filter(({ kind }) => kind === "cannot").length > 1;
    const words = isCrowd
      ? "These need more clusters than there are. Raise the number in Settings, or mend one."
      : chain(answers);
    const mend = oneClick(() => this.#session.act("retract", { id: weakest.id }));
    const action = weakest && button(".lw-button.lw-primary", mend, `Mend: retract ${chain([weakest])}`);
    action?.setAttribute("title", "The least believable of them");
    return el("div.lw-contradiction", {}, el("div.lw-actions", {}, el("p", {}, words), action), entries);
  }
}
