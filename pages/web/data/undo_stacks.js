const NOT_LOGGED = ["refine", "cancel", "dismiss"];
const SAYING_SOMETHING = ["answer", "fix"];

/**
 * The person's last actions, as they will be once the waiting ones are stored.
 *
 * `done` and `undone` each end with the action that is next to be undone, or redone. An action
 * has an `answer` if it did nothing but give one, and `audited` if it was a verdict on that pair.
 * A spot check's verdict has its row as `spotChecked`.
 * Of the answers, `gone` will no longer stand and `added` will.
 */
export function foreseen(saved, waiting) {
  const [done, undone] = [saved.done.map(stored), saved.undone.map(stored)];
  const [gone, added] = [new Set(), new Set()];
  for (const action of waiting.filter(({ type }) => !NOT_LOGGED.includes(type))) {
    const isUndo = action.type === "undo";
    const isNew = !isUndo && action.type !== "redo";
    const moved = isNew ? unsent(action) : (isUndo ? done : undone).pop();
    if (isNew) undone.length = 0;
    if (moved) (isUndo ? undone : done).push(moved);
    if (!moved?.answer) continue;
    if (isUndo && !added.delete(moved.answer)) gone.add(moved.answer.id);
    if (!isUndo && !gone.delete(moved.answer.id)) added.add(moved.answer);
  }
  return { done, undone, gone, added };
}

function stored({ type, subject, replaced, audited, chosen }) {
  if (chosen[0]?.kind === "spot") return { spotChecked: chosen[0].of };
  if (!SAYING_SOMETHING.includes(type) || replaced) return { audited };
  if (!subject.fix) return { answer: subject };
  const { id, kind, rows, samples, by } = subject.fix;
  return kind === "aside" && rows === 1 ? { answer: { id, kind: "junk", size: 1, rows: samples, by } } : {};
}

function unsent({ type, a, b, kind, row, rows, replacing }) {
  if (type === "spot-check") return { spotChecked: row };
  if (type === "audit") return { audited: { a, b } };
  if (type === "answer") return { answer: { a, b, kind } };
  if (type === "check") return { answer: { kind: "assign", size: rows.length, rows } };
  if (type === "unsure" || (type === "assign" && !replacing)) return { answer: { kind: type, size: rows.length, rows } };
  return type === "fix" && kind === "aside" && rows.length === 1 ? { answer: { kind: "junk", size: 1, rows } } : {};
}
