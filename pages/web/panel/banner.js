import { button, el, fill } from "../dom.js";
import { counted } from "../format.js";

/** The one thing that the user must know about the project, if there is any. */
export function banner(session, signal) {
  const element = el("p.lw-banner", { role: "alert" });
  const discard = () => {
    session.actions.discardHeld();
    draw();
  };
  const buttons = {
    dismiss: button(".lw-button", () => session.act("dismiss"), "Understood"),
    discard: button(".lw-button", discard, "Discard them"),
  };
  const draw = () => {
    const [tone, text, offer] = message(session) ?? ["", ""];
    element.hidden = !text;
    element.dataset.tone = tone;
    if (element.firstChild?.data !== text) fill(element, text, buttons[offer]);
  };
  session.on(["change"], draw, signal);
  draw();
  return element;
}

function message({ state, trouble, mayRecover, actions: { held, waiting } }) {
  if (trouble && mayRecover) return ["bad", `${trouble} This page keeps trying, and sends what waits.`];
  if (trouble && waiting.length) return ["bad", `${trouble} This tab keeps ${counted(waiting.length, "unsaved action")} for it.`];
  if (trouble) return ["bad", trouble];
  if (!state) return null;
  if (held.length) {
    const [{ by }] = held;
    return ["warn", `${by} left ${counted(held.length, "unsaved action")} in this tab, to be saved once ${by} signs in here again.`, "discard"];
  }
  if (state.notices.length) return ["warn", state.notices.join(" "), "dismiss"];
  if (state.job.state === "failed") {
    return ["bad", `${state.job.message.replace(/\.?$/, ".")} Press Refine now to try again.`];
  }
  if (!state.usesAnswers) {
    const advice = "They are saved, and count once you choose another method in Settings.";
    return ["warn", `The method ${state.method} does not use answers. ${advice}`];
  }
  return state.job.state === "idle" && state.job.message ? ["warn", state.job.message] : null;
}
