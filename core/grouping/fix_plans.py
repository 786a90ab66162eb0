"""Turns what a person did to today's clusters into a fix, which names rows and lasting ids."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..errors import LinkwiseError
from ..evidence.fixes import Fixes
from ..evidence.other import other_group
from ..records import ASIDE, Bools, Fix, FixKind, Ints, Work, ids_in
from .outset import Outset

_MOST_STRAYS = 0.1  # of a selection. With more, they are what the person meant.
_LEAST_COMPANY = 0.5  # of a row's neighbours. With fewer selected, it may be a stray.
_FOLLOWING_COMPANY = 0.6  # with more, a row that the lasso missed comes along
_SWALLOWED = 0.9  # a cluster that loses this share of its rows is gone
_MOST_CHANGED = 0.2  # of the rows that a person judged, by others meanwhile


@dataclass(frozen=True)
class Planner:
    outset: Outset
    work: Work
    neighbours: Callable[[], Ints]
    new_id: Callable[[], int]

    @property
    def labels(self) -> Ints:
        """As the fixes so far leave them."""
        return self.outset.labels

    def members(self, cluster: int, may_be_locked: bool = False) -> Ints:
        rows = np.flatnonzero(self.labels == cluster)
        if not len(rows):
            raise LinkwiseError(f"There is no cluster {cluster}. It may have been merged away.")
        if not may_be_locked and self._fixes.locked[rows].any():
            raise LinkwiseError(f"Cluster {cluster} is locked. Unlock it first.")
        return rows

    def place(self, kind: FixKind, rows: Ints, cluster: int | None, exact: bool) -> Fix:
        """Group, move, make a cluster of, or set aside.

        Unless it is `exact`, strays are left out, and rows that the selection surrounds follow it.
        """
        if cluster is not None:
            self.members(cluster)
        chosen, rows = rows, rows[~self._fixes.locked[rows]]
        if not len(rows):
            raise LinkwiseError("Those rows are all in locked clusters. Unlock them first.")
        home = self.new_id() if kind == "new" else ASIDE if kind == "aside" else cluster
        if home is None:
            home = self._commonest(rows)
        if not exact:
            rows = rows[~self._are_strays(rows, home)]
        followers = self._last_of_their_clusters(rows, home)
        if not exact and kind != "aside":
            followers = np.union1d(followers, self._surrounded(rows, home))
        strays = np.setdiff1d(chosen, rows)
        followers = np.setdiff1d(followers, strays)
        return self._checked(Fix(kind, rows, home, len(self.labels), 0, followers, strays=strays))

    def bring_back(self, rows: Ints) -> Fix:
        """A cluster that went with its rows comes back with them."""
        if not len(rows := rows[self._fixes.aside[rows]]):
            raise LinkwiseError("None of those rows is set aside.")
        fix = Fix("back", rows, ASIDE, len(self.labels))
        fixes = replace(self._fixes, standing=[*self._fixes.standing, fix])
        outset = replace(self.outset, fixes=fixes)
        parts = outset.parts(outset.suggested, outset.decided_at)
        homes = np.where(fixes.pinned.event > 0, fixes.pinned.group, parts)[rows]
        return replace(fix, change=len(np.setdiff1d(homes, [ASIDE, *self.outset.groups])))

    def merge(self, kept: int, gone: int) -> Fix:
        if kept == gone:
            raise LinkwiseError(f"Cluster {kept} cannot be merged with itself.")
        rows, peers = self.members(gone), self.members(kept)
        return self._checked(Fix("merge", rows, kept, len(self.labels), 0, peers, gone))

    def split(self, cluster: int, rows: Ints) -> Fix:
        members = self.members(cluster)
        rows, peers = np.intersect1d(rows, members), np.setdiff1d(members, rows)
        if not len(rows) or not len(peers):
            raise LinkwiseError(f"A split needs some of cluster {cluster}'s rows, but not all.")
        return self._checked(Fix("split", rows, self.new_id(), len(self.labels), 0, peers, cluster))

    def lock(self, cluster: int, locked: bool) -> Fix:
        rows = self.members(cluster, may_be_locked=True)
        if self._fixes.locked[rows].all() if locked else not self._fixes.locked[rows].any():
            raise LinkwiseError(f"Cluster {cluster} is {'already' if locked else 'not'} locked.")
        return Fix("lock" if locked else "unlock", rows, cluster, len(self.labels))

    def as_left_since(self, parts: Sequence[Ints], groups: Sequence[int], event: int) -> list[Ints]:
        """These rows of `groups`, which were shown at `event`, but for those put elsewhere since.

        What a refinement has done meanwhile does not count, and what a person has done stands.
        """
        is_gone, is_reshaped = self._fixes.aside.copy(), np.zeros(len(self.labels), bool)
        is_elsewhere = ~np.isin(self.labels, self._fixes.surviving(np.array(groups, np.int64)))
        for each in self._fixes.standing:
            if each.id > event and each.kind != "unsure":
                is_gone[each.rows] |= is_elsewhere[each.rows]
                is_reshaped[np.r_[each.rows, each.peers]] |= each.kind in ("merge", "split")
        if self._fixes.locked[np.concatenate(parts)].any():
            raise LinkwiseError("Some of those rows are in a locked cluster. Unlock it first.")
        if max((is_gone | is_reshaped)[rows].mean() for rows in parts) > _MOST_CHANGED:
            raise LinkwiseError("Someone has regrouped those rows meanwhile.")
        return [rows[~is_gone[rows]] for rows in parts]

    def continued_groups(self, parts: Sequence[Ints], named: Collection[int]) -> list[int]:
        """For each of these sets of rows, the group that it would go on as, or else `ASIDE`.

        A name counts most, then the rows that were put in the group by hand, and then its others.
        """
        ids, shared, sizes = self._overlaps(parts, np.ones(len(self.labels), bool))
        _, pinned, all_pinned = self._overlaps(parts, self._fixes.pinned.event > 0)
        is_allowed = 2 * shared >= np.minimum(shared.sum(1, keepdims=True), sizes).clip(min=1)
        is_allowed &= 2 * shared.sum(0) > sizes
        worth = shared / shared.sum() + pinned / all_pinned.clip(min=1) + 2 * np.isin(ids, [*named])
        part, group = linear_sum_assignment(worth * is_allowed, maximize=True)
        found = np.full(len(parts), ASIDE)
        found[part] = np.where(is_allowed[part, group], ids[group], ASIDE)
        return [*found.tolist()]

    def make_groups(
        self, parts: Sequence[Ints], continued: Sequence[int]
    ) -> tuple[list[int], list[Fix]]:
        """The ids that these sets of rows get, and the splits and merges that make each a group.

        No other row changes its group, but for the last few of one that ends.
        """
        labels, size, other = self.labels, len(self.labels), other_group(self._fixes.standing)
        homes = [self.new_id() if each == ASIDE else each for each in continued]
        after, made = labels.copy(), []
        for rows, home in zip(parts, homes, strict=True):
            after[rows] = home
        shown = np.concatenate(parts)

        def staying(group: int) -> Ints:
            return np.sort(shown[(labels[shown] == group) & (after[shown] == group)])

        ids, shared, sizes = self._overlaps(parts, np.ones(size, bool))
        is_ended = (shared.sum(0) >= _SWALLOWED * sizes) & ~np.isin(ids, homes)
        for rows, home, old in zip(parts, homes, continued, strict=True):
            if old == ASIDE:
                source = self._commonest(rows)
                made.append(Fix("split", rows, home, size, 1, staying(source), source))
        for gone, heir in zip(ids[is_ended].tolist(), shared.argmax(0)[is_ended], strict=True):
            after[after == gone] = home = homes[heir]
            rows = np.flatnonzero((labels == gone) & (after == home))
            made.append(Fix("merge", rows, home, size, -(gone != other), staying(home), gone))
        moved = np.concatenate([shown[:0], *(each.rows for each in made)])
        for rows, home in zip(parts, homes, strict=True):
            if len(joining := np.setdiff1d(rows[labels[rows] != home], moved)):
                made.append(Fix("merge", joining, home, size, 0, staying(home)))
        overruled = self._overruled(after, shown)
        return homes, [replace(each, overruled=overruled) for each in made[:1]] + made[1:]

    def pins(self, rows: Ints, cluster: int) -> list[Fix]:
        """For rows that `make_groups` puts there, and that the person picked themselves."""
        return [Fix("move", rows, cluster, len(self.labels))] if len(rows) else []

    def _overlaps(self, parts: Sequence[Ints], counted: Bools) -> tuple[Ints, Ints, Ints]:
        """The groups' ids, the `(parts, groups)` counts of the `counted` rows, and their totals."""
        ids, codes = self.outset.groups, self.labels - ASIDE
        totals = np.bincount(codes, counted)
        shared = np.stack([np.bincount(codes[rows], counted[rows], len(totals)) for rows in parts])
        return ids, shared[:, ids - ASIDE], totals[ids - ASIDE]

    @property
    def _fixes(self) -> Fixes:
        return self.outset.fixes

    def _checked(self, fix: Fix) -> Fix:
        """With its change to the number of clusters, and the answers that it overrules."""
        after = self.labels.copy()
        after[fix.rows] = fix.cluster
        after[fix.peers] = fix.source if fix.kind == "split" else fix.cluster
        overruled = self._overruled(after, np.r_[fix.rows, fix.peers])
        change = self._count(after) - self._count(self.labels)
        return replace(fix, change=change, overruled=overruled)

    def _count(self, labels: Ints) -> int:
        """Of the clusters. "Other" is not one of a fixed number."""
        return len({*ids_in(labels).tolist()} - {other_group(self._fixes.standing)})

    def _overruled(self, after: Ints, concerned: Ints) -> Ints:
        """The answers that the labels `after` go against. It refuses labels of too few clusters."""
        if self._count(after) < min(self._count(self.labels), 2):
            raise LinkwiseError("That would leave fewer than two clusters.")
        answers = self.work.answers
        within = np.isin(answers.a, concerned) & np.isin(answers.b, concerned)
        return answers.ids[~answers.hold_in(after) & (answers.hold_in(self.labels) | within)]

    def _commonest(self, rows: Ints) -> int:
        if not len(placed := rows[self.labels[rows] != ASIDE]):
            raise LinkwiseError("Those rows are all set aside. Move them, or make them a cluster.")
        return int(np.bincount(self.labels[placed]).argmax())

    def _are_strays(self, rows: Ints, home: int) -> Bools:
        """Rows from the edge of a cluster that the selection otherwise leaves alone."""
        company = self.labels == home
        company[rows] = True
        labels = self.labels[rows] - ASIDE
        selected = np.bincount(labels)[labels]
        share_of_cluster = selected / np.bincount(self.labels - ASIDE)[labels]
        is_minor = (selected <= _MOST_STRAYS * len(rows)) & (share_of_cluster < 0.5)
        is_alone = company[self.neighbours()[rows]].mean(1) < _LEAST_COMPANY
        strays = is_alone & is_minor & (self.labels[rows] != home)
        return np.asarray(strays & (strays.sum() <= _MOST_STRAYS * len(rows)))

    def _left_behind(self, rows: Ints, home: int) -> Ints:
        """The other rows of the clusters that the selection takes from, but for pinned ones."""
        sources = np.setdiff1d(self.labels[rows], [home, ASIDE])
        is_free = np.isin(self.labels, sources) & (self._fixes.pinned.event == 0)
        return np.setdiff1d(np.flatnonzero(is_free), rows)

    def _last_of_their_clusters(self, rows: Ints, home: int) -> Ints:
        sizes = np.bincount(self.labels - ASIDE)
        is_gone = np.bincount(self.labels[rows] - ASIDE, None, len(sizes)) >= _SWALLOWED * sizes
        left = self._left_behind(rows, home)
        return np.asarray(left[is_gone[self.labels[left] - ASIDE]])

    def _surrounded(self, rows: Ints, home: int) -> Ints:
        answers, company = self.work.answers, np.zeros(len(self.labels), bool)
        company[rows] = True
        left = np.setdiff1d(self._left_behind(rows, home), np.r_[answers.a, answers.b])
        return np.asarray(left[company[self.neighbours()[left]].mean(1) > _FOLLOWING_COMPANY])
