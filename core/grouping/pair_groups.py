"""Reads pairs as examples of groups, for data whose clusters run into each other.

A *bundle* is a set of rows that links join. One that is apart from several groups founds another.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ..evidence.pair_conflicts import must_components
from ..records import ASIDE, Answers, Ints, ids_in
from .binding import without_contradictions
from .diffusion import Space
from .examples import Examples
from .outset import Outset

# A row that is apart from so many groups, the likeliest first, is taken to be in none.
MOST_TRIES = 4
_WORTH_OF_A_SOFT_ROW = 0.5


@dataclass
class PairGroups:
    rows: list[int] = field(default_factory=list)
    groups: list[int] = field(default_factory=list)
    worth: list[float] = field(default_factory=list)
    anchors: dict[int, int] = field(default_factory=dict)  # by group: its row for comparing
    unplaced: dict[int, set[int]] = field(default_factory=dict)  # by row: the groups it is not in

    @classmethod
    def of(
        cls, outset: Outset, labels: Ints, unused_id: int | None, space: Space | None = None
    ) -> Self:
        """New groups take ids from `unused_id` on, or with None clusters that are no group yet.

        A bundle keeps the label of its most asked rows. If that is barred, `space` finds the next.
        """
        ids, answers = ids_in(labels), outset.answers
        answered, uses = np.unique(np.r_[answers.a, answers.b], return_counts=True)
        nearness = uses[:, None] * (labels[answered, None] == ids).astype(float)
        if space is not None:
            nearness += space.membership(labels, ids, answered) / len(answered)
        found, pinned = cls(), outset.placements.pinned.group
        is_open = ~np.isin(ids, outset.groups.locked)
        for row in np.flatnonzero(outset.placements.assigned & ~outset.placements.locked).tolist():
            found.anchors.setdefault(int(pinned[row]), row)
        firm = {*answers.a[answers.hard].tolist(), *answers.b[answers.hard].tolist()}
        placed: dict[int, int] = {}
        for bundle, (rows, apart) in _bundles(answers, pinned).items():
            barred = {placed[each] for each in apart if each in placed}
            near = nearness[np.searchsorted(answered, rows)].sum(0)
            ranked = ids[is_open][np.argsort(-near[is_open], kind="stable")].tolist()
            ranked = [each for each in ranked if each not in barred]
            is_placed = pinned[rows].max() != ASIDE
            is_new = len(barred & found.anchors.keys()) >= min(MOST_TRIES, len(found.anchors))
            if is_placed:
                group = int(pinned[rows][pinned[rows] != ASIDE][0])
            elif is_new and ranked and ranked[0] in {*labels[rows].tolist()} - found.anchors.keys():
                group = ranked[0]
            elif (is_new or not ranked) and unused_id is not None:
                group, unused_id = unused_id, unused_id + 1
            elif ranked:
                group = _first(ranked, but=found.anchors if is_new else ())
            else:
                continue
            placed[bundle] = group
            if is_placed or is_new or len(rows) > 1:
                found.anchors.setdefault(group, int(rows[0]))
                found._add(rows, group, [1 if e in firm else _WORTH_OF_A_SOFT_ROW for e in rows])
            else:
                found.unplaced[int(rows[0])] = barred
                if group != outset.suggested[rows[0]]:
                    found._add(rows, group, [0])
        return found

    def examples(self) -> Examples:
        rows, groups = np.array(self.rows, int), np.array(self.groups, int)
        return Examples.single(rows, groups, np.array(self.worth))

    def _add(self, rows: Ints, group: int, worth: list[float]) -> None:
        self.rows += rows.tolist()
        self.groups += [group] * len(rows)
        self.worth += worth


def _first(ranked: list[int], but: Collection[int]) -> int:
    return next((each for each in ranked if each not in but), ranked[0])


def _bundles(answers: Answers, pinned: Ints) -> dict[int, tuple[Ints, set[int]]]:
    """Each one's rows and the bundles that it is apart from, oldest first but for pinned ones.

    A soft answer counts as a firm one, unless it contradicts those.
    """
    answers = answers[np.lexsort((-answers.ids, ~answers.hard))]
    answers = replace(answers, kinds=np.where(answers.together, "must", "cannot"))
    answers = answers[without_contradictions(answers, len(pinned))]
    answers = answers[np.argsort(answers.ids, kind="stable")]
    bundle_of = must_components(answers, len(pinned)).tolist()
    rows, apart = defaultdict[int, dict[int, None]](dict), defaultdict[int, set[int]](set)
    for a, b, together in zip(
        answers.a.tolist(), answers.b.tolist(), answers.together.tolist(), strict=True
    ):
        rows[bundle_of[a]][a] = rows[bundle_of[b]][b] = None
        if not together:
            apart[bundle_of[a]].add(bundle_of[b])
            apart[bundle_of[b]].add(bundle_of[a])
    found = {bundle: (np.array([*own]), apart[bundle]) for bundle, own in rows.items()}
    return dict(sorted(found.items(), key=lambda each: bool(pinned[each[1][0]].max() == ASIDE)))
