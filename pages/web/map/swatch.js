import { el } from "../dom.js";

export function swatch({ colour, glyph }) {
  const node = el("span.lw-swatch", { "aria-hidden": true }, glyph);
  node.style.color = colour;
  return node;
}
