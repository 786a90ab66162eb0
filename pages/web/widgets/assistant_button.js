import { button, el, linkTo } from "../dom.js";
import { AssistantPanel } from "./assistant_panel.js";

/** Opens the assistant's panel in a dialog. It is hidden where the server offers none. */
export function assistantButton(session, signal) {
  const open = () => {
    const closed = new AbortController();
    const onclose = () => {
      closed.abort();
      dialog.remove();
    };
    const team = linkTo("team", session.project, "Its error rate, on Team");
    team.classList.remove("lw-primary");
    const dialog = el(
      "dialog.lw-dialog.lw-card.lw-wide-dialog",
      { role: "dialog", "aria-label": "Assistant", onclose },
      new AssistantPanel(session, AbortSignal.any([signal, closed.signal])).element,
      el("div.lw-actions", {}, team, button(".lw-button", () => dialog.close(), "Close")),
    );
    element.closest(".lw-screen").append(dialog);
    dialog.showModal();
  };
  const element = button(".lw-button", open, "Assistant…");
  element.hidden = true;
  session.api.get("assistant").then(({ isOffered }) => (element.hidden = !isOffered), console.warn);
  return element;
}
