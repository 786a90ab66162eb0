import { button, el } from "../dom.js";
import { counted } from "../format.js";

/** The state of refinement, with the buttons that start and cancel it. */
export class JobBar {
  #session;
  #headline = el("b");
  #detail = el("small");
  #progress = el("progress", { max: 1, "aria-label": "Progress of the refinement" });
  #refine;
  #cancel;

  constructor(session, signal) {
    this.#session = session;
    this.#refine = button(".lw-button", () => session.act("refine"), "Refine now");
    this.#cancel = button(".lw-button", () => session.act("cancel"), "Cancel");
    const text = el("div", {}, this.#headline, this.#detail, this.#progress);
    this.element = el("div.lw-job", {}, text, this.#refine, this.#cancel);
    session.on(["change"], () => this.#draw(), signal);
    this.#draw();
  }

  #draw() {
    const { state, layout, trouble, recolouring } = this.#session;
    const status = trouble ? "offline" : (state?.job.state ?? "connecting");
    const working = status === "waiting" || status === "running";
    this.element.dataset.state = status;
    this.#headline.textContent = headline(status, state);
    this.#detail.textContent = [
      layout?.version && shown(layout.version, recolouring.isShown),
      state && (state.device ? `runs on ${state.device}` : "the worker is starting"),
    ]
      .filter(Boolean)
      .join(" · ");
    this.#progress.hidden = !working;
    this.#progress.value = status === "running" ? state.job.fraction : 0;
    this.#refine.disabled = !state;
    this.#cancel.disabled = !working;
  }
}

function shown({ number, method }, isRecoloured) {
  if (!number) return "A draft, not trained yet";
  return isRecoloured ? `New colours on version ${number}` : `Version ${number} (${method})`;
}

function headline(status, state) {
  if (status === "connecting") return "Connecting…";
  if (status === "offline") return "Not connected";
  if (status === "waiting") return "About to refine…";
  if (status === "running") return `${state.job.stage || "Refining"}…`;
  if (status === "failed") return "Refinement failed";
  if (status === "cancelled") return "Refinement cancelled";
  return state.pending ? `${counted(state.pending, "change")} not refined yet` : "Up to date";
}
