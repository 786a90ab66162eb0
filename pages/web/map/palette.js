// Chosen to stay apart under simulated protanopia, deuteranopia and tritanopia. A test checks it.
const COLOURS = {
  light: "#0573e4 #f8b70d #870704 #2bb881 #9644a2 #89cfe5 #f16b00 #c582d1 #193781 #546e4c",
  dark: "#1f8dbd #ffc927 #ce3614 #61ffb8 #964d78 #8acccb #ff7f12 #cd93ff #5657ce #9c8d7d",
};

// No more than about ten colours can be told apart, so each further ten gets another shape.
const SHAPES = [
  ["circle", "●"],
  ["triangle-up", "▲"],
  ["square", "■"],
  ["cross", "✚"],
  ["diamond", "◆"],
  ["triangle-down", "▼"],
  ["x", "✖"],
  ["star", "★"],
];

/** From doubtful to sure. */
export const CONFIDENCE_COLOURS = {
  light: ["#9c1c00", "#f59f00", "#8fb8de"],
  dark: ["#ffe066", "#e8590c", "#3d6591"],
};

/** From low to high: viridis, without the ends that vanish on white or black. */
export const SCALE_COLOURS = ["#46327e", "#2e6e8e", "#1fa187", "#73d056", "#e8d91b"];

export const PAPER = { light: "#ffffff", dark: "#11141b" };

export const GREYED = { light: "#e1e4ea", dark: "#2a303c" };

/** The last digit of the `number` is the colour, and each further ten has another shape. */
export function markerOf(number, theme) {
  if (number < 0) return { colour: "#8b93a1", symbol: "circle", glyph: "●" };
  const colours = COLOURS[theme].split(" ");
  const [symbol, glyph] = SHAPES[Math.floor(number / colours.length) % SHAPES.length];
  return { colour: colours[number % colours.length], symbol, glyph };
}

/**
 * The server chooses it with the map. A group that the `version` lacks gets a spare one meanwhile.
 * A group of images also has a `picture`, until it has a name.
 */
export function clusterMarker(id, version, theme) {
  const picture = version?.names[id] ? undefined : version?.pictures?.[id];
  return { ...markerOf(markerNumber(id, version), theme), picture };
}

export function markerNumber(id, version) {
  if (id < 0 || !version) return id;
  version.markers[id] ??= spareMarker(Object.values(version.markers));
  return version.markers[id];
}

/** The lowest number that is not `used`, of the colour that is used least. */
export function spareMarker(used) {
  const users = COLOURS.light.split(" ").map(() => 0);
  for (const number of used) if (number >= 0) users[number % users.length]++;
  let number = users.indexOf(Math.min(...users));
  while (used.includes(number)) number += users.length;
  return number;
}
