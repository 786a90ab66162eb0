const OPACITY = 0.85;
// Outlines in a box from -1 to 1.
const SHAPES = {
  circle: "M1 0A1 1 0 0 0 -1 0A1 1 0 0 0 1 0",
  "triangle-up": "M0 -1.2L1.2 .8H-1.2Z",
  square: "M-.9 -.9H.9V.9H-.9Z",
  cross: "M-.4 -1.2H.4V-.4H1.2V.4H.4V1.2H-.4V.4H-1.2V-.4H-.4Z",
  diamond: "M0 -1.3L1.3 0L0 1.3L-1.3 0Z",
  "triangle-down": "M0 1.2L1.2 -.8H-1.2Z",
  x: "M0 -.55L.6 -1.15L1.15 -.6L.55 0L1.15 .6L.6 1.15L0 .55L-.6 1.15L-1.15 .6L-.55 0L-1.15 -.6L-.6 -1.15Z",
  star: "M0 -1.4L.35 -.45H1.35L.55 .2L.85 1.15L0 .6L-.85 1.15L-.55 .2L-1.35 -.45H-.35Z",
};
const stamps = new Map();

/**
 * Stamps each trace's marker into `image` at its rows' places, in device pixels.
 *
 * This takes milliseconds for 100,000 points, where WebGL without a GPU takes most of a second.
 */
export function stampPoints(image, { x, y }, traces, project, paper) {
  const { data, width, height } = image;
  const [[left, top], [right, bottom]] = [project(0, 0), project(1, 1)];
  new Uint32Array(data.buffer).fill(new Uint32Array(Uint8Array.of(...channelsOf(paper), 255).buffer)[0]);
  for (const { rows, colour, symbol, size } of traces) {
    const [red, green, blue] = channelsOf(colour);
    const { reach, dots } = stampOf(symbol, size * devicePixelRatio);
    const offsets = Int32Array.from(dots, ([across, down]) => 4 * (down * width + across));
    const covers = Float32Array.from(dots, ([, , cover]) => cover);
    for (const row of rows) {
      const across = Math.floor(left + (right - left) * x[row]);
      const down = Math.floor(top + (bottom - top) * y[row]);
      if (across < reach || down < reach || across >= width - reach || down >= height - reach) continue;
      const centre = 4 * (down * width + across);
      for (let dot = 0; dot < offsets.length; dot++) {
        const at = centre + offsets[dot];
        data[at] += (red - data[at]) * covers[dot];
        data[at + 1] += (green - data[at + 1]) * covers[dot];
        data[at + 2] += (blue - data[at + 2]) * covers[dot];
      }
    }
  }
}

export const channelsOf = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

/** The pixels that a marker covers, from its centre, and how fully. */
function stampOf(symbol, size) {
  const key = `${symbol}/${size}`;
  if (stamps.has(key)) return stamps.get(key);
  const reach = Math.ceil(0.7 * size);
  const side = 2 * reach + 1;
  const canvas = new OffscreenCanvas(side, side).getContext("2d", { willReadFrequently: true });
  canvas.setTransform(size / 2, 0, 0, size / 2, side / 2, side / 2);
  canvas.fill(new Path2D(SHAPES[symbol]));
  const { data } = canvas.getImageData(0, 0, side, side);
  const dotAt = (_, at) => [(at % side) - reach, Math.floor(at / side) - reach, (OPACITY * data[4 * at + 3]) / 255];
  const dots = Array.from({ length: side * side }, dotAt).filter(([, , cover]) => cover > 0.05);
  return stamps.set(key, { reach, dots }).get(key);
}
