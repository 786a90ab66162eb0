import { button, el, fill } from "../dom.js";

/** The one thing that the user must know about the project, if there is any. */
export function banner(session, signal) {
  const element = el("p.lw-banner", { role: "alert" });
  const dismiss = button(".lw-button", () => session.act("dismiss"), "Understood");
  const draw = () => {
    const [tone, text, canDismiss] = message(session) ?? ["", ""];
    element.hidden = !text;
    element.dataset.tone = tone;
    if (element.firstChild?.data !== text) fill(element, text, canDismiss && dismiss);
  };
  session.on(["change"], draw, signal);
  draw();
  return element;
}

function message({ state, trouble }) {
  if (trouble) return ["bad", `${trouble} This page keeps trying, and sends what waits.`];
  if (!state) return null;
  if (state.notices.length) return ["warn", state.notices.join(" "), true];
  if (state.job.state === "failed") {
    return ["bad", `${state.job.message.replace(/\.?$/, ".")} Press Refine now to try again.`];
  }
  if (!state.usesAnswers) {
    const advice = "They are saved, and count once you choose another method in Settings.";
    return ["warn", `The method ${state.method} does not use answers. ${advice}`];
  }
  return state.job.state === "idle" && state.job.message ? ["warn", state.job.message] : null;
}
