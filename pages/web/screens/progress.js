import { Feed } from "../data/feed.js";
import { el, fill } from "../dom.js";
import { adviceContent } from "../widgets/advice_box.js";
import { AuditView } from "../widgets/audit_view.js";
import { Curve } from "../widgets/curve.js";
import { SpotCheckView } from "../widgets/spot_check_view.js";
import { targetControl } from "../widgets/target.js";

/** Progress: what to do next, and how right the groups are. */
export class ProgressScreen {
  #session;
  #advice = el("div.lw-advice", { role: "status" });
  #target;
  #spotCheck;
  #audit;
  #scores;
  #feed = new Feed((reply) => this.#draw(reply));

  constructor(session, signal) {
    this.#session = session;
    this.#target = targetControl(session, signal);
    this.#spotCheck = new SpotCheckView(session, signal);
    this.#audit = new AuditView(session, signal);
    this.#scores = new Curve("Agreement with the true labels", signal);
    const press = (key) => () => (this.#spotCheck.isRunning ? this.#spotCheck : this.#audit).keys[key]?.();
    const keys = Object.keys({ ...this.#audit.keys, ...this.#spotCheck.keys });
    this.keys = { ...Object.fromEntries(keys.map((key) => [key, press(key)])), first: (event) => this.#spotCheck.press(event) };
    this.elements = [
      el("section.lw-next-step.lw-card", {}, this.#advice, this.#target),
      el("div.lw-measuring", {}, this.#spotCheck.element, this.#audit.element, this.#scores.element),
    ];
    this.#target.hidden = true;
    const load = () => Promise.all(["advice", "curve"].map((route) => session.api.get(route)));
    const refresh = () => session.layout && this.#feed.want([session.situation, session.theme], load);
    session.on(["change"], refresh, signal);
    refresh();
  }

  #draw(reply) {
    const { project, state, theme } = this.#session;
    if (!reply) {
      fill(this.#advice, el("h2", {}, "The next refinement brings something to measure."));
      return this.#audit.offer(!this.#session.groups.all().some(({ name }) => name));
    }
    const [advice, points] = reply;
    this.#advice.dataset.step = advice.step;
    fill(this.#advice, adviceContent(advice, project, () => this.#spotCheck.run(true)));
    this.#target.hidden = !advice.named;
    this.#spotCheck.offer(advice.named || state.accuracy?.checked > 0);
    this.#audit.offer(!advice.named);
    const scored = points.filter(({ scores }) => scores);
    const lines = { ACC: scored.map(({ scores }) => scores.acc), NMI: scored.map(({ scores }) => scores.nmi) };
    this.#scores.show(scored.map(({ answers }) => answers), lines, theme);
  }
}
