import { GREYED, markerOf } from "./palette.js";
import { channelsOf } from "./raster.js";

const FEW = 300; // so few rows need larger markers to be seen
const SHADES = 32;

/**
 * The rows of each marker, the lowest layer first. With a set of `lit` rows, the others are
 * greyed out. With a mask, only the `drawn` show.
 */
export function tracesOf(layout, { groups, named, scale }, lit, drawn, theme) {
  const size = Math.min(11, Math.max(3, 36 / layout.x.length ** 0.23));
  const litSize = lit?.size < FEW ? Math.max(size, 8) : size;
  const greyed = [];
  const shown = (rows) =>
    rows.filter((row) => {
      if (drawn && !drawn[row]) return false;
      if (lit && !lit.has(row)) greyed.push(row);
      return !lit || lit.has(row);
    });
  const parts = (groups ?? named).map((group) => ({ ...group, rows: shown(group.rows) }));
  const coloured = scale ? shaded(parts.flatMap(({ rows }) => rows), scale, theme) : parts;
  return [
    { rows: greyed, colour: GREYED[theme], symbol: "circle", size },
    ...coloured.map(({ rows, colour, symbol = "circle" }) => ({ rows, colour, symbol, size: litSize })),
  ];
}

function shaded(rows, { shares, colours, lowOnTop }, theme) {
  const shadeOf = (row) => Math.round(Math.min(1, Math.max(0, shares[row])) * SHADES);
  const byShade = Map.groupBy(rows, shadeOf);
  const layers = Array.from({ length: SHADES + 1 }, (_, shade) => ({
    rows: byShade.get(shade) ?? [],
    colour: colourAt(shade / SHADES, colours),
  }));
  const gaps = { rows: byShade.get(NaN) ?? [], colour: markerOf(-1, theme).colour };
  return [gaps, ...(lowOnTop ? layers.reverse() : layers)];
}

function colourAt(share, colours) {
  const place = share * (colours.length - 1);
  const [from, to] = [Math.floor(place), Math.ceil(place)].map((stop) => channelsOf(colours[stop]));
  const mixed = from.map((value, channel) => Math.round(value + (to[channel] - value) * (place % 1)));
  return `#${mixed.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}
