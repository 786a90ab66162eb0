import { CONFIDENCE_COLOURS } from "./palette.js";

const FADED = 0.08;
// Without WebGL, Plotly draws SVG: slower, but the same picture.
const TYPE = document.createElement("canvas").getContext("webgl") ? "scattergl" : "scatter";

/** One trace a group, which Plotly draws much faster than one colour a point. */
export function groupTraces(layout, groups, focus) {
  return groups.map(({ id, rows, colour, symbol }) =>
    trace(layout, rows, {
      color: colour,
      symbol,
      opacity: focus === null || focus === id ? 0.85 : FADED,
    }),
  );
}

export function confidenceTraces(layout, theme) {
  const { confidence } = layout.version;
  const doubtfulOnTop = [...confidence.keys()].sort((a, b) => confidence[b] - confidence[a]);
  const colours = CONFIDENCE_COLOURS[theme];
  return [
    trace(layout, doubtfulOnTop, {
      color: doubtfulOnTop.map((row) => confidence[row]),
      colorscale: colours.map((colour, step) => [step / (colours.length - 1), colour]),
      cmin: confidenceFloor(confidence),
      cmax: 1,
      opacity: 0.9,
    }),
  ];
}

/** Where the colour scale starts: the lowest confidence, rounded down to a tenth. */
export function confidenceFloor(confidence) {
  return Math.floor(10 * confidence.reduce((a, b) => Math.min(a, b), 0.9)) / 10;
}

function trace({ x, y }, rows, marker) {
  const size = Math.min(11, Math.max(3, 36 / x.length ** 0.23));
  return {
    type: TYPE,
    mode: "markers",
    x: Float32Array.from(rows, (row) => x[row]),
    y: Float32Array.from(rows, (row) => y[row]),
    customdata: rows,
    marker: { size, ...marker },
    hoverinfo: "skip",
  };
}
