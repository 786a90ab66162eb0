import { el } from "../dom.js";

/** A line under the scores, shown when the version on screen has learned from the true labels. */
export function scoreCaveat(session, signal) {
  const element = el("p.lw-caveat", { role: "note" });
  const draw = () => {
    const caveat = session.layout?.version?.caveat ?? "";
    element.hidden = !caveat;
    if (element.textContent !== caveat) element.textContent = caveat;
  };
  session.on(["change"], draw, signal);
  draw();
  return element;
}

/** The same in a few words, for one version in a list. */
export function caveatMark() {
  const title = "It descends from a run that learned from the true labels, so its scores may be too high";
  return el("small.lw-caveat-mark", { title }, "Learned from the true labels");
}
