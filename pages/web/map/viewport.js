import { Stored } from "../data/stored.js";

const WHOLE = { x: [0, 1], y: [0, 1] };
const [NARROWEST, WIDEST] = [1e-4, 8]; // in frames
const PADDING = 0.07;
const AXES = ["x", "y"];

/**
 * The part of the map on screen.
 *
 * The zoom is kept as shares of a frame round the points. It therefore still shows part of the
 * map when the preview gives way to a UMAP on another scale.
 */
export class Viewport {
  #frame;
  #settled;
  #stored;
  #zoom;

  constructor(identity, name) {
    this.#stored = new Stored(identity, name);
    [this.#zoom, this.#frame, this.#settled] = this.#stored.read() ?? [null, WHOLE, false];
  }

  get zoomed() {
    return this.#zoom !== null;
  }

  /** The range on screen along "x" or "y", in the map's units. */
  range(axis) {
    const [low, high] = this.#frame[axis];
    return (this.#zoom ?? WHOLE)[axis].map((share) => low + share * (high - low));
  }

  #setRange(axis, range) {
    const [low, high] = this.#frame[axis];
    const shares = range.map((value) => (value - low) / (high - low));
    this.#zoom = { ...(this.#zoom ?? WHOLE), [axis]: shares };
    this.#save();
  }

  /** About a point that is given as shares of the view. */
  scale(factor, about = { x: 0.5, y: 0.5 }) {
    const [low, high] = (this.#zoom ?? WHOLE).x;
    const width = Math.min(WIDEST, Math.max(NARROWEST, (high - low) / factor));
    for (const axis of AXES) {
      const range = this.range(axis);
      const fixed = range[0] + about[axis] * (range[1] - range[0]);
      this.#setRange(axis, range.map((end) => fixed + ((end - fixed) * width) / (high - low)));
    }
  }

  /** By shares of the view, along x and y. */
  shift(...shares) {
    AXES.forEach((axis, at) => {
      const range = this.range(axis);
      this.#setRange(axis, range.map((end) => end + shares[at] * (range[1] - range[0])));
    });
  }

  showAll(layout) {
    this.#zoom = null;
    this.#frame = frameRound(layout);
    this.#save();
  }

  /** Takes a new layout, and moves the frame only if it must. */
  take(layout) {
    const within = (axis) => {
      const [low, high] = this.#frame[axis];
      return layout[axis].every((value) => value > low && value < high);
    };
    const keep = this.#settled && (this.#settled === "file") === (layout.stage === "file") && (this.zoomed || AXES.every(within));
    if (!keep) this.#frame = frameRound(layout);
    this.#settled = ["draft", "umap", "file"].includes(layout.stage) && layout.stage;
    this.#save();
  }

  /** A function from the map's units to pixels, in a box of the given size. */
  projection(width, height) {
    const [left, right] = this.range("x");
    const [bottom, top] = this.range("y");
    return (x, y) => [(width * (x - left)) / (right - left), (height * (top - y)) / (top - bottom)];
  }

  #save() {
    this.#stored.write([this.#zoom, this.#frame, this.#settled]);
  }
}

function frameRound(layout) {
  const padded = (values) => {
    const low = values.reduce((a, b) => Math.min(a, b));
    const high = values.reduce((a, b) => Math.max(a, b));
    const margin = (high - low) * PADDING || 1;
    return [low - margin, high + margin];
  };
  return { x: padded(layout.x), y: padded(layout.y) };
}
