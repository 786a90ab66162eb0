import { el } from "../dom.js";
import { Receipt } from "../panel/receipt.js";
import { undoButtons } from "../panel/undo_buttons.js";

/** What became of the last action, above Undo and Redo. */
export function footer(session, signal) {
  const receipt = new Receipt(session, signal);
  const hint = (text) => receipt.hint(text);
  const { nodes, keys } = undoButtons(session, signal, hint);
  return { keys, hint, element: el("div.lw-footer", {}, receipt.element, el("div.lw-minor", {}, nodes)) };
}
