import { el } from "../dom.js";
import { percent } from "../format.js";

/** One column's values in a cluster, in colour, beside those of all other rows, in grey. */
export function traitPlot({ summary, detail, bins, inside, outside, ordered }) {
  const tallest = ordered ? Math.max(...inside, ...outside) : 1;
  const bar = (side, share) => {
    const node = el(`i.lw-${side}`);
    node.style.setProperty("--share", `${(100 * share) / tallest}%`);
    return node;
  };
  const bin = (name, at) =>
    el(
      "div",
      { title: `${name}: ${percent(inside[at])} here, ${percent(outside[at])} elsewhere` },
      bar("outside", outside[at]),
      bar("inside", inside[at]),
      !ordered && el("small", {}, name),
    );
  return el(
    "figure.lw-trait",
    {},
    el("b", { title: summary }, summary),
    el(ordered ? "div.lw-histogram" : "div.lw-shares", { "aria-hidden": true }, bins.map(bin)),
    el("figcaption", {}, el("small", {}, detail)),
  );
}
