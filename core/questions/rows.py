"""Chooses the rows whose group is most worth knowing, and the groups to offer for each.

A row is in *need* where two groups are about as likely, or where it may be in none yet. The
best question lies amid the most need, and its answer meets the need around it.
"""

import threading
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..evidence.assignment_lines import AssignmentLines
from ..evidence.assignments import UNKNOWN, AssignedRows, belief, belief_in_unread
from ..evidence.reliability import Reliability
from ..grouping.diffusion import Space
from ..grouping.examples import Examples
from ..grouping.likeliest import OFFERED, LikeliestGroups
from ..grouping.outset import Outset
from ..records import ASIDE, Bools, Clustering, Floats, GroupQuestion, Ints, section
from .reasons import rows_at_stake

_ROUNDS = 6
_MET_ROWS, _MET_BEYOND = 9, 4.0  # an answer settles so many rows, and those that hear a quarter
# How far around a row the need counts. In blurred data, a row says little of those around it,
# though a pair still takes a central one, which is of its likeliest group more often.
_HOPS, _HOPS_IF_BLURRED = 4, 1
_MOST_SPREAD_SINGLY = 32
_SEEKING_EVERY = 8  # questions
_IN_ANOTHER_GROUP = 0.05  # the chance of a group, for a row that lies in another of the user's
# Puts the need that an answer meets on the scale of a pair's worth. It was set by the benchmark.
_WORTH_OF_A_NEED = 2.5
_BY_NEIGHBOURS = 0.3  # what the examples around a row count for, beside the version's chances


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


def _after(need: Floats, reach: Floats, rows: int = 1) -> Floats:
    """What is left of the need, once so many `rows` with that reach are known."""
    rank = min(_MET_ROWS * rows, len(reach))
    met = np.minimum(_MET_BEYOND * reach / (np.partition(reach, -rank)[-rank] + 1e-12), 1)
    return np.asarray(need * (1 - met))


