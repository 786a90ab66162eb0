import { Feed } from "./feed.js";
import { ints } from "./wire.js";

/**
 * The groups that the refinement under way has found, before it has trained.
 *
 * They only colour the map. Actions, scores and exports go by the version.
 */
export class Recolouring {
  #session;
  #feed;
  #found = null;
  #applied = { basis: [] };

  constructor(session) {
    this.#session = session;
    this.#feed = new Feed((found) => {
      if (!found) return;
      this.#found = { version: found.version, rows: ints(found.rows), labels: ints(found.labels) };
      session.announce("change");
    });
  }

  /** It lasts while its job runs, and then until the new version is on screen. */
  get isShown() {
    const { state, layout } = this.#session;
    return this.#found !== null && this.#found.version === layout?.version?.number && (Boolean(state.recolouring) || state.layout !== layout.id);
  }

  /** Call it at each poll. */
  follow() {
    const { state, api } = this.#session;
    if (!this.isShown) this.#found = null;
    this.#feed.want(state.recolouring, () => state.recolouring && api.get("recolouring"));
  }

  /** The layout on screen in its newest colours. It is the same object for as long as they last. */
  applied() {
    const { layout } = this.#session;
    if (!this.isShown || !this.#found.rows.length) return layout;
    const basis = [layout, this.#found, layout.version.suggested];
    if (!basis.every((part, at) => part === this.#applied.basis[at])) {
      const labels = layout.version.labels.slice();
      this.#found.rows.forEach((row, at) => (labels[row] = this.#found.labels[at]));
      this.#applied = { basis, layout: { ...layout, version: { ...layout.version, labels } } };
    }
    return this.#applied.layout;
  }
}
