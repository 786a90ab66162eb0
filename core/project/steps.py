"""Undo and redo. Those of a return or an adoption also put back the version that it replaced."""

from ..errors import LinkwiseError
from ..store.answer_log import StepKind
from ..store.base_version import can_come_back, publish_copy, settle_jobs
from ..store.locks import holding
from ..store.log_writer import Author
from ..store.replay import Replay
from ..store.store import Store
from ..store.undo_stacks import Action, Whose


class _ChangesVersion(Exception):
    """The step needs the refinement lock, which may take long to get."""


def take(store: Store, step: StepKind, author: Author, whose: Whose) -> bool:
    """In the app, a step that changes the version cancels the refinement in its way."""

    def choose_plain(replay: Replay) -> Action | None:
        action = _next(replay, step, whose)
        if action and action.shown:
            raise _ChangesVersion
        return action

    try:
        return store.log.step(step, author, choose_plain)
    except _ChangesVersion:
        if author.in_app:
            store.jobs.cancel()
    with holding(store.refinement_lock):
        return _take_with_version(store, step, author, whose)


def _take_with_version(store: Store, step: StepKind, author: Author, whose: Whose) -> bool:
    replaced: list[tuple[int, int]] = []  # the version, and the event that replaced it

    def choose_and_note(replay: Replay) -> Action | None:
        action = _next(replay, step, whose)
        if action and action.shown:
            replaced.append((action.shown, action.stepped_at))
        return action

    last = store.versions.sound()
    is_taken = store.log.step(step, author, choose_and_note, last.number if last else None)
    for number, event in replaced:
        entry = store.versions.entry(number)
        if entry.features_id == store.data().features_id and can_come_back(store, entry, event):
            publish_copy(store, entry, store.log.standing(), last)
    settle_jobs(store)
    return is_taken


def _next(replay: Replay, step: StepKind, whose: Whose) -> Action | None:
    action = replay.next_step(step, whose)
    if action and step == "undo" and action.added_rows and replay.has_later_work_of_others(action):
        raise LinkwiseError(
            "Others have answered since you added those rows. To take the rows out with the "
            "answers about them, return to an earlier version in History."
        )
    return action
