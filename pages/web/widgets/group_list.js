import { tidy } from "../data/groups.js";
import { button, el } from "../dom.js";
import { counted } from "../format.js";
import { guardEntries } from "./discarding.js";

const EXPLANATION =
  "If you know which groups to expect, paste their names, one on each line. Typing then finds " +
  "them, and a name becomes a group with the first row that you put in it. Taking a name off " +
  "this list changes no group.";

/** A button that opens the user's list of group names, and the dialog in which they edit it. */
export function groupList(session, signal) {
  const names = () => field.value.split(/[\r\n]+/).map(tidy).filter(Boolean);
  const count = () => (total.textContent = counted(new Set(names().map((name) => name.toLowerCase())).size, "name"));
  const field = el("textarea", { "aria-label": "Group names, one on each line", rows: 12, oninput: count });
  const total = el("p");
  const save = () => {
    session.act("list-groups", { names: names() });
    dialog.close();
  };
  const cancel = button(".lw-button", () => dialog.close(), "Cancel");
  const dialog = el(
    "dialog.lw-dialog.lw-card",
    { role: "dialog", "aria-label": "Your list of groups" },
    el("h2", {}, "Your list of groups"),
    el("p.lw-note-line", {}, EXPLANATION),
    field,
    el("div.lw-actions", {}, total, cancel, button(".lw-button.lw-primary", save, "Save the list")),
  );
  guardEntries(dialog);
  const open = () => {
    const waiting = session.actions.waiting.findLast(({ type }) => type === "list-groups");
    // A list that the server refused is still in the field, to be corrected.
    if (!(session.refusal && field.value)) field.value = (waiting?.names ?? session.saved.listed).join("\n");
    count();
    dialog.showModal();
  };
  const opener = button(".lw-text-button", open);
  const draw = () => {
    const { length } = session.saved.listed;
    const text = length ? `Your list: ${counted(length, "group")}` : "Paste a list of groups";
    if (opener.textContent !== text) opener.textContent = text;
    opener.disabled = !session.saved.digest;
  };
  session.on(["change"], draw, signal);
  draw();
  return [opener, dialog];
}
