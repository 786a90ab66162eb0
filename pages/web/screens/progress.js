import { Feed } from "../data/feed.js";
import { adviceContent } from "../widgets/advice_box.js";
import { AuditView } from "../widgets/audit_view.js";
import { Curve } from "../widgets/curve.js";
import { el, fill } from "../dom.js";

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
    const load = () => Promise.all(["advice", "curve"].map((route) => session.api.get(route)));
    const refresh = () => session.layout && this.#feed.want([session.situation, session.theme], load);
    session.on(["change"], refresh, signal);
    refresh();
  }

  #draw(reply) {
    const { project, layout, theme } = this.#session;
    if (!reply) return fill(this.#advice, el("h2", {}, "The first refinement brings something to measure."));
    const [advice, points] = reply;
    this.#advice.dataset.stop = advice.stop;
    fill(this.#advice, adviceContent(advice, project));
    const given = (some) => some.map(({ answers }) => answers);
    const [scored, later] = [points.filter(({ scores }) => scores), points.slice(1)];
    const lines = { ACC: scored.map(({ scores }) => scores.acc), NMI: scored.map(({ scores }) => scores.nmi) };
    this.#scores.show(given(scored), lines, theme);
    this.#moved.show(given(later), { Moved: later.map(({ moved }) => moved / layout.x.length) }, theme);
  }
}
