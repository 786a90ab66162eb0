"""What each event changed in what stands, from which follows what stood at any earlier time."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from ..data.known_labels import is_column
from ..records import Answer, Fix


class Effect(NamedTuple):
    added: Collection[int]
    removed: Collection[int]


class Counts(NamedTuple):
    answers: int  # about pairs
    fixes: int
    assigned_rows: int
    decisions: int  # the answers, fixes and assignments that are not "unsure"
    listed: int  # what the app calls answers: pairs and assignments, and a known label only once


class Effects:
    """It keeps a replay's `standing` up to date."""

    def __init__(self, given: Mapping[int, Answer | Fix], standing: set[int]) -> None:
        self.restated: dict[int, int] = {}  # for each migrated known label, one of its pairs
        self._given, self._standing = given, standing
        self._by_event: dict[int, Effect] = {}

    @property
    def last_event(self) -> int:
        """Names and settings have no effect here, so this may not be the log's last."""
        return next(reversed(self._by_event), 0)

    def add(self, event: int, effect: Effect) -> None:
        self._standing.difference_update(effect.removed)
        self._standing.update(effect.added)
        self._by_event[event] = effect

    def standing_after(self, event: int) -> set[int]:
        return self._standing ^ self._net_change_since(event)

    def restored_by_return(self, event: int) -> set[int]:
        """A migrated known label is logged late, but goes and comes with its pairs."""
        then = self.standing_after(event)
        return then | {
            each for each, pair in self.restated.items() if each > event and pair in then
        }

    def touched_since(self, event: int) -> set[int]:
        """The answers and fixes that later events have added or removed."""
        return {each for effect in self._since(event) for ids in effect for each in ids}

    def differs_from(self, event: int) -> bool:
        """Whether `changes_since` is not 0. It is quick even after a large import."""
        has_newer = max(self._standing - self.restated.keys(), default=0) > event
        return has_newer or bool(self._net_change_since(event) - self.restated.keys())

    def changes_since(self, event: int) -> int:
        """How many later events make a difference to what stands now."""
        changed, count = self._net_change_since(event) - self.restated.keys(), 0
        for effect in self._since(event):
            count += not all(map(changed.isdisjoint, effect))
            changed.difference_update(*effect)
        return count

    def counts_after(self, events: Iterable[int]) -> list[Counts]:
        """What stood after each of these events."""
        changes = [
            (event, *(sign * count for count in _counted(self._given[each])))
            for event, effect in self._by_event.items()
            for sign, ids in zip((1, -1), effect, strict=True)
            for each in ids
        ]
        table = np.array([(0, *Counts(0, 0, 0, 0, 0)), *changes])
        places = table[:, 0].searchsorted([*events], "right") - 1
        return [Counts(*each) for each in table[:, 1:].cumsum(0)[places].tolist()]

    def _net_change_since(self, event: int) -> set[int]:
        changed: set[int] = set()
        for effect in self._since(event):
            changed ^= {*effect.added, *effect.removed}
        return changed

    def _since(self, event: int) -> Iterator[Effect]:
        """Newest first."""
        later = takewhile(lambda entry: entry[0] > event, reversed(self._by_event.items()))
        return (effect for _, effect in later)


def _counted(given: Answer | Fix) -> Counts:
    decisions = int(given.kind != "unsure")
    if isinstance(given, Answer):
        return Counts(1, 0, 0, decisions, not is_column(given.by))
    if given.is_assignment:
        return Counts(0, 0, decisions * len(given.rows), decisions, 1)
    return Counts(0, 1, 0, 1, 0)
