import { button, el } from "../dom.js";
import { counted } from "../format.js";

/** Says what a return to a version on other data would do, and calls `onReturn()` if they go on. */
export function askBeforeReturn(parent, version, change, onReturn) {
  const heading = `Return to version ${version}, and to its data?`;
  const goOn = () => {
    dialog.close();
    onReturn();
  };
  const stay = button(".lw-button", () => dialog.close(), "Stay here");
  const dialog = el(
    "dialog.lw-dialog.lw-card",
    { role: "dialog", "aria-label": heading, onclose: () => dialog.remove() },
    el("h2", {}, heading),
    consequences(change).map((text) => el("p", {}, text)),
    el("div.lw-actions", {}, stay, button(".lw-button.lw-primary", goOn, "Return with its data")),
  );
  parent.append(dialog);
  dialog.showModal();
}

function consequences({ dropped, regained, revised, is_kept: isKept }) {
  const wayBack = isKept
    ? "Undo reverses this, and so does a return to the present version."
    : "Undo reverses this, but only until you next add rows or change roles, because no version has the present data yet.";
  return [
    dropped > 0 && `This takes out the ${counted(dropped, "row")} added since, with the answers about them.`,
    regained > 0 && `This brings back ${counted(regained, "row")} that the project no longer has.`,
    revised && "The columns get back the roles, labels and encoders that they had then.",
    "Answers and fixes given after that version are withdrawn.",
    wayBack,
  ].filter(Boolean);
}
