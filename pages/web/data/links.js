import { KINDS } from "../kinds.js";

const DRAWN = ["holds", "broken", "outweighed", "waiting"];
let last = { basis: [] };

/** The answers that count, each with its `status`. It is the same list until any changes. */
export function linksOf(session) {
  const basis = [session.saved.answers, session.actions.waiting, session.layout, !session.state?.pending];
  if (!basis.every((part, at) => part === last.basis[at])) last = { basis, links: listLinks(session) };
  return last.links;
}

function listLinks(session) {
  const contradictory = new Set(session.saved.conflicts.flat());
  return session.answers
    .map((answer) => {
      const { id, a, b, kind } = answer;
      return { a, b, kind, status: statusOf(answer, session), contradicts: contradictory.has(id) };
    })
    .filter(({ status }) => DRAWN.includes(status));
}

/**
 * In the version on screen, an answer "holds" or is "broken". It is "waiting" if it came later,
 * "outweighed" if it was free to yield and did,
 * "overruled" by a later fix, and "moot" if it is unsure or about a row that is set aside.
 */
export function statusOf({ id, a, b, kind }, { layout, state, arrivedIn, saved }) {
  const version = layout?.version;
  if (saved.overruled.has(id)) return "overruled";
  if (kind === "unsure" || version?.labels[a] < 0 || version?.labels[b] < 0) return "moot";
  if (!version || !id || id > version.lastEvent) return "waiting";
  if (state.pending && arrivedIn.get(id) === version.number) return "waiting";
  const together = version.labels[a] === version.labels[b];
  if (together === Boolean(KINDS[kind].together)) return "holds";
  return saved.outweighed.has(id) ? "outweighed" : "broken";
}

/** The same for an assignment. One whose rows were put elsewhere later is "superseded". */
export function statusOfAssignment(assignment, session) {
  if (assignment.kind === "unsure") return "moot";
  const status = statusOfVerdict(assignment, session);
  if (status !== "holds") return status;
  return assignment.rows.some((row) => session.layout.version.labels[row] === assignment.cluster) ? "holds" : "superseded";
}

/** The same for a verdict on whole groups, which only the server can check. */
export function statusOfVerdict({ id }, { layout, state, arrivedIn, saved }) {
  const version = layout?.version;
  if (saved.overruled.has(id)) return "overruled";
  if (!version || id > version.lastEvent) return "waiting";
  if (state.pending && arrivedIn.get(id) === version.number) return "waiting";
  return saved.broken.has(id) ? "broken" : "holds";
}
