import { button, el } from "../dom.js";

/** A dialog that says what an action would do, and calls `onConfirm()` if the user goes on. */
export function askToConfirm(parent, { heading, consequences, decline, confirm }, onConfirm) {
  const goOn = () => {
    dialog.close();
    onConfirm();
  };
  const stay = button(".lw-button", () => dialog.close(), decline);
  const dialog = el(
    "dialog.lw-dialog.lw-card",
    { role: "dialog", "aria-label": heading, onclose: () => dialog.remove() },
    el("h2", {}, heading),
    consequences.map((text) => el("p", {}, text)),
    el("div.lw-actions", {}, stay, button(".lw-button.lw-primary", goOn, confirm)),
  );
  parent.append(dialog);
  dialog.showModal();
}
