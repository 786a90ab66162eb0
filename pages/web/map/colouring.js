import { nameOf } from "../data/layout.js";
import { treeOf } from "../data/tree.js";
import { percent } from "../format.js";
import { CONFIDENCE_COLOURS, SCALE_COLOURS, clusterMarker, markerNumber, markerOf, spareMarker } from "./palette.js";

const MOST_VALUES = 80; // there are no more markers

/**
 * How to colour the points: as `groups`, or on a `scale` from 0 to 1. `by` is "cluster",
 * "confidence", "truth" or a column. `named` are the groups to name on the map, and `tree` is
 * what the legend lists.
 */
export function colouringOf(layout, by, theme, outline, folded) {
  const { version, truth } = layout;
  const flat = (heading, groups) => ({ heading, groups, tree: groups.map((group) => ({ ...group, key: group.id, depth: 0, groups: [group] })) });
  if (by === "truth") {
    const groups = groupsOf(layout, truth.codes, (id) => truth.names[id] ?? "No label", theme);
    return { ...flat("Label", groups), named: groups };
  }
  const clusters = groupsOf(layout, version?.labels, version ? (id) => nameOf(id, version) : () => "All rows", theme);
  for (const each of clusters) {
    each.isSuggested = Boolean(version) && each.id >= 0 && !(each.id in version.names);
    Object.assign(each, clusterMarker(each.id, version, theme));
  }
  const { tree, named } = foldedTree(layout, treeOf(clusters, outline), folded, theme);
  if (by === "cluster") return { heading: "Group", groups: named, named, tree };
  if (by === "confidence") return { heading: "Confidence", scale: doubt(version, theme), named };
  if (by.codes) return { ...flat(by.name, commonest(layout, by, theme)), named };
  const shares = by.values.map((value) => Math.min(1, Math.max(0, value / (by.span || 1))));
  return { heading: by.name, scale: { shares, ends: by.ends, colours: SCALE_COLOURS }, named };
}

/** A folded parent is drawn as one group, with a marker that no group on show has. */
function foldedTree(layout, tree, folded, theme) {
  const leaves = (nodes) => nodes.flatMap((node) => (node.children && !folded.has(node.key) ? leaves(node.children) : [node]));
  const named = leaves(tree);
  const used = named.filter(({ children }) => !children).map(({ id }) => markerNumber(id, layout.version));
  for (const parent of named.filter(({ children }) => children).sort((a, b) => a.name.localeCompare(b.name))) {
    used.push(spareMarker(used));
    const rows = parent.groups.flatMap((group) => group.rows);
    Object.assign(parent, { rows, centre: centreOf(layout, rows), ...markerOf(used.at(-1), theme) });
  }
  return { tree, named };
}

function doubt({ confidence }, theme) {
  const floor = Math.floor(10 * confidence.reduce((a, b) => Math.min(a, b), 0.9)) / 10;
  return {
    shares: confidence.map((value) => (value - floor) / (1 - floor)),
    ends: [`${percent(floor)}, doubtful`, "100%, sure"],
    colours: CONFIDENCE_COLOURS[theme],
    lowOnTop: true,
  };
}

function commonest(layout, { codes, names }, theme) {
  const counts = new Int32Array(names.length);
  for (const code of codes) if (code >= 0) counts[code]++;
  const kept = [...names.keys()].sort((a, b) => counts[b] - counts[a]).slice(0, MOST_VALUES);
  const places = new Map(kept.map((code, place) => [code, place]));
  const rest = names.length > MOST_VALUES ? "Others" : "Empty";
  const ids = codes.map((code) => places.get(code) ?? -1);
  return groupsOf(layout, ids, (id) => names[kept[id]] ?? rest, theme);
}

function groupsOf(layout, ids, nameOf, theme) {
  const members = []; // by id + 1
  for (let row = 0; row < layout.x.length; row++) (members[ids ? ids[row] + 1 : 0] ??= []).push(row);
  return members.flatMap((rows, place) => {
    const id = place - 1;
    return { id, rows, size: rows.length, name: nameOf(id), centre: centreOf(layout, rows), ...markerOf(id, theme) };
  });
}

/** The place of the row nearest the median, which in a group of two islands lies between them. */
function centreOf({ x, y }, rows) {
  const stride = Math.ceil(rows.length / 1000);
  const sample = rows.filter((_, at) => at % stride === 0);
  const median = (values) => Float32Array.from(sample, (row) => values[row]).sort()[sample.length >> 1];
  const [across, down] = [median(x), median(y)];
  const distance = (row) => Math.hypot(x[row] - across, y[row] - down);
  const nearest = sample.reduce((best, row) => (distance(row) < distance(best) ? row : best));
  return [x[nearest], y[nearest]];
}
