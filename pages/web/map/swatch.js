import { el } from "../dom.js";

/** A group's marker, and beside it the picture of one that has no name. */
export function swatch({ colour, glyph, picture }) {
  const thumbnail = picture && el("img.lw-thumbnail", { src: picture, alt: "" });
  const node = el("span.lw-swatch", { "aria-hidden": true }, glyph, thumbnail);
  node.style.color = colour;
  return node;
}
