import { el } from "../dom.js";
import { percent } from "../format.js";
import { intervalBar, range } from "./measure.js";

const MEASURES = {
  precision: {
    word: "Pure",
    meaning: "Of two rows in one cluster, how often they belong together",
    lacking: "no pair from one cluster yet",
  },
  recall: {
    word: "Whole",
    meaning: "Of two rows that belong together, how often they share a cluster",
    lacking: "too few verdicts yet",
  },
};

/** An audit's precision and recall, each with its interval. There are none without an audit. */
export function auditMeasures(quality) {
  return quality ? Object.keys(MEASURES).map((name) => measure(name, quality[name])) : [];
}

function measure(name, [estimate, low, high]) {
  const { word, meaning, lacking } = MEASURES[name];
  // The server gives an interval from 0 to 1 where no verdict supports a figure.
  const isKnown = low > 0 || high < 1;
  const bar = intervalBar(isKnown && { estimate, low, high });
  const [value, ends] = isKnown ? [percent(estimate), range({ low, high })] : ["–", lacking];
  const figure = el("div", {}, `${word} (${name}) `, el("strong", {}, value), el("span", {}, ` ${ends}`));
  return el("div.lw-measure", { "data-measure": name }, figure, bar, el("small", {}, meaning));
}
