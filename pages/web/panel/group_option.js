import { titleOf } from "../data/groups.js";
import { button, el, keycap } from "../dom.js";
import { counted } from "../format.js";
import { swatch } from "../map/legend.js";
import { clusterMarker } from "../map/palette.js";
import { gists } from "../widgets/tiles.js";
import { tableLines } from "./member_table.js";

/**
 * A group to choose for the `asked` rows, with its typical members, in a table if there are
 * `columns`. An unnamed one has a button for `onName()`.
 */
export function groupOption(session, group, { asked, columns, key, onChoose, onName }) {
  const { cluster, name, suggested, description, size, members } = group;
  const title = titleOf(group);
  const extent = size ? counted(size, "row") : members.length ? "new" : "no rows yet";
  const heading = el(
    "span.lw-option-heading",
    {},
    cluster !== null && swatch(clusterMarker(cluster, session.layout?.version, session.theme)),
    el(name ? "b" : "i", { title }, title),
    el("small", {}, !name && suggested && `Cluster ${cluster} · `, extent),
  );
  const rows = session.groups.membersToShow(group, asked);
  const only = asked.length === 1 && session.items.get(asked[0]);
  const shown = columns.length ? tableLines(session, rows, columns, only) : gists(session, rows);
  const meaning = description && el("span.lw-description", { title: description }, description);
  const content = el("span.lw-option-content", {}, heading, meaning, el("span.lw-members", {}, shown));
  const naming = { type: "button", "aria-label": `Name ${title}`, onclick: onName, ...(key && { title: "Or add Shift to the group's key" }) };
  return el(
    "div.lw-option",
    { "data-cluster": cluster ?? "" },
    button(".lw-choose", onChoose, key && keycap(key), content),
    !name && el("button.lw-text-button", naming, "Name it"),
  );
}

export function newGroupOption(name, onChoose) {
  const heading = el("span.lw-option-heading", {}, "New group:", el("b", {}, name));
  return el("div.lw-option.lw-new", {}, button(".lw-choose", onChoose, heading, keycap("Shift+Enter")));
}
