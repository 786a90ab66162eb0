export const isPair = (answer) => "a" in answer;
export const isFix = (given) => "samples" in given;
/** "Keep it whole" and "keep them apart", which are stored as fixes. */
export const isVerdict = ({ kind }) => kind === "whole" || kind === "apart";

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
  /** The assignments and verdicts that the version on screen goes against. */
  broken = new Set();
  /** Each group's fields, in the order in which `Groups.all` reads them. */
  groups = [];
  /** The codebook: each group's name, description, keywords and parent. */
  listed = [];
  /** Only the codebook's groups are to be used. */
  closed = false;
  /** For each group that was merged away, the one that it is now a part of. */
  merged = {};
  /** The top of the tree. Each node has a `key`, and a parent also its `name` and `children`. */
  outline = [];
  /** The key of each node's parent, if it has one. */
  tree = new Map();
  fixes = [];
  verdicts = [];
  /** The newest lists of the ids of answers that cannot all hold. */
  conflicts = [];
  moreConflicts = false;
  /** This person's last actions, and the last thing that they did, undid or redid. */
  done = [];
  undone = [];
  lastStep = null;

  take({ added, firstIds, assigned, fixed, gone, outweighed, broken, ...rest }) {
    const parents = rest.outline && linksIn(rest.outline);
    if (parents && (parents.length !== this.tree.size || parents.some(([key, parent]) => this.tree.get(key) !== parent))) {
      this.tree = new Map(parents);
    }
    for (const id of gone) this.byId.delete(id);
    for (const [id, a, b, kind, by, at] of added) {
      this.byId.set(id, { id, firstId: firstIds[id] ?? id, a, b, kind, by, at: 1000 * at });
    }
    for (const [id, kind, chosen, name, size, rows, by, at, source] of assigned) {
      this.byId.set(id, { id, kind, chosen, name, size, rows, by, at: 1000 * at, source });
    }
    for (const fix of fixed) this.byId.set(fix.id, fix);
    const all = [...this.byId.values()].sort((one, other) => one.id - other.id);
    this.fixes = all.filter(isFix);
    this.verdicts = this.fixes.filter(isVerdict);
    this.overruled = new Set(this.fixes.flatMap(({ overrules }) => overrules));
    const junk = this.fixes
      .filter(({ kind, rows }) => kind === "aside" && rows === 1)
      .map(({ id, samples, by }) => ({ id, kind: "junk", size: 1, rows: samples, by }));
    this.given = [...all.filter((given) => !isFix(given)), ...junk].sort((one, other) => one.id - other.id);
    this.answers = this.given.filter(isPair);
    this.assignments = this.given.filter((answer) => !isPair(answer) && answer.kind !== "junk");
    Object.assign(this, rest, { outweighed: new Set(outweighed), broken: new Set(broken) });
    for (const each of this.assignments) each.cluster = this.merged[each.chosen] ?? each.chosen;
  }

  /** Those of these ids that stand. */
  among(ids) {
    return ids.flatMap((id) => this.byId.get(id) ?? []);
  }
}

const linksIn = (nodes) =>
  nodes.flatMap(({ key, children = [] }) => [...children.map((child) => [child.key, key]), ...linksIn(children)]);
