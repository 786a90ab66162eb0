const MOST_DRAWN = 100_000;
const LEAST_OF_A_GROUP = 300;
const MARGIN = 0.1; // of the view, so that a short pan shows no edge
const OUT_OF_VIEW = 0.1; // of the usual share: enough to steer by

export const isLarge = (layout) => layout.x.length > MOST_DRAWN;

/**
 * A mask of the rows to draw: about `MOST_DRAWN` of those in view, with small groups whole, and
 * all of `wanted`. A row's rank never changes, so zooming in only adds rows.
 */
export function sampleOf({ x, y }, groups, viewport, wanted) {
  const [left, right, bottom, top] = ["x", "y"].flatMap((axis) => {
    const [low, high] = viewport.range(axis);
    return [low - MARGIN * (high - low), high + MARGIN * (high - low)];
  });
  const inView = (row) => x[row] >= left && x[row] <= right && y[row] >= bottom && y[row] <= top;
  const counts = groups.map(({ rows }) => rows.reduce((count, row) => count + inView(row), 0));
  const share = MOST_DRAWN / counts.reduce((a, b) => a + b);
  const faint = (OUT_OF_VIEW * MOST_DRAWN) / x.length;
  const mask = new Uint8Array(x.length);
  groups.forEach(({ rows }, at) => {
    const own = Math.max(share, LEAST_OF_A_GROUP / counts[at]);
    for (const row of rows) mask[row] = rankOf(row) < (inView(row) ? own : faint);
  });
  for (const row of wanted) mask[row] = 1;
  return { mask, isWhole: share >= 1 };
}

/** From 0 to 1, by a hash, since a stride would miss data that repeats in a pattern. */
function rankOf(row) {
  const mixed = Math.imul(row ^ (row >>> 16), 0x45d9f3b);
  return (Math.imul(mixed ^ (mixed >>> 16), 0x45d9f3b) >>> 0) / 2 ** 32;
}
