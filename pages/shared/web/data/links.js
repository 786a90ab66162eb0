import { KINDS } from "../kinds.js";

/**
 * The decided answers, each with its `status` in the version on screen: "holds", "broken", or
 * "waiting" where that version was made before the answer.
 */
export function linksOf(session) {
  const contradictory = new Set(session.conflicts.flat());
  return session.answers
    .filter(({ kind }) => kind !== "unsure")
    .map((answer) => ({
      ...answer,
      status: statusOf(answer, session),
      contradicts: contradictory.has(answer.id),
    }));
}

function statusOf({ id, a, b, kind }, { layout, state, arrivedIn }) {
  const version = layout?.version;
  if (!version || !id || id > version.lastEvent) return "waiting";
  if (state.pending && arrivedIn.get(id) === version.number) return "waiting";
  const together = version.labels[a] === version.labels[b];
  return together === Boolean(KINDS[kind].together) ? "holds" : "broken";
}
