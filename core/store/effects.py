"""What each event changed in what stands, from which follows what stood at any earlier time."""

from collections.abc import Collection, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from ..records import Answer, Assignment, Given


class Effect(NamedTuple):
    added: Collection[int]
    removed: Collection[int]


class Counts(NamedTuple):
    answers: int  # about pairs
    fixes: int
    assigned_rows: int
    decisions: int  # the answers, fixes and assignments that are not "unsure"
    listed: int  # what the app calls answers: pairs, assignments and verdicts on whole groups


class Effects:
    """It keeps a replay's `standing` up to date."""

    def __init__(self, given: dict[int, Given], standing: set[int]) -> None:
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
        return self._standing ^ self.net_change_since(event)

    def touched_since(self, event: int) -> set[int]:
        """The answers and fixes that later events have added or removed."""
        return {each for effect in self._since(event) for ids in effect for each in ids}

    def differs_from(self, event: int) -> bool:
        """Whether `changes_since` is not 0. It is quick even after a large import."""
        newer = takewhile(lambda each: each > event, reversed(self._given.keys()))
        return not self._standing.isdisjoint(newer) or bool(self.net_change_since(event))

    def changes_since(self, event: int) -> int:
        """How many later events make a difference to what stands now."""
        changed, count = self.net_change_since(event), 0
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

    def net_change_since(self, event: int) -> set[int]:
        """What stands now and did not then, or the other way round."""
        changed: set[int] = set()
        for effect in self._since(event):
            changed ^= {*effect.added, *effect.removed}
        return changed

    def _since(self, event: int) -> Iterator[Effect]:
        """Newest first."""
        later = takewhile(lambda entry: entry[0] > event, reversed(self._by_event.items()))
        return (effect for _, effect in later)


def _counted(given: Given) -> Counts:
    if isinstance(given, Answer):
        return Counts(1, 0, 0, given.kind != "unsure", 1)
    if isinstance(given, Assignment):
        answers = len(given.rows) if given.source in ("person", "assistant") else 1
        return Counts(0, 0, given.is_decided * len(given.rows), given.is_decided * answers, answers)
    return Counts(0, 1, 0, 1, given.is_verdict)
