import { Feed } from "../data/feed.js";
import { AssistantPanel } from "../widgets/assistant_panel.js";
import { mixedEntries, showEntry } from "../widgets/entries.js";
import { footer } from "../widgets/footer.js";
import { Paged } from "../widgets/paged.js";
import { People } from "../widgets/people.js";
import { button, el, fill } from "../dom.js";
import { counted } from "../format.js";
import { KINDS } from "../kinds.js";
import { PairView } from "../panel/pair_view.js";

/** Team: the assistant, who has answered, how well they agree, and the pairs and rows on which they differ. */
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
      el(
        "div.lw-team-left",
        {},
        el("section.lw-column.lw-card", {}, new AssistantPanel(session, signal).element),
        el("section.lw-column.lw-card", {}, this.#heading, this.#note, this.#list.element, this.#pairView.element),
      ),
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
    this.#look((pairs.find((answers) => keyOf(answers) === this.#lookedAt) ?? pairs[0]) ?? []);
  }

  #look(answers) {
    this.#lookedAt = keyOf(answers);
    for (const box of this.#list.element.children) box.ariaCurrent = box.dataset.key === this.#lookedAt;
    showEntry(this.#pairView, answers[0]);
  }

  #disagreement(answers) {
    const [{ a, b, row, disputed }] = answers;
    const others = disputed?.length > 1 ? ` and ${counted(disputed.length - 1, "other")}` : "";
    const sideOf = (answer) => (disputed ? this.#session.groups.nameFor(answer) : KINDS[answer.kind].together ? "same" : "different");
    const sides = [...Map.groupBy(answers, (answer) => (disputed ? answer.cluster : sideOf(answer))).values()];
    if (!disputed) sides.sort(([one]) => (KINDS[one.kind].together ? -1 : 1));
    const look = () => this.#look(answers);
    const choice = ([answer]) => {
      // Nobody settles a pair that they have not been shown.
      const settle = () => (this.#lookedAt === keyOf(answers) ? this.#session.act("settle", { id: answer.id, rows: disputed }) : look());
      return button(".lw-button", settle, `Settle: ${sideOf(answer)}`);
    };
    return el(
      "div.lw-contradiction",
      { "data-key": keyOf(answers), onpointerenter: look, onfocusin: look },
      el("div.lw-actions", {}, el("p", {}, disputed ? `Row ${row}${others}` : `Rows ${a} and ${b}`), sides.map(choice)),
      mixedEntries(this.#session, answers, look),
    );
  }
}

const keyOf = (answers) => answers.map(({ id }) => id).join();
