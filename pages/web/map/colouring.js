import { percent } from "../format.js";
import { CONFIDENCE_COLOURS, SCALE_COLOURS, markerOf } from "./palette.js";

const MOST_VALUES = 80; // there are no more markers

/**
 * How to colour the points: as `groups`, or on a `scale` from 0 to 1. `by` is "cluster",
 * "confidence", "truth" or a column. `named` are the groups to name on the map.
 */
export function colouringOf(layout, by, theme) {
  const { version, truth } = layout;
  if (by === "truth") {
    const groups = groupsOf(layout, truth.codes, (id) => truth.names[id] ?? "No label", theme);
    return { heading: "Label", groups, named: groups };
  }
  const clusterName = (id) => (id < 0 ? "Set aside" : (version.names[id] ?? String(id)));
  const named = groupsOf(layout, version?.labels, version ? clusterName : () => "All rows", theme);
  if (by === "cluster") return { heading: "Cluster", groups: named, named };
  if (by === "confidence") return { heading: "Confidence", scale: doubt(version, theme), named };
  if (by.codes) return { heading: by.name, groups: commonest(layout, by, theme), named };
  const shares = by.values.map((value) => Math.min(1, Math.max(0, value / (by.span || 1))));
  return { heading: by.name, scale: { shares, ends: by.ends, colours: SCALE_COLOURS }, named };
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
    return { id, rows, name: nameOf(id), centre: centreOf(layout, rows), ...markerOf(id, theme) };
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
