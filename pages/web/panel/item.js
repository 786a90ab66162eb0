import { nameOf } from "../data/layout.js";
import { el } from "../dom.js";
import { swatch } from "../map/legend.js";
import { clusterMarker } from "../map/palette.js";

export function picture({ row, picture: src }) {
  return src && el("img.lw-picture", { src, alt: `Row ${row}`, decoding: "sync" });
}

export function clusterOf(row, version, theme) {
  return version ? clusterLabel(version.labels[row], version, theme) : null;
}

export function clusterLabel(id, version, theme) {
  const name = nameOf(id, version);
  return el("span.lw-cluster", { title: name, "data-group": id }, swatch(clusterMarker(id, version, theme)), el("span", {}, name));
}

/** Suggested names come after their version, and a redraw would lose the user's place. */
export function renewClusterLabels(root, version) {
  for (const label of root.querySelectorAll(".lw-cluster")) {
    label.title = label.lastChild.textContent = nameOf(Number(label.dataset.group), version);
  }
}
