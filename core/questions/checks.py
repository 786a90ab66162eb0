"""The checking queue: the rows that are most likely to be wrong."""

from collections.abc import Collection, Iterator

import numpy as np

from ..evidence.assignments import AssignedRows
from ..evidence.reliability import Reliability
from ..grouping.likeliest import OFFERED
from ..grouping.outset import Outset
from ..records import ASIDE, Bools, Clustering, Floats, GroupQuestion, Ints, person_code
from .rows import RowQuestions

_WEIGHED = 100  # rows of the queue at a time
_LEAST_SHARE = 0.25  # of a row's chance of being wrong, for another to go before it
_WHO = {
    "selection": "It came with a selection.",
    "column": "Its label came from a column.",
    "assistant": "An assistant labelled it.",
}


class Checks:
    """Those of one version, with the work that was done since."""

    def __init__(
        self, clustering: Clustering, rows: RowQuestions, outset: Outset, reliability: Reliability
    ) -> None:
        self._rows, self._outset = rows, outset
        self._lines = AssignedRows.of(outset.placements)
        self.wrong: Floats = 1 - clustering.confidence  # each row's chance of being so
        in_force = self._lines.in_force
        self.wrong[self._lines.rows[in_force]] = rows.mistaken(outset, reliability)[in_force]

    def queue(self, taken: Collection[int] = (), first_row: int = 0) -> Ints:
        """The likeliest to be wrong first. Of copies that follow each other, it has one."""
        placements = self._outset.placements
        is_open = self._unchecked()
        is_open[:first_row] = is_open[[*taken]] = False
        is_seen = (placements.sources == "person") | np.isin(np.arange(len(is_open)), [*taken])
        originals, is_free = self._rows.originals(), ~placements.is_pinned
        is_open &= ~(is_free & np.isin(originals, originals[is_seen]))
        rows = np.flatnonzero(is_open)
        rows = rows[np.argsort(-self.wrong[rows], kind="stable")]
        sets = np.where(is_free[rows], originals[rows], -1 - rows)
        return rows[np.sort(np.unique(sets, return_index=True)[1])]

    def ranked(
        self, taken: Collection[int], first_row: int = 0
    ) -> Iterator[tuple[float, GroupQuestion]]:
        return map(self._question, self.spread_out(self.queue(taken, first_row)))

    def spread_out(self, queue: Ints) -> Iterator[int]:
        """Each row taken puts off those like it, which its answer may settle too."""
        while len(queue):
            rows = queue[:_WEIGHED]
            count = int(np.sum(self.wrong[rows] >= _LEAST_SHARE * self.wrong[rows[0]]))
            rows, queue = np.split(queue, [max(count, 1)])
            points = self._rows.points_of(rows)
            points = points / np.linalg.norm(points, axis=1, keepdims=True).clip(min=1e-9)
            may_move = ~self._outset.placements.is_pinned[rows]
            kept = 1 - may_move * (points @ points.T).clip(0, 1) ** 2
            worth, is_left = self.wrong[rows], np.ones(len(rows), bool)
            while is_left.any():
                best = int(np.where(is_left, worth, -1).argmax())
                worth, is_left[best] = worth * kept[best], False
                yield int(rows[best])

    def disputed(
        self, taken: Collection[int], person: str | None
    ) -> Iterator[tuple[float, GroupQuestion]]:
        """The rows on which an assistant and the model disagree. It is not asked about its own."""
        lines = self._lines
        said = lines.in_force & (lines.sources == "assistant")
        said &= lines.people != person_code(person)
        if not said.any():
            return
        is_disputed = np.zeros(len(self.wrong), bool)
        is_disputed[lines.rows[said]] = self._rows.disagrees(lines.rows[said], lines.groups[said])
        queue = self.queue(taken)
        yield from map(self._question, queue[is_disputed[queue]].tolist())

    def _unchecked(self) -> Bools:
        placements = self._outset.placements
        is_open = ~placements.settled & (placements.sources != "person")
        assigned = placements.work.assigned
        is_open[assigned.rows[~assigned.decided & (assigned.sources == "person")]] = False
        return np.asarray(is_open & (self._outset.labels != ASIDE))

    def _question(self, row: int) -> tuple[float, GroupQuestion]:
        """The row's present group is offered first."""
        outset, wrong = self._outset, float(self.wrong[row])
        offered = [*dict.fromkeys([int(outset.labels[row]), *self._rows.offered([row], outset)])]
        odds = f"The chance that it is wrong is about {np.clip(wrong, 0.01, 0.99):.0%}."
        reason = f"{_WHO.get(outset.placements.sources[row], '')} {odds}".strip()
        return wrong / len(self.wrong), GroupQuestion(row, offered[:OFFERED], reason)
