import { el } from "../dom.js";
import { number } from "../format.js";

export const MARKED_GAP = 1; // in standard deviations
const BAR_RANGE = 2.5;
const MOST_LINES = 60;

/** Two rows' cells side by side, with the large differences marked. `second` may be missing. */
export function comparison(first, second) {
  let lines = first.map((one, column) => {
    const other = second?.[column];
    return { one, other, gap: other ? gapBetween(one, other) : 0 };
  });
  // Columns keep their places from pair to pair, unless there are too many to read.
  const cut = lines.length > MOST_LINES;
  if (cut) lines = lines.sort((a, b) => b.gap - a.gap).slice(0, MOST_LINES);
  const marked = lines.filter(({ gap }) => gap >= MARKED_GAP).length;
  const line = ({ one, other, gap }) =>
    el(
      gap >= MARKED_GAP ? "tr.lw-differs" : "tr",
      {},
      el("th", { scope: "row", title: one.name }, one.name),
      cell(one),
      cell(other),
    );
  const compared = first.some(({ role }) => ["number", "date", "category"].includes(role));
  const summary = cut
    ? `The ${MOST_LINES} of ${number(first.length)} columns that differ most`
    : `${marked} of ${lines.length} columns differ widely`;
  return [
    el("div.lw-table", {}, el("table", {}, el("tbody", {}, lines.map(line)))),
    second && compared && el("p.lw-table-note", {}, summary),
  ];
}

export function gapBetween(one, other) {
  const spelled = ({ text }) => text.trim().toLowerCase();
  if (one.role === "category") return spelled(one) === spelled(other) ? 0 : MARKED_GAP;
  if (one.z === null || other.z === null) return 0;
  return Math.abs(one.z - other.z);
}

function cell(field) {
  const node = el("td", { title: field?.text ?? "" }, field?.text);
  if (field && field.z !== null) {
    const share = Math.min(1, Math.max(0.02, 0.5 + field.z / (2 * BAR_RANGE)));
    node.style.setProperty("--bar", `${100 * share}%`);
  }
  return node;
}
