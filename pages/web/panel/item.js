import { nameOf } from "../data/layout.js";
import { el } from "../dom.js";
import { swatch } from "../map/legend.js";
import { markerOf } from "../map/palette.js";

export function picture({ row, picture: src }) {
  return src && el("img.lw-picture", { src, alt: `Row ${row}`, decoding: "sync" });
}

export function clusterOf(row, version, theme) {
  return version ? clusterLabel(version.labels[row], version, theme) : null;
}

export function clusterLabel(id, version, theme) {
  const name = nameOf(id, version);
  return el("span.lw-cluster", { title: name }, swatch(markerOf(id, theme)), el("span", {}, name));
}
