"""The commands that store, change and withdraw what people say. Each is one action.

Scripts and the app share them. A colleague, or another tab, may have come first, so a command that
would overturn what they have done meanwhile is refused.
"""

from dataclasses import replace

import numpy as np

from ..errors import LinkwiseError
from ..records import Answer, AnswerKind, Assignment, Fix, Given, Ints, NewAnswer, source_by_size
from ..store.answer_log import AnswerLog
from ..store.log_writer import Author, LogWriter
from ..store.replay import Replay
from ..store.undo_stacks import Action


def answer(log: AnswerLog, author: Author, new: NewAnswer) -> int:
    return log.act(author, lambda writer: writer.give(new), "answer") or 0


def change(log: AnswerLog, author: Author, id: int, kind: AnswerKind) -> int:
    """The new answer insists. Copies of the old one by its author go with it."""

    def write(writer: LogWriter) -> None:
        old = standing_with(writer.replay, id)
        if not isinstance(old, Answer):
            raise LinkwiseError(f"No standing answer about a pair has the id {id}.")
        copies = [each.id for each in _alike(writer, old) if each.by == old.by and each.id != id]
        writer.give(NewAnswer(old.a, old.b, kind, writer.by), id)
        writer.retract(copies)

    return log.act(author, write, "answer") or 0


def retract(log: AnswerLog, author: Author, id: int) -> None:
    """`id` may also be that of an action with several assignments."""

    def write(writer: LogWriter) -> None:
        replay, action = writer.replay, writer.replay.actions.get(id)
        if action is None or (id not in replay.given and action.event.action != "assign"):
            raise LinkwiseError(f"There is no answer with the id {id}.")
        ids = [id] if id in replay.given else action.given
        # What is only undone must not come back with a redo.
        is_undone = replay.stacks.is_undone(action)
        writer.retract([each for each in ids if is_undone or replay.is_wanted(each)])

    log.act(author, write, "retract")


def retract_all(log: AnswerLog, author: Author, whose: str | None) -> int:
    """Returns how many answers, assignments and fixes went."""
    gone: set[int] = set()

    def write(writer: LogWriter) -> None:
        gone.update(writer.replay.standing.intersection(writer.replay.given_by(whose)))
        if gone:
            writer.retract_all(whose)

    log.act(author, write, "retract-all")
    return len(gone)


def mend(log: AnswerLog, author: Author, id: int) -> None:
    """Retract this and all answers that say the same, or a contradiction would stay."""

    def write(writer: LogWriter) -> None:
        given = standing_with(writer.replay, id)
        writer.append("mend", target=id)
        alike = _alike(writer, given) if isinstance(given, Answer) else [given]
        writer.retract([each.id for each in alike])

    log.act(author, write)


def confirm(log: AnswerLog, author: Author, id: int, row: int | None) -> None:
    """It is right, and is no longer listed as doubtful. A firm answer insists from now on."""
    about = "" if row is None else f"-{row}"

    def write(writer: LogWriter) -> None:
        given = standing_with(writer.replay, id)
        writer.append("confirm", target=id)
        if isinstance(given, Answer) and given.kind in ("must", "cannot") and not given.insist:
            writer.append_given(NewAnswer(given.a, given.b, given.kind, given.by), id)
        writer.choose({f"checked/{writer.replay.first_id(id)}{about}": True})

    log.act(author, write)


def settle(log: AnswerLog, author: Author, id: int, rows: Ints | None) -> None:
    """Let this answer, or this assignment of `rows`, stand against all that say otherwise."""

    def write(writer: LogWriter) -> None:
        kept = standing_with(writer.replay, id)
        if isinstance(kept, Fix):
            raise LinkwiseError("Only answers and assignments can be settled.")
        if isinstance(kept, Answer):
            _settle_pair(writer, kept)
        else:
            _settle_rows(writer, kept if rows is None else replace(kept, rows=rows))

    log.act(author, write)


def standing_with(replay: Replay, id: int) -> Given:
    if id not in replay.given:
        raise LinkwiseError(f"There is no answer with the id {id}.")
    if id not in replay.standing:
        raise _came_first(replay.withdrawal_of(id))
    return replay.given[id]


def _came_first(action: Action | None) -> LinkwiseError:
    if action is None:
        return LinkwiseError("That has been taken back meanwhile.")
    deeds = {"settle": "settled that the other way", "answer": "changed that answer"}
    deed = deeds.get(action.event.action, "withdrawn that")
    return LinkwiseError(f"{action.event.by or 'Someone'} has {deed} meanwhile.")


def _alike(writer: LogWriter, answer: Answer) -> list[Answer]:
    return [each for each in writer.standing().about(answer) if each.kind == answer.kind]


def _settle_pair(writer: LogWriter, kept: Answer) -> None:
    opposite = ("cannot", "should-not") if kept.kind in ("must", "should") else ("must", "should")
    against = [each.id for each in writer.standing().about(kept) if each.kind in opposite]
    if against:
        writer.append("settle", target=kept.id)
        writer.retract(against)


def _settle_rows(writer: LogWriter, kept: Assignment) -> None:
    """An assignment that has other rows too is not retracted. A later one outranks it."""
    standing = writer.standing()
    groups, lines = standing.groups, standing.work.assigned
    group = groups.heir(kept.cluster)
    said = lines[lines.decided & np.isin(lines.rows, kept.rows)]
    against = np.unique(said.ids[groups.surviving(said.groups) != group])
    if not len(against):
        return
    last = writer.replay.actions[int(said.ids[-1])]
    if last.event.action == "settle":
        if said.ids[-1] in against:
            raise _came_first(last)
        return
    with_other_rows = lines.ids[~np.isin(lines.rows, kept.rows)]
    whole = np.setdiff1d(against, with_other_rows)
    writer.append("settle", target=kept.id)
    writer.retract(whole.tolist())
    if len(whole) < len(against):
        size, name = writer.replay.data.rows, groups[group].name
        is_other = groups[group].is_other
        settled = Assignment(kept.rows, group, size, name, is_other, by=writer.by)
        writer.append_given(replace(settled, source=source_by_size(kept.rows)))
