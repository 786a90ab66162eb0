"""What one person does to a project in the app. Each method is one action, which Undo takes back.

Their page may be behind the log: a colleague, or another tab, may have come first. An action that
would then add nothing is not stored twice, and one that would undo their work is refused.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import LinkwiseError
from ..evidence.fixes import merged_into
from ..project import (
    arguments,
    assignments,
    batches,
    clusters,
    group_names,
    inbox,
    parents,
    settings,
    single_cells,
    steps,
    versions,
)
from ..project.project import Project
from ..project.state import ProjectState
from ..records import Answer, Fix, NewAnswer
from ..store.answer_log import StepKind, Write
from ..store.log_writer import Author, LogWriter
from ..store.replay import Replay
from ..store.standing import Standing
from ..store.undo_stacks import Action


class Editor:
    def __init__(self, state: ProjectState, author: Author) -> None:
        self.project = Project(state, author)
        self.author = author
        self._state, self._store, self._log = state, state.store, state.store.log

    def once(self, act: Callable[[], object]) -> None:
        """Calls `act` unless the author's key is in the log, and leaves the key there.

        An action that changed nothing is logged too, or the next Undo would take back another.
        """
        if not self._log.has_key(self.author.key):
            act()
            if self._log.has_key(self.author.key):
                return
        # For a resent action this adds nothing, but updates a backup that a crash left behind.
        self._log.act(self.author, lambda log: log.append("repeat"))

    # Pairs

    def answer(self, a: object, b: object, kind: object, insist: bool) -> None:
        a, b = arguments.pair(a, b, len(self.project))
        kind = arguments.kind(kind)

        def write(log: LogWriter) -> None:
            new = NewAnswer(a, b, kind, log.by, insist)
            log.give_new([new], log.standing().about(new), each_alone=False)

        self._log.act(self.author, write)

    def change(self, id: object, kind: object) -> None:
        """The new answer insists. Copies of the old one by its author go with it."""
        kind = arguments.kind(kind)

        def write(log: LogWriter) -> None:
            old = _as_changed_since(log, _answer(log.replay, id))
            if (old.kind, old.insist) != (kind, True):
                copies = [each.id for each in _alike(log, old) if each.by == old.by]
                log.give(NewAnswer(old.a, old.b, kind, log.by), old.id)
                log.retract(each for each in copies if each != old.id)

        self._log.act(self.author, write)

    def mend(self, id: object) -> None:
        """Retract this answer and all that say the same, or a contradiction would stay."""

        def write(log: LogWriter) -> None:
            answer = _answer(log.replay, _standing(log.replay, id).id)
            log.append("mend", target=answer.id)
            log.retract(each.id for each in _alike(log, answer))

        self._log.act(self.author, write)

    # Rows

    def assign(
        self, rows: ArrayLike, group: int | str, replacing: object = None, name: object = ""
    ) -> None:
        """A group without a name takes `name` in the same action, unless another has it by now."""
        chosen = arguments.rows(rows, len(self.project))
        plan = partial(assignments.planned, self._state, chosen, group)
        self._give(plan, replacing, arguments.typed_name(name, "A group's name"))

    def pass_over(self, row: object) -> None:
        unsure = assignments.unsure_of(self._state, self._state.checked_row(row))
        self._give(lambda _: unsure, None)

    # Both

    def confirm(self, id: object, row: object = None) -> None:
        """It is right, and is no longer listed as doubtful. A firm answer insists from now on."""
        about = "" if row is None else f"-{self._state.checked_row(row)}"

        def write(log: LogWriter) -> None:
            given = _standing(log.replay, id)
            log.append("confirm", target=given.id)
            if isinstance(given, Answer) and given.kind in ("must", "cannot") and not given.insist:
                log.give(NewAnswer(given.a, given.b, given.kind, given.by), given.id)
            log.choose({f"checked/{log.replay.first_id(given.id)}{about}": True})

        self._log.act(self.author, write)

    def retract(self, id: object) -> None:
        self._log.act(self.author, lambda log: log.retract([_standing(log.replay, id).id]))

    def settle(self, id: object, rows: ArrayLike | None = None) -> None:
        """Let this answer, or this assignment of `rows`, stand against all that say otherwise."""
        disputed = None if rows is None else arguments.rows(rows, len(self.project))

        def write(log: LogWriter) -> None:
            kept = _standing(log.replay, id)
            if isinstance(kept, Answer):
                _settle_pair(log, kept)
            else:
                _settle_rows(log, replace(kept, rows=kept.rows if disputed is None else disputed))

        self._log.act(self.author, write)

    # The project

    def rename(self, names: Mapping[int, object]) -> None:
        typed = {
            arguments.cluster(cluster): arguments.typed_name(name, "A name")
            for cluster, name in names.items()
        }
        if shared := group_names.shared_name(self._state, typed):
            raise LinkwiseError(
                f'Another group is called "{shared}". Merge the two, or choose another name.'
            )
        clusters.rename(self._state, typed, self.author)

    def place(self, links: Sequence[Sequence[object]]) -> None:
        """Each is a group or a parent, and the parent to put it under."""
        placed = {arguments.group(node): arguments.parent(parent) for node, parent in links}
        parents.place(self._state, placed, self.author)

    def rename_parent(self, old: object, new: object) -> None:
        typed = arguments.typed_name(new, "A parent's name")
        parents.rename_parent(self._state, arguments.parent(old), typed, self.author)

    def accept(self, proposal: object, group: object) -> None:
        inbox.accept(self._state, arguments.proposal(proposal), arguments.group(group), self.author)

    def dismiss(self, proposal: object) -> None:
        inbox.dismiss(self._state, arguments.proposal(proposal), self.author)

    def take_out_batch(self, rows: object) -> None:
        """`rows` is how many the page has shown, or a second tab could take out two batches."""
        if rows != len(self.project):
            raise LinkwiseError("The project's rows have changed meanwhile.")
        batches.take_out_latest(self._store, self.author)

    def use_file_map(self, wanted: bool) -> None:
        single_cells.use_file_map(self._state, wanted, self.author)

    def configure(self, **changes: Any) -> None:
        settings.change(self._store, self.author, changes)

    def return_to(self, version: object) -> None:
        """Without waiting for a refinement under way, and only once if it is asked for twice."""
        number = arguments.version(version)
        if not versions.is_shown_already(self._store, number):
            versions.return_to(self._store, number, self.author, interrupt=True)

    def step(self, step: StepKind) -> None:
        """Undo or redo this person's last action, of whatever kind."""

        def choose(replay: Replay) -> Action | None:
            return replay.next_step(step, self.author.by)

        steps.take(self._store, step, self.author, choose, interrupt=True)

    def undo_last_answer(self) -> None:
        """Whatever else they have done since."""

        def choose(replay: Replay) -> Action | None:
            done = replay.stacks.done(replay.people.spelling(self.author.by))
            return next((each for each in done if replay.is_standing_answer(each.id)), None)

        steps.take(self._store, "undo", self.author, choose)

    def _give(self, plan: Callable[[Standing], Fix], replacing: object, name: str = "") -> None:
        def write(log: LogWriter, new: Fix, takes_name: bool) -> None:
            old = [] if replacing is None else [_standing(log.replay, replacing).id]
            if not _is_last_word(log.standing(), new := replace(new, by=log.by)):
                log.give(new)
                log.retract(old)
            if takes_name:
                log.choose({f"name/{new.cluster}": name})

        def planned(standing: Standing) -> Write:
            new = plan(standing)
            is_wanted = bool(name) and not new.name
            takes_name = is_wanted and not group_names.shared_name(self._state, {new.cluster: name})
            return partial(write, new=new, takes_name=takes_name)

        self._log.act_on_plan(self.author, planned)


