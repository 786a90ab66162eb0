import { Feed } from "../data/feed.js";
import { answerEntries, oneClick } from "../widgets/answer_entries.js";
import { footer } from "../widgets/footer.js";
import { Paged } from "../widgets/paged.js";
import { People } from "../widgets/people.js";
import { button, el, fill } from "../dom.js";
import { KINDS } from "../kinds.js";
import { PairView } from "../panel/pair_view.js";

/** Team: who has answered, how well they agree, and the pairs on which they differ. */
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
    const pairs = team.disagreements.map((ids) => this.#session.saved.among(ids)).filter(({ length }) => length > 1);
    this.#people.show(team);
    this.#heading.textContent = `Disagreements: ${pairs.length}`;
    fill(this.#note, pairs.length ? "Settle each pair. That retracts the answers against it." : "No pair has opposite answers.");
    this.#list.show(pairs, (some) => some.map((answers) => this.#disagreement(answers)));
    if (!pairs.flat().some(({ id }) => id === this.#lookedAt)) this.#look(pairs[0]?.[0]);
  }

  #look(answer) {
    this.#lookedAt = answer?.id;
    this.#pairView.show(answer ? [answer.a, answer.b] : []);
  }

  #disagreement(answers) {
    const [{ a, b }] = answers;
    const settle = (together, words) => {
      const against = answers.filter(({ kind }) => Boolean(KINDS[kind].together) !== together);
      const retract = () => against.forEach(({ id }) => this.#session.act("retract", { id }));
      return button(".lw-button", oneClick(retract), words);
    };
    const choices = [settle(true, "Settle: same"), settle(false, "Settle: different")];
    return el(
      "div.lw-contradiction",
      {},
      el("div.lw-actions", {}, el("p", {}, `Rows ${a} and ${b}`), choices),
      answerEntries(this.#session, answers, (answer) => this.#look(answer)),
    );
  }
}
