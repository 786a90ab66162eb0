import { Feed } from "../data/feed.js";
import { AuditView } from "../widgets/audit_view.js";
import { Curve } from "../widgets/curve.js";
import { el, fill, linkTo } from "../dom.js";

/** Progress: whether to go on, and how good the clusters are. */
export class ProgressScreen {
  #session;
  #advice = el("div.lw-advice", { role: "status" });
  #scores;
  #moved;
  #feed = new Feed((reply, refusal) => this.#draw(reply, refusal));

  constructor(session, signal) {
    this.#session = session;
    this.#scores = new Curve("Agreement with the true labels", signal);
    this.#moved = new Curve("Rows moved by each refinement", signal);
    const audit = new AuditView(session, signal);
    this.keys = audit.keys;
    this.elements = [
      el("section.lw-column.lw-card", {}, this.#advice, this.#scores.element, this.#moved.element),
      audit.element,
    ];
    const load = () => Promise.all(["advice", "history"].map((route) => session.api.get(route)));
    const refresh = () => session.layout && this.#feed.want([session.layout.id, session.theme], load);
    session.on(["change"], refresh, signal);
    refresh();
  }

  #draw(reply) {
    const { project, layout, theme } = this.#session;
    if (!reply) return fill(this.#advice, el("h2", {}, "The first refinement brings something to measure."));
    const [{ stop, reason, recent_answers: recent }, versions] = reply;
    const goOn = recent === null ? "Keep answering" : "More answers may still help";
    this.#advice.dataset.stop = stop;
    fill(
      this.#advice,
      el("div", {}, el("h2", {}, stop ? "More answers are unlikely to help" : goOn), el("p", {}, reason)),
      stop ? linkTo("clusters", project, "Name the clusters") : linkTo("review", project, "Answer more questions"),
    );
    const given = (some) => some.map(({ decisions }) => decisions);
    const [scored, later] = [versions.filter(({ acc }) => acc !== null), versions.slice(1)];
    this.#scores.show(given(scored), { ACC: scored.map(({ acc }) => acc), NMI: scored.map(({ nmi }) => nmi) }, theme);
    this.#moved.show(given(later), { Moved: later.map(({ moved }) => moved / layout.x.length) }, theme);
  }
}
