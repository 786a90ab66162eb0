export const isPair = (answer) => "a" in answer;

/** The answers and fixes that the server has stored. It sends only what has changed. */
export class Saved {
  digest = null;
  /** Oldest first. */
  answers = [];
  /** Of their `size` rows, `rows` has a sample. Those of the kind "unsure" have no group. */
  assignments = [];
  /** Both of those, with the single rows that were called junk, oldest first. */
  given = [];
  byId = new Map();
  overruled = new Set();
  outweighed = new Set();
  /** Each group's cluster and name. One of the two may be null. */
  groups = [];
  listed = [];
  /** For each group that was merged away, the one that it is now a part of. */
  merged = {};
  /** The parent of each group's id, and of each parent's name, that has one. */
  tree = new Map();
  fixes = [];
  /** The newest lists of the ids of answers that cannot all hold. */
  conflicts = [];
  moreConflicts = false;
  /** This person's last actions, and the last thing that they did, undid or redid. */
  done = [];
  undone = [];
  lastStep = null;

  take({ added, firstIds, assigned, gone, overruled, outweighed, parents, ...rest }) {
    if (parents && JSON.stringify(parents) !== JSON.stringify([...this.tree])) this.tree = new Map(parents);
    for (const id of gone) this.byId.delete(id);
    for (const [id, a, b, kind, by, at] of added) {
      this.byId.set(id, { id, firstId: firstIds[id] ?? id, a, b, kind, by, at: 1000 * at });
    }
    for (const [id, kind, chosen, name, size, rows, by, at] of assigned) {
      this.byId.set(id, { id, kind, chosen, name, size, rows, by, at: 1000 * at });
    }
    const junk = rest.fixes
      .filter(({ kind, rows }) => kind === "aside" && rows === 1)
      .map(({ id, samples, by }) => ({ id, kind: "junk", size: 1, rows: samples, by }));
    this.given = [...this.byId.values(), ...junk].sort((one, other) => one.id - other.id);
    this.answers = this.given.filter(isPair);
    this.assignments = this.given.filter((answer) => !isPair(answer) && answer.kind !== "junk");
    Object.assign(this, rest, { overruled: new Set(overruled), outweighed: new Set(outweighed) });
    for (const each of this.assignments) each.cluster = this.merged[each.chosen] ?? each.chosen;
  }

  /** Those of these ids that stand. */
  among(ids) {
    return ids.flatMap((id) => this.byId.get(id) ?? []);
  }
}
