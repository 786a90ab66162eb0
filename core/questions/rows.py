"""Chooses the rows whose group is most worth knowing, and the groups to offer for each.

A row is in *need* where two groups are about as likely, or where no assignment reaches it. The
best question lies amid the most need, and its answer meets the need around it.
"""

import threading
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ..evidence.assignment_lines import AssignmentLines
from ..evidence.assignments import UNKNOWN, AssignedRows, belief, unconfirmed
from ..evidence.reliability import Reliability
from ..grouping.diffusion import Space
from ..grouping.likeliest import OFFERED, LikeliestGroups
from ..grouping.outset import Outset
from ..records import ASIDE, Bools, Clustering, Floats, GroupQuestion, Ints, ids_in, section
from .reasons import rows_at_stake

_ROUNDS = 10
_MET_ROWS, _MET_BEYOND = 9, 4.0  # an answer settles so many rows, and those that hear a quarter
_USUALLY_HEARD = 0.7  # of the mean
_MOST_SPREAD_SINGLY = 32
_IN_ANOTHER_GROUP = 0.05  # the chance of a group, for a row that lies in another of the user's
_SURPRISING = 0.4  # the chance of a mistake above which an assignment is checked
# Puts the need that an answer meets on the scale of a pair's worth. It was set by the benchmark.
_WORTH_OF_A_NEED = 2.5
_CHECK = "This checks a surprising answer about an item that is much like it."


@dataclass(frozen=True, eq=False)
class AskableRows:
    """The rows that are some row's neighbour. Each other row goes by its nearest neighbour."""

    rows: Ints
    place: Ints  # among those, for every row
    space: Space

    @classmethod
    def of(cls, points: Floats, neighbours: Ints) -> Self:
        rows, place = np.flatnonzero(np.bincount(neighbours.ravel())), np.full(len(points), -1)
        place[rows] = np.arange(len(rows))
        place = np.where(place < 0, place[neighbours[:, 0]], place)
        return cls(rows, place, Space(points[rows], place[neighbours[rows]]))

    def reach(self, rows: Ints | Sequence[int]) -> Floats:
        return self.space.spread(
            np.bincount(self.place[rows], None, len(self.rows)), rounds=_ROUNDS
        )


def _silence(heard: Floats) -> Floats:
    """From 1 for a row that no assignment reaches, to 0 for one that hears far more than most."""
    return np.asarray(np.exp(-heard / (_USUALLY_HEARD * heard.mean() + 1e-12)))


class _Need(NamedTuple):
    doubt: Floats
    heard: Floats

    def total(self) -> Floats:
        return np.maximum(self.doubt, _silence(self.heard))

    def after(self, reach: Floats) -> Self:
        rank = min(_MET_ROWS, len(reach))
        met = np.minimum(_MET_BEYOND * reach / (np.partition(reach, -rank)[-rank] + 1e-12), 1)
        return self._replace(doubt=self.doubt * (1 - met), heard=self.heard + reach)


