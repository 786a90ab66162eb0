import { askToConfirm } from "./confirmation.js";

const WORDS = {
  heading: "Discard your changes?",
  consequences: ["What you have done in this dialog is not saved yet."],
  decline: "Keep working",
  confirm: "Discard",
};

/** Closes the dialog, after asking if it `hasWork`. */
export function leave(dialog, hasWork) {
  if (hasWork) askToConfirm(dialog, WORDS, () => dialog.close());
  else dialog.close();
}

/** Has Esc ask first, once anything has been typed or ticked in the dialog. */
export function guardEntries(dialog) {
  let isEdited = false;
  dialog.addEventListener("input", () => (isEdited = true));
  dialog.addEventListener("close", () => (isEdited = false));
  dialog.addEventListener("cancel", (event) => {
    event.preventDefault();
    leave(dialog, isEdited);
  });
}
