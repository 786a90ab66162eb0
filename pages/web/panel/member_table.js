import { el, fill } from "../dom.js";
import { gapBetween, MARKED_GAP } from "./comparison.js";

const MOST_COLUMNS = 5;
const COMPARED_ROLES = ["number", "date", "category"];

/**
 * The few columns that best tell these groups apart, by their places among an item's fields.
 * `groups` has the items of each group's members. Texts and pictures need no table, and get none.
 */
export function tellingColumns(asked, groups) {
  if (!asked || asked.picture || asked.fields.some(({ role }) => role === "text")) return [];
  const members = groups.flatMap((items, group) => items.filter(Boolean).map(({ fields }) => ({ fields, group })));
  const pairs = members.flatMap((one, at) => members.slice(0, at).map((other) => [one, other]));
  const [within, across] = [true, false].map((same) => pairs.filter(([a, b]) => (a.group === b.group) === same));
  const meanGap = (some, column) =>
    some.reduce((sum, [a, b]) => sum + gapBetween(a.fields[column], b.fields[column]), 0) / (some.length || 1);
  return asked.fields
    .flatMap(({ role }, column) =>
      COMPARED_ROLES.includes(role) ? [{ column, worth: meanGap(across, column) - meanGap(within, column) }] : [],
    )
    .sort((one, other) => other.worth - one.worth)
    .slice(0, MOST_COLUMNS)
    .map(({ column }) => column);
}

/** The names of the columns and, if one row is asked about, its own cells. */
export function tableHead(asked, columns, isOneRow) {
  const line = (part) => el("span.lw-cells", {}, columns.map((column) => cell("span", asked.fields[column][part])));
  return columns.length ? [line("name"), isOneRow && el("b", {}, el("span.lw-side", {}, "A"), line("text"))] : [];
}

/** A line for each row, in which the cells that differ widely from the `asked` item's are marked. */
export function tableLines(session, rows, columns, asked) {
  const lines = rows.map(() => el("span.lw-cells.lw-gist"));
  const cells = ({ fields }) =>
    columns.map((column) => {
      const differs = asked && gapBetween(asked.fields[column], fields[column]) >= MARKED_GAP;
      return cell(differs ? "span.lw-far" : "span", fields[column].text);
    });
  const draw = () => lines.forEach((line, at) => fill(line, cells(session.items.get(rows[at]))));
  if (rows.every((row) => session.items.get(row))) draw();
  else session.items.load(rows).then(draw, console.warn);
  return lines;
}

const cell = (selector, text) => el(selector, { title: text }, text || "–");
