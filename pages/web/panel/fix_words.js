import { nameOf } from "../data/layout.js";
import { counted } from "../format.js";

export function describeFix({ kind, cluster, source, rows, leftOut, overruled }, { layout, saved }) {
  // A group has its name at once, and the map only once it is fetched again.
  const titleOf = (group) => saved.groups.find(([id]) => id === group)?.[1] ?? nameOf(group, layout?.version);
  const [some, name] = [counted(rows, "row"), titleOf(cluster)];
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
    whole: `${name} kept whole`,
    apart: `${name} and ${titleOf(source)} kept apart`,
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
  const { kind, size, rows, source } = assignment;
  const which = size === 1 ? `row ${rows[0]}` : counted(size, "row");
  if (kind === "unsure") return `unsure of ${which}`;
  const name = groups.nameFor(assignment);
  if (source === "assistant") return `${which} model-labelled as ${name}`;
  if (size === 1) return `${which} is in ${name}`;
  return source === "person" ? `${which} confirmed in ${name}` : `${which} are in ${name}`;
}
