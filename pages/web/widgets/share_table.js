import { button, el } from "../dom.js";
import { number, percent } from "../format.js";
import { clusterLabel } from "../panel/item.js";

const HEADINGS = ["Group", "New rows", "Share before", "Share of batch", "Change"];

/** Where a batch's rows went. The groups whose share has clearly changed come first. */
export function shareTable(changes, { layout, theme }, onChoose) {
  const gap = (each) => each.share_in_batch - each.share_before;
  const order = (one, other) => Math.abs(other.trend) - Math.abs(one.trend) || (one.trend ? gap(other) - gap(one) : other.batch - one.batch);
  const line = (change) => {
    const { cluster, before, batch, trend, proposed } = change;
    const outcome = before ? ["▼ shrank", "", "▲ grew"][trend + 1] : "new";
    const words = proposed ? "proposed" : outcome;
    const cells = [
      button("", () => onChoose(cluster), clusterLabel(cluster, layout.version, theme)),
      number(batch),
      percent(change.share_before, 1),
      percent(change.share_in_batch, 1),
      el(trend < 0 ? "span.lw-down" : "span.lw-up", {}, words),
    ];
    return el("tr", {}, cells.map((cell) => el("td", {}, cell)));
  };
  const head = el("tr", {}, HEADINGS.map((text) => el("th", { scope: "col" }, text)));
  return el("table.lw-share-table", {}, el("thead", {}, head), el("tbody", {}, changes.toSorted(order).map(line)));
}
