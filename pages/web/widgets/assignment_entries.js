import { nameOf } from "../data/layout.js";
import { statusOfAssignment } from "../data/links.js";
import { button, el } from "../dom.js";
import { counted } from "../format.js";
import { swatch } from "../map/legend.js";
import { clusterMarker } from "../map/palette.js";
import { chanceOfMistake, retraction, signature, STATUSES } from "./answer_entries.js";
import { gists } from "./tiles.js";

const MOST_SAMPLES = 6;

/**
 * Assignments with their rows and groups. One that has a `row` stands for that row alone.
 * `onLook(assignment)` shows a row in full, and `onChange(assignment)`, if given, asks for its group.
 */
export function assignmentEntries(session, assignments, onLook, onChange) {
  const shown = assignments.map(({ row, rows }) => (row === undefined ? rows.slice(0, MOST_SAMPLES) : [row]));
  const samples = [...gists(session, shown.flat())];
  return assignments.map((assignment, at) => {
    const { id, kind, size, row, mistaken } = assignment;
    const isOneRow = size === 1 || row !== undefined;
    const look = () => onLook(assignment);
    const confirm = () => session.act("confirm", { id, row });
    const rows = el("div.lw-samples", {}, samples.splice(0, shown[at].length));
    return el(
      "div.lw-entry.lw-answer-entry",
      { "data-answer": id, "data-key": `${id}-${row}`, onpointerenter: look, onfocusin: look },
      el("div.lw-both", {}, rows, el("b", {}, kind === "unsure" ? "?" : "→"), destination(session, assignment, isOneRow)),
      el("div.lw-facts", {}, mistaken === undefined ? status(session, assignment) : chanceOfMistake(mistaken), signature(assignment)),
      isOneRow && onChange && button(".lw-button", () => onChange(assignment), "Change"),
      mistaken !== undefined && button(".lw-button", confirm, "It is right"),
      // Retracting for the sake of one row would withdraw all the others too.
      (size === 1 || row === undefined) && retraction(session, id),
    );
  });
}

function destination({ groups, layout, theme }, assignment, isOneRow) {
  const { kind, size, source } = assignment;
  const how = source === "assistant" ? "model-labelled" : source === "person" && size > 1 && "each checked";
  const facts = [!isOneRow && counted(size, "row"), how].filter(Boolean).join(", ");
  const count = facts && el("small", {}, facts);
  if (kind === "unsure") return el("span.lw-destination", {}, size === 1 ? "Unsure of its group" : "Unsure", count);
  const name = groups.nameFor(assignment);
  return el("span.lw-destination", { title: name }, swatch(clusterMarker(assignment.cluster, layout.version, theme)), el("b", {}, name), count);
}

function status(session, assignment) {
  const [found, version] = [statusOfAssignment(assignment, session), session.layout.version];
  const [tone, words] = STATUSES[found] ?? ["", `Now in ${nameOf(version.labels[assignment.rows[0]], version)}`];
  return el("span", { "data-tone": tone, title: words }, words);
}
