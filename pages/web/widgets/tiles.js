import { el, fill } from "../dom.js";
import { picture } from "../panel/item.js";

const LONGEST_GIST = 240;
const MOST_CELLS = 6;
const EXTREME = 2; // standard deviations
const RETRY_MS = 1000;

/** Rows in brief: each one's picture, or else the start of its text, or else some cells. */
export function gists(session, rows, tellingColumns = []) {
  const nodes = rows.map((row) => el("span.lw-gist", { "data-row": row }));
  const draw = () => nodes.forEach((node, at) => drawGist(node, session.items.get(rows[at]), tellingColumns));
  const retry = () => setTimeout(() => nodes[0].isConnected && load(), RETRY_MS);
  const load = () => session.items.load(rows).then(draw, retry);
  if (rows.every((row) => session.items.get(row))) draw();
  else load();
  return nodes;
}

/** Rows side by side. With a `selection`, each can be ticked. */
export function tiles(session, rows, selection, tellingColumns) {
  const tile = (gist, at) => el("label.lw-tile", {}, selection && tickBox(selection, rows[at]), gist);
  return el("div.lw-tiles", {}, gists(session, rows, tellingColumns).map(tile));
}

export function tickBox(selection, row) {
  const onchange = ({ target }) => selection.tick(row, target.checked);
  const box = el("input", { type: "checkbox", "aria-label": `Tick row ${row}`, "data-tick": row, onchange });
  box.checked = selection.rows.has(row);
  return box;
}

export function showTicks(root, selection) {
  for (const box of root.querySelectorAll("[data-tick]")) {
    box.checked = selection.rows.has(Number(box.dataset.tick));
  }
}

function drawGist(node, item, tellingColumns) {
  if (!item) return;
  const passages = item.fields.filter(({ role }) => role === "text");
  const id = item.fields.findLast(({ role }) => role === "id");
  const telling = tellingColumns.flatMap((name) => item.fields.filter((field) => field.name === name));
  const learned = item.fields.filter(({ role }) => !["id", "ignored"].includes(role));
  const extreme = learned.filter(({ z }) => Math.abs(z) > EXTREME);
  const cells = [...new Set([id, ...telling, ...extreme, ...learned])].filter(Boolean).slice(0, MOST_CELLS);
  const text = passages.length
    ? passages.map(({ text }) => text).join(" · ")
    : cells.map(({ name, text }) => `${name} ${text}`).join(" · ");
  node.title = `Row ${item.row}\n${text.slice(0, 2 * LONGEST_GIST)}`.trim();
  const words = passages.length
    ? text.slice(0, LONGEST_GIST)
    : cells.flatMap(({ name, text }) => [el("small", {}, name), ` ${text || "–"} `]);
  fill(node, picture(item) || words);
}
