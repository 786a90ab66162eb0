import { titleOf } from "../data/groups.js";
import { button, el, fill, keycap } from "../dom.js";
import { clusterMarker } from "../map/palette.js";
import { swatch } from "../map/swatch.js";

/** A group by its marker and name, above its description. */
export function groupHeading(session, preview) {
  const group = session.groups.current(preview);
  const marker = swatch(clusterMarker(group.cluster, session.layout?.version, session.theme));
  return [
    el("p.lw-proposed-name", {}, marker, el(group.name ? "b" : "i", {}, titleOf(group))),
    group.description && el("p.lw-description", {}, group.description),
  ];
}

/** The group that a row is in, who put it there, and the button that accepts it. */
export class CheckView {
  element = el("div.lw-check", { hidden: "" });
  #session;
  #question = null;
  #about = el("div");
  #accept;

  constructor(session, signal, onAccept) {
    this.#session = session;
    this.#accept = button(".lw-answer.lw-first", onAccept, el("b", {}, "Right"), keycap("Enter"));
    this.element.append(this.#about, this.#accept);
    session.on(["change", "groups", "theme"], () => this.#draw(), signal);
  }

  /** Null hides it. */
  show(question) {
    this.#question = question;
    this.element.hidden = !question;
    this.#draw();
  }

  #draw() {
    if (!this.#question) return;
    const [own] = this.#question.offered;
    this.element.dataset.cluster = own.cluster;
    fill(this.#about, ...groupHeading(this.#session, own), el("p.lw-check-note", {}, this.#note()));
  }

  #note() {
    const { check, offered } = this.#question;
    const rival = offered.find(({ cluster }) => cluster === check.instead);
    const why = Object.keys(check.marks).length ? ", for the marked words" : "";
    const instead = rival && `The model would choose “${titleOf(this.#session.groups.current(rival))}” instead${why}.`;
    if (check.labelled_by === "assistant") return `The assistant chose this group. ${instead ?? "The model does not disagree."}`;
    return instead;
  }
}
