import { nameOf } from "../data/layout.js";
import { counted } from "../format.js";

export function describeFix({ kind, cluster, rows, leftOut, overruled }, version) {
  const [some, name] = [counted(rows, "row"), nameOf(cluster, version)];
  const deed = {
    group: `${some} put together in ${name}`,
    move: `${some} moved to ${name}`,
    new: `${some} made a new cluster, ${name}`,
    aside: `${some} set aside`,
    back: `${some} brought back`,
    merge: `${some} merged into ${name}`,
    split: `${some} split off as ${name}`,
    lock: `${name} locked`,
    unlock: `${name} unlocked`,
  }[kind];
  return [
    deed,
    leftOut && `${counted(leftOut, "stray or locked row")} left out`,
    overruled && `${counted(overruled, "earlier answer")} overruled`,
  ]
    .filter(Boolean)
    .join("; ");
}

export function describeAssignment(assignment, groups) {
  const { kind, size, rows } = assignment;
  if (kind === "unsure") return `unsure of row ${rows[0]}`;
  return `${size === 1 ? `row ${rows[0]} is` : `${counted(size, "row")} are`} in ${groups.nameFor(assignment)}`;
}

/** The answer to a question about whole groups, where it changed none of them. */
export function describeVerdict({ said, sizes }) {
  const words = {
    yes: ["the split, which was there already", "the merge, which was there already"],
    no: ["the group is one thing, and stays whole", "the two groups stay apart"],
    unsure: ["unsure whether the group is two things", "unsure whether the two groups are one"],
  };
  return words[said][sizes.length - 1];
}
