import { tidy } from "../data/groups.js";
import { el } from "../dom.js";
import { openForm } from "./form_dialog.js";

const ADVICE = "A language model wrote these. Change what you like, and untick what you do not want.";

/** Lets the user accept, change or leave out each of the assistant's proposals. */
export function reviewProposals(parent, session, { task, listed, closed }, onAccepted) {
  const isCodebook = task.errand === "propose";
  const lines = task.proposals.map((each) => line(each, isCodebook ? null : `${session.groups.nameFor({ cluster: each.cluster })}, such as: ${task.typical[each.cluster]}`));
  const only = el("input", { type: "checkbox" });
  only.checked = closed;
  const accept = () => {
    const chosen = lines.filter(({ box }) => box.checked).map(({ read }) => read());
    if (isCodebook && chosen.length) {
      const entries = [...listed.map((name) => ({ name })), ...chosen.map(({ name, description }) => ({ name, description }))];
      session.act("list-groups", { entries, closed: only.checked });
    }
    if (!isCodebook) for (const each of chosen) session.act("edit-group", each);
    onceStored(session, onAccepted);
  };
  const fields = [
    el("p.lw-note-line", {}, ADVICE),
    el("div.lw-list.lw-families", {}, lines.map(({ element }) => element)),
    isCodebook && el("label.lw-actions.lw-assistant-only", {}, only, "Use only the codebook's groups"),
  ];
  const heading = isCodebook ? "Proposed groups" : "Proposed names and descriptions";
  openForm(parent, { heading, confirm: isCodebook ? "Add to the codebook" : "Use these", wide: true }, fields, accept);
}

/** If the server refuses the action, the proposals stay for another try. */
function onceStored(session, then) {
  const waiting = new AbortController();
  const look = () => {
    if (session.actions.waiting.length) return;
    waiting.abort();
    if (!session.refusal) then();
  };
  session.on(["change"], look, waiting.signal);
  look();
}

function line({ cluster, ...proposed }, context) {
  const box = el("input", { type: "checkbox", checked: "", "aria-label": `Use ${proposed.name}` });
  const name = el("input", { value: proposed.name, "aria-label": "Name", maxlength: 200, required: "" });
  const description = el("textarea", { "aria-label": "Description", rows: 2, maxlength: 2000 }, proposed.description);
  box.addEventListener("change", () => (name.disabled = description.disabled = !box.checked));
  return {
    box,
    read: () => ({ cluster, name: tidy(name.value), description: description.value }),
    element: el("div.lw-assistant-proposal", {}, box, name, description, context && el("small", { title: context }, context)),
  };
}
