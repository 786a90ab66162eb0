/** The answers and fixes that the server has stored. It sends only what has changed. */
export class Saved {
  digest = null;
  /** Oldest first. */
  answers = [];
  byId = new Map();
  overruled = new Set();
  fixes = [];
  /** The newest lists of the ids of answers that cannot all hold. */
  conflicts = [];
  moreConflicts = false;

  take({ added, gone, overruled, ...rest }) {
    for (const id of gone) this.byId.delete(id);
    for (const [id, a, b, kind, by, at] of added) this.byId.set(id, { id, a, b, kind, by, at: 1000 * at });
    this.answers = [...this.byId.values()].sort((one, other) => one.id - other.id);
    Object.assign(this, rest, { overruled: new Set(overruled) });
  }

  /** Those of these ids that stand. */
  among(ids) {
    return ids.flatMap((id) => this.byId.get(id) ?? []);
  }
}
