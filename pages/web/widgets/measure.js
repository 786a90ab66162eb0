import { el } from "../dom.js";
import { percent } from "../format.js";

export const range = ({ low, high }, digits = 0) => `${percent(low, digits)} to ${percent(high, digits)}`;

/** An estimate on a line from 0 to `end`, within its interval. Without one, the line is empty. */
export function intervalBar(interval, end = 1) {
  const bar = el("div.lw-interval", {}, interval && [el("i"), el("b")]);
  for (const name of interval ? ["estimate", "low", "high"] : []) {
    bar.style.setProperty(`--${name}`, `${(100 * interval[name]) / end}%`);
  }
  return bar;
}
