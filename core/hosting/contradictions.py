"""What the app shows as not holding: the contradictions, and what a version has gone against."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..evidence import verdicts
from ..evidence.placements import Placements
from ..project.answers import conflicts
from ..project.state import ProjectState
from ..records import METHODS_WITHOUT_ANSWERS
from ..store.standing import Standing
from ..store.store import Store

# Among this many answers a search is slow enough to hold up a team's answers.
_MANY_ANSWERS = 500
_REST_SECONDS = 2.0


class Unheeded(NamedTuple):
    outweighed: list[int]  # the firm answers that were free to yield, and did
    broken: list[int]  # the assignments and verdicts that are in force, and do not hold


def unheeded(store: Store, number: int, standing: Standing) -> Unheeded:
    """By that version, among what it has taken in."""
    version, work = store.versions.entry(number).version, standing.work
    labels = store.versions.clustering(version).labels
    free = work.answers[work.answers.hard & ~work.answers.insist]
    has_yielded = ~free.hold_in(labels) & ~free.overruled_by(work.fixes)
    has_yielded &= version.method not in METHODS_WITHOUT_ANSWERS

    taken_in = store.log.work_after(version.last_event)
    pinned = Placements(taken_in, len(labels)).pinned
    broken = np.unique(pinned.event[(pinned.event > 0) & (pinned.group != labels)]).tolist()
    broken += [each.id for each in taken_in.verdicts if not verdicts.holds(each, labels)]
    return Unheeded(free.ids[has_yielded & (free.ids <= version.last_event)].tolist(), broken)


class Found(NamedTuple):
    after_event: int
    chains: list[list[int]]


class ConflictWatch:
    """The contradictions that the app shows, found once for all the tabs that ask."""

    def __init__(self, state: ProjectState) -> None:
        self._state = state
        self._last: tuple[object, float, Found] = None, 0.0, Found(0, [])

    def newest(
        self, standing: Standing, clusters: int | None, count: int, outweighed: Sequence[int] = ()
    ) -> Found:
        """Among many answers a new contradiction may show late, but a mended one goes at once.

        One in which an answer has been `outweighed` is settled, and is left out.
        """
        basis, at, found = self._last
        if basis == (clusters, count, outweighed):
            if found.after_event == standing.last_event:
                return found
            if len(standing.records) > _MANY_ANSWERS and time.monotonic() - at < _REST_SECONDS:
                gone = self._state.store.log.changed_since(found.after_event)
                return found._replace(chains=[*filter(gone.isdisjoint, found.chains)])
        found = Found(standing.last_event, conflicts(self._state, standing, count, outweighed))
        self._last = (clusters, count, outweighed), time.monotonic(), found
        return found
