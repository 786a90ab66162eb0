import { el, linkTo } from "../dom.js";

const POOR = {
  precision: "The audit found mixed clusters",
  recall: "The audit found groups that are split up",
};

/** The advice's heading and reason, and a link to the step that it advises. */
export function adviceContent(advice, project) {
  const [heading, screen, step] = verdict(advice);
  return [el("div", {}, el("h2", {}, heading), el("p", {}, advice.reason)), linkTo(screen, project, step)];
}

function verdict({ stop, poor_measure: poor, recent_answers: recent }) {
  if (poor) return [POOR[poor], "groups", "Look at the groups"];
  if (stop) return ["More answers are unlikely to help", "groups", "Name the groups"];
  return [recent === null ? "Keep answering" : "More answers may still help", "review", "Answer more questions"];
}
