import { button, el, linkTo } from "../dom.js";

const POOR = {
  precision: "The audit found mixed clusters",
  recall: "The audit found groups that are split up",
};

/**
 * The advice's heading and reason, and the way to the step that it advises. A screen that has the
 * spot check itself gives `onSpotCheck`.
 */
export function adviceContent(advice, project, onSpotCheck) {
  const [heading, screen, step, ask] = verdict(advice);
  const isHere = screen === "progress" && onSpotCheck;
  const onward = isHere ? button(".lw-button.lw-primary", onSpotCheck, step) : linkTo(screen, project, step, ask);
  return [el("div", {}, el("h2", {}, heading), el("p", {}, advice.reason)), onward];
}

function verdict({ step, poor_measure: poor, recent_answers: recent, named, reached }) {
  if (poor) return [POOR[poor], "groups", "Look at the groups"];
  if (step === "spot-check") return ["Find out how right it is", "progress", "Spot-check"];
  if (step === "check") return ["Check the likeliest errors", "review", "Check rows", "checks"];
  if (step === "stop" && named) return [reached ? "Your target is reached" : "More answers are unlikely to help", "export", "Export"];
  if (step === "stop") return ["More answers are unlikely to help", "groups", "Name the groups"];
  return [recent === null ? "Keep answering" : "More answers may still help", "review", "Answer more questions"];
}
