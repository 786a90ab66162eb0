import { el } from "../dom.js";
import { counted, number, percent } from "../format.js";
import { intervalBar, range } from "./measure.js";

const MOST_CONFUSIONS = 10;

/** What the spot check says of each group, and which groups it found confused. */
export function spotCheckFindings({ overall, groups, confusions }) {
  const isMeasured = overall.low !== null;
  const end = Math.max(...groups.map(({ share, high }) => high ?? share));
  const headings = isMeasured ? ["Group", "Rows", "Corrected share", "", "Of its rows, right"] : ["Group", "Rows", "Share, unchecked"];
  const head = el("tr", {}, headings.map((words) => el("th", { scope: "col" }, words)));
  const lines = groups.map((group) => groupLine(group, isMeasured, end));
  const table = el("table.lw-findings", {}, el("thead", {}, head), el("tbody", {}, lines));
  return [overallFigure(overall), el("div.lw-by-group", {}, table, confusions.length > 0 && mistakes(confusions))];
}

function mistakes(confusions) {
  const unlisted = confusions.length - MOST_CONFUSIONS;
  return el(
    "section",
    {},
    el("h3", {}, "Mistakes in the sample"),
    el("ul.lw-confusions", {}, confusions.slice(0, MOST_CONFUSIONS).map(confusionLine)),
    unlisted > 0 && el("p.lw-nothing", {}, `And ${counted(unlisted, "other pair")} of groups.`),
  );
}

function overallFigure({ estimate, low, high }) {
  const basis = low === null ? "by the model's own estimate, which can be far off" : `between ${percent(low)} and ${percent(high)}`;
  const figure = el("div", {}, el("strong", {}, `${percent(estimate)} right`), el("span", {}, ` ${basis}`));
  return el("div.lw-measure.lw-overall", {}, figure, low !== null && intervalBar({ estimate, low, high }));
}

function groupLine({ cluster, name, rows, share, low, high, right }, isMeasured, end) {
  const withRange = (estimate, interval, digits) => [el("b", {}, percent(estimate, digits)), " ", el("small", {}, range(interval, digits))];
  const own = right ? withRange(right.estimate, right) : el("small", {}, "too few verdicts");
  const cells = isMeasured ? [withRange(share, { low, high }, 1), intervalBar({ estimate: share, low, high }, end), own] : [percent(share, 1)];
  return el("tr", { "data-cluster": cluster }, el("th", { scope: "row", title: name }, name), [number(rows), ...cells].map((cell) => el("td", {}, cell)));
}

function confusionLine({ label, verdict, rows }) {
  return el("li", {}, `${counted(rows, "row")} in `, el("b", {}, label), rows === 1 ? " belongs in " : " belong in ", el("b", {}, verdict));
}
