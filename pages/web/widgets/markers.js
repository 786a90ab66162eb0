import { Refusal } from "../data/api.js";
import { contentsOf } from "../data/contents.js";
import { nameOf } from "../data/layout.js";
import { button, el, fill } from "../dom.js";
import { number, percent } from "../format.js";

const FIRST_SHOWN = 8;
const MOST_KEPT = 100;
const RETRY_MS = 1000;
const replies = new Map();

/** The genes that mark a cluster, against all other cells or those of `other`. Empty without genes. */
export function markerTable(session, cluster, other = null) {
  const node = el("section.lw-markers");
  const { version } = session.layout;
  const query = other === null ? { id: cluster } : { id: cluster, other };
  const draw = (markers) => sides(markers, nameOf(cluster, version), other !== null && nameOf(other, version));
  const start = ({ genes }) => genes && fill(node, load(session, "markers", query, draw));
  contentsOf(session).then(start, console.warn);
  return node;
}

/** One or two cells' own values of the genes that tell their groups apart. Empty without genes. */
export function pairMarkers(session, rows) {
  const node = el("div.lw-pair-markers");
  const { version } = session.layout ?? {};
  const draw = (groups) => {
    const highest = Math.max(...groups.flatMap(({ genes }) => genes.flatMap(([, values]) => values)));
    const cell = (value) => withBar(el("td", {}, value.toFixed(1)), value / highest);
    const line = ([gene, values]) => el("tr", {}, el("th", { scope: "row", title: gene }, gene), values.map(cell));
    const body = ({ cluster, around, genes }) => {
      const whose = around === undefined ? nameOf(cluster, version) : `the cells around row ${around}`;
      const words = `${groups.length > 1 ? "Higher in" : "Markers of"} ${whose}`;
      const heading = el("th", { scope: "rowgroup", colspan: rows.length + 1, title: words }, words);
      return el("tbody", {}, el("tr", {}, heading), genes.map(line));
    };
    const columns = el("colgroup", {}, el("col"), rows.map(() => el("col")));
    return el("div.lw-table", {}, el("table", { "aria-label": "Markers" }, columns, groups.map(body)));
  };
  const start = ({ genes }) => genes && fill(node, load(session, "pair-markers", { rows: rows.join() }, draw));
  if (version && rows.length) contentsOf(session).then(start, console.warn);
  return node;
}

/** An element that `draw(reply)` fills, at once if this version has had that reply before. */
function load(session, route, query, draw) {
  const key = JSON.stringify([session.identity, session.layout.version.number, route, query]);
  const node = el("div", {}, el("small", {}, "Ranking the genes…"));
  const failed = (error) => {
    replies.delete(key);
    if (error instanceof Refusal) fill(node, el("small", {}, error.message));
    else setTimeout(() => node.isConnected && ask(), RETRY_MS);
  };
  const ask = () => {
    if (!replies.has(key)) replies.set(key, session.api.get(route, query));
    replies.get(key).then((reply) => fill(node, draw(reply)), failed);
    if (replies.size > MOST_KEPT) replies.delete(replies.keys().next().value);
  };
  ask();
  return node;
}

function sides({ raised, lowered, sampled }, name, otherName) {
  const method = `Ranked by Wilcoxon's rank-sum test${sampled ? `, on at most ${number(sampled)} cells a side` : ""}.`;
  const tables = [
    table(otherName ? `Higher in ${name}` : "Markers: higher than in other cells", raised),
    table(otherName ? `Higher in ${otherName}` : "Lower than in other cells", otherName ? lowered.map(fromOtherSide) : lowered),
  ];
  return [el("div.lw-marker-sides", {}, tables), el("small", {}, method)];
}

function fromOtherSide(marker) {
  const { score, log2_fold_change: change, share_inside: inside, share_outside: outside } = marker;
  return { ...marker, score: -score, log2_fold_change: change && -change, share_inside: outside, share_outside: inside };
}

function table(heading, markers) {
  const column = (words, title) => el("th", { scope: "col", title }, words);
  const share = (value) => (value === null ? el("td", {}, "–") : withBar(el("td", {}, percent(value)), value));
  const line = (marker) =>
    el(
      "tr",
      { title: `Adjusted p: ${marker.p_adjusted}` },
      el("th", { scope: "row" }, marker.gene),
      el("td", {}, marker.score.toFixed(1)),
      el("td", {}, marker.log2_fold_change?.toFixed(1) ?? "–"),
      share(marker.share_inside),
      share(marker.share_outside),
    );
  const body = el("tbody", {}, markers.slice(0, FIRST_SHOWN).map(line));
  const showAll = () => {
    fill(body, markers.map(line));
    more.remove();
  };
  const more = button(".lw-text-button", showAll, `Show ${markers.length}`);
  const head = el(
    "tr",
    {},
    column("Gene", ""),
    column("Score", "The test's z"),
    column("log₂ FC", "The fold change of the mean, as its logarithm to base 2"),
    column("Here", "The share of this group's cells that express it"),
    column("There", "The share of the other cells that express it"),
  );
  const whole = el("table", {}, el("caption", { title: heading }, heading), el("thead", {}, head), body);
  return el("div.lw-table", {}, whole, markers.length > FIRST_SHOWN && more);
}

function withBar(cell, share) {
  cell.style.setProperty("--bar", percent(Math.max(0, share || 0)));
  return cell;
}
