import { Feed } from "../data/feed.js";
import { oneClick } from "../widgets/answer_entries.js";
import { mixedEntries, showEntry } from "../widgets/entries.js";
import { footer } from "../widgets/footer.js";
import { Paged } from "../widgets/paged.js";
import { People } from "../widgets/people.js";
import { button, el, fill } from "../dom.js";
import { counted } from "../format.js";
import { KINDS } from "../kinds.js";
import { PairView } from "../panel/pair_view.js";

/** Team: who has answered, how well they agree, and the pairs and rows on which they differ. */
export class TeamScreen {
  #session;
  #people;
  #heading = el("h2", {}, "Disagreements");
  #note = el("p.lw-note-line");
  #list = new Paged();
  #pairView;
  #lookedAt;
  #feed = new Feed((team) => team && this.#draw(team));

  constructor(session, signal) {
    this.#session = session;
    this.#people = new People(session);
    this.#pairView = new PairView(session, signal);
    const undo = footer(session, signal);
    this.keys = undo.keys;
    this.elements = [
      el("section.lw-column.lw-card", {}, this.#heading, this.#note, this.#list.element, this.#pairView.element),
      el("section.lw-column.lw-card", {}, this.#people.element, undo.element),
    ];
    const situation = () => [session.situation, session.state.present, session.acknowledged];
    const refresh = () => session.layout && this.#feed.want(situation(), () => session.api.get("team"));
    session.on(["change"], refresh, signal);
    refresh();
  }

  #draw(team) {
    const about = (disputed) => (answer) => (disputed ? { ...answer, row: disputed[0], disputed } : answer);
    const pairs = team.disagreements
      .map((ids, at) => this.#session.saved.among(ids).map(about(team.disputedRows[at])))
      .filter(({ length }) => length > 1);
    this.#people.show(team);
    this.#heading.textContent = `Disagreements: ${pairs.length}`;
    fill(this.#note, pairs.length ? "Settling one retracts the answers against your verdict." : "No pair or row has opposite answers.");
    this.#list.show(pairs, (some) => some.map((answers) => this.#disagreement(answers)));
    if (!pairs.flat().some(({ id }) => id === this.#lookedAt)) this.#look(pairs[0]?.[0]);
  }

  #look(answer) {
    this.#lookedAt = answer?.id;
    showEntry(this.#pairView, answer);
  }

  #disagreement(answers) {
    const [{ a, b, row, disputed }] = answers;
    const others = disputed?.length > 1 ? ` and ${counted(disputed.length - 1, "other")}` : "";
    if (disputed) return this.#box(`Row ${row}${others}`, this.#groupChoices(answers), answers);
    const settle = (together, words) => {
      const against = answers.filter(({ kind }) => Boolean(KINDS[kind].together) !== together);
      const retract = () => against.forEach(({ id }) => this.#session.act("retract", { id }));
      return button(".lw-button", oneClick(retract), words);
    };
    const choices = [settle(true, "Settle: same"), settle(false, "Settle: different")];
    return this.#box(`Rows ${a} and ${b}`, choices, answers);
  }

  /** An assignment that has other rows too is not retracted. A later one outranks it. */
  #groupChoices(assignments) {
    const session = this.#session;
    return [...Map.groupBy(assignments, ({ cluster }) => cluster)].map(([group, [chosen]]) => {
      const against = assignments.filter(({ cluster }) => cluster !== group);
      const settle = () => {
        const rows = chosen.disputed;
        for (const { id, size } of against) if (size === rows.length) session.act("retract", { id });
        if (against.some(({ size }) => size > rows.length)) session.act("assign", { rows, group });
      };
      return button(".lw-button", oneClick(settle), `Settle: ${session.groups.nameFor(chosen)}`);
    });
  }

  #box(subject, choices, answers) {
    return el(
      "div.lw-contradiction",
      {},
      el("div.lw-actions", {}, el("p", {}, subject), choices),
      mixedEntries(this.#session, answers, (answer) => this.#look(answer)),
    );
  }
}
