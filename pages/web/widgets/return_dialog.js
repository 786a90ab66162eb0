import { counted } from "../format.js";
import { askToConfirm } from "./confirmation.js";

/** Says what a return to a version on other data would do, and calls `onReturn()` if they go on. */
export function askBeforeReturn(parent, version, change, onReturn) {
  const heading = `Return to version ${version}, and to its data?`;
  const words = { heading, consequences: consequences(change), decline: "Stay here", confirm: "Return with its data" };
  askToConfirm(parent, words, onReturn);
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