def _given(replay: Replay, id: object) -> Answer | Fix:
    if (given := replay.given.get(arguments.integer(id, "The answer's id", 1))) is None:
        raise LinkwiseError(f"There is no answer with the id {id}.")
    return given


def _answer(replay: Replay, id: object) -> Answer:
    if not isinstance(given := _given(replay, id), Answer):
        raise LinkwiseError(f"No answer about a pair has the id {id}.")
    return given


def _standing(replay: Replay, id: object) -> Answer | Fix:
    if (given := _given(replay, id)).id not in replay.standing:
        raise _came_first(replay.withdrawal_of(given.id))
    return given


def _came_first(action: Action | None) -> LinkwiseError:
    if action is None:
        return LinkwiseError("That has been taken back meanwhile.")
    deeds = {"settle": "settled that the other way", "answer": "changed that answer"}
    deed = deeds.get(action.event.action, "withdrawn that")
    return LinkwiseError(f"{action.event.by or 'Someone'} has {deed} meanwhile.")


def _as_changed_since(log: LogWriter, answer: Answer) -> Answer:
    """A person may change an answer again before their page knows of the first change."""
    first = log.replay.first_id(answer.id)
    for each in log.standing().about(answer):
        if log.replay.first_id(each.id) == first and (each.id == answer.id or each.by == log.by):
            return each
    raise _came_first(log.replay.withdrawal_of(answer.id))


def _alike(log: LogWriter, answer: Answer) -> list[Answer]:
    return [each for each in log.standing().about(answer) if each.kind == answer.kind]


def _touching(actions: Sequence[Fix], fix: Fix) -> list[Fix]:
    return [each for each in actions if np.isin(each.rows, fix.rows).any()]


def _is_last_word(standing: Standing, new: Fix) -> bool:
    """Whether its author has said just this, and nothing has been done to its rows since."""
    about_rows = (each for each in reversed(standing.actions) if new.rows[0] in each.rows)
    if (last := next(about_rows, None)) is None or not np.array_equal(last.rows, new.rows):
        return False
    later = [each for each in standing.actions if each.id > last.id]
    is_same = (last.kind, last.cluster, last.by) == (new.kind, new.cluster, new.by)
    return is_same and not _touching(later, new)


def _settle_pair(log: LogWriter, kept: Answer) -> None:
    opposite = ("cannot", "should-not") if kept.kind in ("must", "should") else ("must", "should")
    if against := [each.id for each in log.standing().about(kept) if each.kind in opposite]:
        log.append("settle", target=kept.id)
        log.retract(against)


def _settle_rows(log: LogWriter, kept: Fix) -> None:
    """An assignment that has other rows too is not retracted. A later one outranks it."""
    standing = log.standing()
    now = merged_into(standing.actions)
    group = now.get(kept.cluster, kept.cluster)
    said = [each for each in _touching(standing.assignments, kept) if each.kind == "assign"]
    against = [each for each in said if now.get(each.cluster, each.cluster) != group]
    if not against:
        return
    if (last := log.replay.actions[said[-1].id]).event.action == "settle":
        if said[-1] in against:
            raise _came_first(last)
        return
    log.append("settle", target=kept.id)
    log.retract(whole := [each.id for each in against if np.isin(each.rows, kept.rows).all()])
    if len(whole) < len(against):
        name = kept.name if group == kept.cluster else ""
        log.give(Fix("assign", kept.rows, group, log.replay.data.rows, by=log.by, name=name))