class RowQuestions:
    """Those of one version. It takes in the assignments since, and any thread may use it."""

    def __init__(self, clustering: Clustering, askable: AskableRows) -> None:
        self._clustering, self._askable = clustering, askable
        self._ids, saved = clustering.network["ids"], clustering.grouping or {}
        kept = section(saved, "likeliest")
        self._likeliest = LikeliestGroups(**kept) if kept else None
        self._beliefs = saved.get("beliefs", np.empty((0, 3)))
        self._taught = saved.get("sources.ids", self._ids)
        self._sought = saved.get("sought", np.empty((0, 2), np.int64))
        self._lock = threading.Lock()
        self._taken_in: tuple[Ints, Floats] = np.empty(0, np.int64), self._first_need

    def ranked(
        self, outset: Outset, taken: Collection[int]
    ) -> Iterator[tuple[float, GroupQuestion]]:
        """With the share of all rows that each is expected to put right. It leaves out `taken`."""
        hops = _HOPS_IF_BLURRED if self._clustering.regions["is_blurred"] else _HOPS
        lines, asked = outset.placements.work.assigned, {*taken}
        sought = self._sought_questions(outset, asked)
        for worth, row, at_stake in self.neediest(outset, taken, hops=hops):
            is_due = (len(lines) + len(asked) - len(taken)) % _SEEKING_EVERY == _SEEKING_EVERY // 2
            if is_due and (question := next(sought, None)):
                asked.add(question.row)
                yield worth, question
            if row not in asked:
                asked.add(row)
                offered = self.offered([row], outset)
                yield worth, GroupQuestion(row, offered, rows_at_stake(at_stake))

    def neediest(
        self, outset: Outset, taken: Collection[int], known: Ints | None = None, hops: int = _HOPS
    ) -> Iterator[tuple[float, int, int]]:
        """Each one's worth, row and rows at stake. `known` are further rows that are new to it."""
        askable, placements, graph = self._askable, outset.placements, self._askable.space.graph
        is_done = placements.settled | placements.is_pinned
        given, is_open = placements.work.assigned, ~is_done
        is_open[[*taken]] = False
        is_unsure = ~given.decided & (given.sources == "person")
        need = self._need_after(given[is_unsure | np.isin(given.ids, outset.new.assigned.ids)])
        if known is not None and len(known):
            need = _after(need, askable.reach(np.unique(known)), len(np.unique(known)))
        need = need * ~is_done[askable.rows]
        # Of copies, one is asked about, and none once the user has seen any.
        originals = askable.space.originals
        is_first = originals == np.arange(len(originals))
        is_first[originals[~is_open[askable.rows]]] = False
        while is_first.any():
            around = need
            for _ in range(hops):
                around = graph @ around
            best = int(np.where(is_first, around, -1).argmax())
            row = int(askable.rows[best])
            is_first[best] = is_open[row] = False
            before, need = need, _after(need, askable.reach([row]))
            met = float((before - need).mean())
            yield _WORTH_OF_A_NEED * met, row, max(round(met * len(is_open)), 1)
        yield from ((0.0, row, 1) for row in np.flatnonzero(is_open).tolist())

    def likeliest_of(
        self, row: int, groups: list[int], examples: Examples, outset: Outset
    ) -> list[int]:
        """These `groups`, the likeliest first. Those `examples` may be newer than the version."""
        scores = dict.fromkeys(groups, 0.0)
        if (likeliest := self._likeliest) is None:
            ids, chances = outset.labels[[row]], np.array([_BY_NEIGHBOURS])
        else:
            place = self._places(np.array([row]))[0]
            ids, chances = self._ids[likeliest.clusters[place]], likeliest.chances[place]
        heard = self._askable.reach([row])[self._askable.place[examples.rows]] + 1e-5
        shares = np.bincount(examples.places, _BY_NEIGHBOURS * heard / heard.sum())
        for group, score in zip(np.r_[ids, examples.ids], np.r_[chances, shares], strict=True):
            if group in scores:
                scores[group] += score
        return sorted(groups, key=lambda group: -scores[group])

    def offered(self, rows: Ints | Sequence[int], outset: Outset) -> list[int]:
        """The likeliest groups of these rows, among those that they may join."""
        return self._offer(rows, outset, self._askable.reach(rows) / len(rows))

    def points_of(self, rows: Ints) -> Floats:
        return np.asarray(self._askable.space.points[self._askable.place[rows]])

    def originals(self) -> Ints:
        """For each row, the first of its copies."""
        askable = self._askable
        originals = np.arange(len(askable.place))
        originals[askable.rows] = askable.rows[askable.space.originals]
        return originals

    def disagrees(self, rows: Ints, groups: Ints) -> Bools:
        """Whether the model would put each row in another group, but for what was said of it."""
        if self._likeliest is None:
            return np.zeros(len(rows), bool)
        likeliest = self._ids[self._likeliest.clusters[self._places(rows), 0]]
        return np.asarray((likeliest != groups) & np.isin(groups, self._taught))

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
            chance = np.where(np.isin(lines.groups, self._taught), found, UNKNOWN)
        believed = belief(chance, reliability.of_people(lines.people))
        believed = np.where(lines.is_unread, belief_in_unread(lines, chance), believed)
        saved = self._beliefs[:, 0] * size + self._beliefs[:, 1]
        _, own, kept = np.intersect1d(lines.events * size + lines.rows, saved, return_indices=True)
        believed[own] = self._beliefs[kept, 2]
        return 1 - believed

    def _sought_questions(self, outset: Outset, asked: set[int]) -> Iterator[GroupQuestion]:
        """A rare listed group causes little doubt, so no other question would find it."""
        placements, originals = outset.placements, self.originals()
        seen = {*originals[placements.settled | placements.is_pinned].tolist()}
        seen.update(originals[placements.work.assigned.rows].tolist())
        for row, id in self._sought.tolist():
            group = outset.groups[id]
            is_wanted = id in outset.groups.listed_ids and not group.is_assigned
            if is_wanted and row not in asked and originals[row] not in seen:
                seen.add(int(originals[row]))
                offered = [*dict.fromkeys([id, *self.offered([row], outset)])]
                reason = f"No answer has put a row in {group.title} yet. This may be one."
                yield GroupQuestion(row, offered[:OFFERED], reason)

    @cached_property
    def _first_need(self) -> Floats:
        rows = self._askable.rows
        if self._likeliest is None:
            return np.ones(len(rows), np.float32)
        return np.asarray(self._likeliest.need[self._places(rows)])

    def _places(self, rows: Ints) -> Ints:
        """In `LikeliestGroups`, which lacks the rows outside a training sample."""
        assert self._likeliest is not None
        kept, askable = self._likeliest.rows, self._askable
        places = kept.searchsorted(rows).clip(max=len(kept) - 1)
        return np.where(
            kept[places] == rows, places, kept.searchsorted(askable.rows[askable.place[rows]])
        )

    def _need_after(self, given: AssignmentLines) -> Floats:
        with self._lock:
            ids, need = self._taken_in
            if not np.array_equal(ids, given.ids[: len(ids)]):
                ids, need = ids[:0], self._first_need
            new = given[len(ids) :]
            is_few = len(new.firsts) <= _MOST_SPREAD_SINGLY
            for rows in [rows for _, rows, _ in new.each()] if is_few else [new.rows]:
                need = _after(need, self._askable.reach(rows), len(rows))
            self._taken_in = given.ids, need
            return need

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
        is_open = np.isin(self._ids, [*outset.ids, *outset.groups.listed_ids]) & ~np.isin(
            self._ids, closed
        )
        return [*self._ids[is_open][np.argsort(-scores[is_open], kind="stable")[:OFFERED]].tolist()]
