import { sameName, tidy } from "../data/groups.js";
import { nameOf } from "../data/layout.js";
import { button, el, fill, option } from "../dom.js";

/** What can be said of a proposed group: accept it under a name, merge it, or dismiss it. */
export class ProposalForm {
  #session;
  #proposal = null;
  #name = el("input.lw-name", { "aria-label": "Name of the new group", maxlength: 80 });
  #accept = el("button.lw-button.lw-primary");
  #partner = el("select", { "aria-label": "Group to merge it into" });

  constructor(session, onDone) {
    this.#session = session;
    const say = (type, details) => {
      session.act(type, { proposal: this.#proposal.number, ...details });
      onDone();
    };
    const onsubmit = (event) => {
      event.preventDefault();
      say("accept", { group: this.#typed() });
    };
    this.#name.addEventListener("input", () => this.#sayWhatAcceptDoes());
    const merge = button(".lw-button", () => say("accept", { group: Number(this.#partner.value) }), "Merge");
    const dismiss = button(".lw-button", () => say("dismiss-proposal"), "Dismiss");
    dismiss.title = "Its rows stay in the groups that they are in";
    this.element = el(
      "div.lw-proposal",
      {},
      el("form", { onsubmit }, this.#name, this.#accept),
      el("div.lw-actions", {}, el("span", {}, "Or it is a part of"), this.#partner, merge, dismiss),
    );
  }

  /** `clusters` are the ids that it can be merged into. */
  show(proposal, clusters) {
    const { version } = this.#session.layout;
    const isAnother = proposal.number !== this.#proposal?.number;
    const partner = isAnother ? (proposal.nearest ?? clusters[0]) : this.#partner.value;
    const named = clusters.map((id) => [id, nameOf(id, version)]).sort(([, a], [, b]) => a.localeCompare(b));
    this.#proposal = proposal;
    this.#name.placeholder = proposal.name;
    if (isAnother) this.#name.value = "";
    fill(this.#partner, named.map((each) => option(...each)));
    this.#partner.value = clusters.includes(Number(partner)) ? partner : clusters[0];
    this.#sayWhatAcceptDoes();
  }

  #typed() {
    return tidy(this.#name.value) || this.#proposal.name;
  }

  #sayWhatAcceptDoes() {
    const isTaken = this.#session.groups.all().some(({ hasRows, name }) => hasRows && name && sameName(name, this.#typed()));
    this.#accept.textContent = isTaken ? "That group exists: merge into it" : "Accept as a new group";
  }
}