class RowQuestions:
    """Those of one version. It takes in the assignments since, and any thread may use it."""

    def __init__(self, clustering: Clustering, askable: AskableRows) -> None:
        self._clustering, self._askable = clustering, askable
        self._ids, saved = clustering.network["ids"], clustering.grouping or {}
        kept = section(saved, "likeliest")
        self._likeliest = LikeliestGroups(**kept) if kept else None
        self._beliefs = saved.get("beliefs", np.empty((0, 3)))
        self._lock = threading.Lock()
        self._taken_in: tuple[Ints, _Need] = np.empty(0, np.int64), self._first_need

    def ranked(
        self, outset: Outset, mistaken: Floats, taken: Collection[int]
    ) -> Iterator[tuple[float, GroupQuestion]]:
        """With the share of all rows that each is expected to put right. It leaves out `taken`.

        `mistaken` is the chance of a mistake for each line of `AssignedRows`.
        """
        askable, placements, graph = self._askable, outset.placements, self._askable.space.graph
        is_done = placements.settled | placements.is_pinned
        is_open, is_needy = ~is_done, ~is_done[askable.rows]
        is_open[[*taken]] = False
        given = placements.work.assigned
        need = self._need_after(given[~given.decided | np.isin(given.ids, outset.new.assigned.ids)])
        checks, scale = self._checks(outset, mistaken, is_open), len(is_open) / len(askable.rows)
        while is_open[askable.rows].any():
            wanting = need.total() * is_needy
            around = graph @ (graph @ (graph @ wanting))
            best = int(askable.rows[np.where(is_open[askable.rows], around, -1).argmax()])
            row = next(checks, best)
            reach, is_open[row] = askable.reach([row]), False
            need = need.after(reach)
            met = float((wanting - need.total() * is_needy).clip(min=0).sum())
            reason = rows_at_stake(round(met * scale)) if row == best else _CHECK
            worth = _WORTH_OF_A_NEED * met / len(askable.rows) if row == best else 1.0
            yield worth, GroupQuestion(row, self._offer([row], outset, reach), reason)
        for row in np.flatnonzero(is_open).tolist():
            yield 0.0, GroupQuestion(row, self.offered([row], outset), rows_at_stake(1))

    def offered(self, rows: Ints | Sequence[int], outset: Outset) -> list[int]:
        """The likeliest groups of these rows, among those that they may join."""
        return self._offer(rows, outset, self._askable.reach(rows) / len(rows))

    def mistaken(self, outset: Outset, reliability: Reliability) -> Floats:
        """For each line of `AssignedRows`. One that is newer than the version is judged by it."""
        lines, size = AssignedRows.of(outset.placements), len(outset.labels)
        chance = np.full(len(lines), UNKNOWN)
        if (likeliest := self._likeliest) is None:
            homes = outset.groups.surviving(self._clustering.labels[lines.rows])
            chance[(homes != lines.groups) & np.isin(homes, [*outset.held])] = _IN_ANOTHER_GROUP
        else:
            places = self._places(lines.rows)
            groups = outset.groups.surviving(self._ids)[likeliest.clusters[places]]
            found = (likeliest.chances[places] * (groups == lines.groups[:, None])).sum(1)
            # Where no assignment has reached, the version has only its own guess to go by.
            known = 1 - _silence(likeliest.heard)[places]
            known *= np.isin(lines.groups, self._ids)
            chance = known * found + (1 - known) * UNKNOWN
        believed = belief(chance, reliability.of_people(lines.people))
        saved = self._beliefs[:, 0] * size + self._beliefs[:, 1]
        _, own, kept = np.intersect1d(lines.events * size + lines.rows, saved, return_indices=True)
        believed[own] = self._beliefs[kept, 2]
        return 1 - believed

    @cached_property
    def _first_need(self) -> _Need:
        rows = self._askable.rows
        if (likeliest := self._likeliest) is None:
            return _Need(1 - self._clustering.membership[rows], np.zeros(len(rows), np.float32))
        places = self._places(rows)
        chances = np.pad(likeliest.chances[places].astype(np.float32), ((0, 0), (0, 1)))
        return _Need(1 - chances[:, 0] + chances[:, 1], likeliest.heard[places])

    def _places(self, rows: Ints) -> Ints:
        """In `LikeliestGroups`, which lacks the rows outside a training sample."""
        assert self._likeliest is not None
        kept, askable = self._likeliest.rows, self._askable
        places = kept.searchsorted(rows).clip(max=len(kept) - 1)
        return np.where(
            kept[places] == rows, places, kept.searchsorted(askable.rows[askable.place[rows]])
        )

    def _need_after(self, given: AssignmentLines) -> _Need:
        with self._lock:
            ids, need = self._taken_in
            if not np.array_equal(ids, given.ids[: len(ids)]):
                ids, need = ids[:0], self._first_need
            new = given[len(ids) :]
            is_few = len(new.firsts) <= _MOST_SPREAD_SINGLY
            for rows in [rows for _, rows, _ in new.each()] if is_few else [new.rows]:
                need = need.after(self._askable.reach(rows))
            self._taken_in = given.ids, need
            return need

    def _checks(self, outset: Outset, mistaken: Floats, is_open: Bools) -> Iterator[int]:
        """A neighbour of each surprising assignment that no other lies beside, the newest first."""
        lines, askable = AssignedRows.of(outset.placements), self._askable
        links, answered = askable.space.graph, np.zeros(len(askable.rows), bool)
        answered[askable.place[outset.placements.work.assigned.rows]] = True
        rows, groups = lines.rows[lines.in_force], lines.groups[lines.in_force]
        parts = outset.parts(outset.suggested, outset.decided_at)
        is_surprising = unconfirmed(
            parts[rows],
            groups,
            ids_in(parts),
            links[askable.place[rows]][:, askable.place[rows]],
        )
        is_surprising |= mistaken[lines.in_force] > _SURPRISING
        for row in rows[is_surprising][::-1].tolist():
            own = slice(*links.indptr[askable.place[row] : askable.place[row] + 2])
            near = links.indices[own][np.argsort(-links.data[own], kind="stable")]
            if not answered[near].any() and is_open[nearest := askable.rows[near[0]]]:
                answered[near[0]] = True
                yield int(nearest)

    def _offer(self, rows: Ints | Sequence[int], outset: Outset, reach: Floats) -> list[int]:
        clustering, rows = self._clustering, np.asarray(rows)
        rows = rows[:: len(rows) // 1000 + 1]
        own = np.isin(self._ids, outset.labels[rows])
        scores = np.bincount(outset.labels[rows] - ASIDE, None, self._ids.max() + 2)[self._ids + 1]
        scores, heard = 0.1 * scores / len(rows), 1e-4
        centres = clustering.network["centres"]
        distances = np.square(centres - clustering.embedding[rows].mean(0)).sum(1)
        scores += 1e-4 / (1 + distances) + 1e-3 * own
        if (likeliest := self._likeliest) is not None:
            places = self._places(rows)
            np.add.at(scores, likeliest.clusters[places], likeliest.chances[places] / len(rows))
            heard += float(likeliest.heard[places].mean())
        new = outset.new.assigned
        reached = np.bincount(new.groups, reach[self._askable.place[new.rows]], self._ids.max() + 1)
        scores += reached[self._ids] / heard
        closed = [lock.cluster for lock in outset.groups.locks if rows.min() < lock.size]
        is_open = np.isin(self._ids, outset.ids) & ~np.isin(self._ids, closed)
        return [*self._ids[is_open][np.argsort(-scores[is_open], kind="stable")[:OFFERED]].tolist()]
