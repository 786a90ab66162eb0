import { button, el } from "../dom.js";
import { guardEntries } from "./discarding.js";

/** A dialog with fields, which Enter submits. `onSubmit()` runs once it has closed. */
export function openForm(parent, { heading, confirm, wide = false }, fields, onSubmit) {
  const onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    onSubmit();
  };
  const actions = [button(".lw-button", () => dialog.close(), "Cancel"), el("button.lw-button.lw-primary", {}, confirm)];
  const dialog = el(
    `dialog.lw-dialog.lw-card${wide ? ".lw-wide-dialog" : ""}`,
    { role: "dialog", "aria-label": heading, onclose: () => dialog.remove() },
    el("form.lw-form", { onsubmit }, el("h2", {}, heading), fields, el("div.lw-actions", {}, actions)),
  );
  guardEntries(dialog);
  parent.append(dialog);
  dialog.showModal();
  return dialog;
}
