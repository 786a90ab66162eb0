import { isFix, isPair } from "../data/saved.js";
import { answerEntries, fixEntry } from "./answer_entries.js";
import { assignmentEntries } from "./assignment_entries.js";

/** Pairs, assignments and fixes in one list, in the order given. */
export function mixedEntries(session, answers, onLook, onChange) {
  const pairs = answerEntries(session, answers.filter(isPair), onLook);
  const assignments = assignmentEntries(session, answers.filter((answer) => !isPair(answer) && !isFix(answer)), onLook, onChange);
  return answers.map((answer) => (isFix(answer) ? fixEntry(session, answer) : (isPair(answer) ? pairs : assignments).shift()));
}

/** Shows in full what an entry is about, or nothing. */
export function showEntry(pairView, answer) {
  if (!answer || isFix(answer)) pairView.show([]);
  else if (isPair(answer)) pairView.show([answer.a, answer.b]);
  else pairView.show([answer.row ?? answer.rows[0]], true);
}
