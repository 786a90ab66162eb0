"""Turns what a person did to today's clusters into a fix, which names rows and lasting ids."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..errors import LinkwiseError
from ..evidence import verdicts
from ..evidence.groups import Groups
from ..evidence.placements import Placements
from ..records import ASIDE, Bools, Fix, FixKind, Ints, ids_in
from .outset import Outset

_MOST_STRAYS = 0.1  # of a selection. With more, they are what the person meant.
_LEAST_COMPANY = 0.5  # of a row's neighbours. With fewer selected, it may be a stray.
_FOLLOWING_COMPANY = 0.6  # with more, a row that the lasso missed comes along
_SWALLOWED = 0.9  # a cluster that loses this share of its rows is gone
_MOST_CHANGED = 0.2  # of the rows that a person judged, by others meanwhile


@dataclass(frozen=True)
class Planner:
    outset: Outset
    neighbours: Callable[[], Ints]
    new_id: Callable[[], int]

    @property
    def labels(self) -> Ints:
        """As the fixes so far leave them."""
        return self.outset.labels

    def members(self, cluster: int, may_be_locked: bool = False) -> Ints:
        rows = np.flatnonzero(self.labels == cluster)
        if not len(rows):
            raise self._groups.missing(cluster)
        if not may_be_locked and self._placements.locked[rows].any():
            raise LinkwiseError(f"{self._groups[cluster].title} is locked. Unlock it first.")
        return rows

    def place(self, kind: FixKind, rows: Ints, cluster: int | None, exact: bool) -> Fix:
        """Group, move, make a cluster of, or set aside.

        Unless it is `exact`, strays are left out, and rows that the selection surrounds follow it.
        """
        if cluster is not None:
            self.members(cluster)
        chosen, rows = rows, rows[~self._placements.locked[rows]]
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
        if not len(rows := rows[self._placements.aside[rows]]):
            raise LinkwiseError("None of those rows is set aside.")
        fix = Fix("back", rows, ASIDE, len(self.labels))
        work = self._placements.work
        with_it = replace(work, fixes=[*work.fixes, replace(fix, id=work.last_event + 1)])
        placements = replace(self._placements, work=with_it)
        outset = replace(self.outset, placements=placements)
        parts = outset.parts(outset.suggested, outset.decided_at)
        homes = np.where(placements.is_pinned, placements.pinned.group, parts)[rows]
        return replace(fix, change=len(np.setdiff1d(homes, [ASIDE, *self.outset.ids])))

    def merge(self, kept: int, gone: int) -> Fix:
        """A group with a name outlasts one without."""
        if self._groups[gone].name and not self._groups[kept].name:
            kept, gone = gone, kept
        if kept == gone:
            raise LinkwiseError(f"{self._groups[kept].title} cannot be merged with itself.")
        rows, peers = self.members(gone), self.members(kept)
        return self._checked(Fix("merge", rows, kept, len(self.labels), 0, peers, gone))

    def split(self, cluster: int, rows: Ints) -> Fix:
        members = self.members(cluster)
        rows, peers = np.intersect1d(rows, members), np.setdiff1d(members, rows)
        if not len(rows) or not len(peers):
            title = self._groups[cluster].title
            raise LinkwiseError(f"A split needs some of the rows of {title}, but not all.")
        return self._checked(Fix("split", rows, self.new_id(), len(self.labels), 0, peers, cluster))

    def lock(self, cluster: int, locked: bool) -> Fix:
        rows = self.members(cluster, may_be_locked=True)
        if np.all(self._placements.locked[rows] == locked):
            title = self._groups[cluster].title
            raise LinkwiseError(f"{title} is {'already' if locked else 'not'} locked.")
        return Fix("lock" if locked else "unlock", rows, cluster, len(self.labels))

    def keep(self, *clusters: int) -> Fix:
        """One whole, or two apart."""
        rows, *peers = (self.members(each, may_be_locked=True) for each in clusters)
        if self._groups.other in clusters:
            raise LinkwiseError('"Other" is not a group that a refinement could split or merge.')
        if not peers:
            return self._checked(Fix("whole", rows, clusters[0], len(self.labels)))
        one, other = clusters
        if one == other:
            raise LinkwiseError(f"{self._groups[one].title} cannot be kept from itself.")
        return self._checked(Fix("apart", rows, one, len(self.labels), 0, peers[0], other))

    def as_left_since(self, parts: Sequence[Ints], groups: Sequence[int], event: int) -> list[Ints]:
        """These rows of `groups`, which were shown at `event`, but for those put elsewhere since.

        What a refinement has done meanwhile does not count, and what a person has done stands.
        """
        is_gone, is_reshaped = self._placements.aside.copy(), np.zeros(len(self.labels), bool)
        is_elsewhere = ~np.isin(self.labels, self._groups.surviving(np.array(groups, np.int64)))
        assigned = self._placements.work.assigned
        put = [assigned.rows[assigned.decided & (assigned.ids > event)]]
        for each in (each for each in self._placements.work.fixes if each.id > event):
            put.append(each.rows)
            if each.joins or (each.divides and each.founds):
                is_reshaped[np.r_[each.rows, each.peers]] = True
        is_gone[np.concatenate(put)] |= is_elsewhere[np.concatenate(put)]
        if self._placements.locked[np.concatenate(parts)].any():
            raise LinkwiseError("Some of those rows are in a locked cluster. Unlock it first.")
        if max((is_gone | is_reshaped)[rows].mean() for rows in parts) > _MOST_CHANGED:
            raise LinkwiseError("Someone has regrouped those rows meanwhile.")
        return [rows[~is_gone[rows]] for rows in parts]

    def continued_groups(self, parts: Sequence[Ints]) -> list[int]:
        """For each of these sets of rows, the group that it would go on as, or else `ASIDE`.

        A name counts most, then the rows that were put in the group by hand, and then its others.
        """
        ids, shared, sizes = self._overlaps(parts, np.ones(len(self.labels), bool))
        _, pinned, all_pinned = self._overlaps(parts, self._placements.is_pinned)
        is_allowed = 2 * shared >= np.minimum(shared.sum(1, keepdims=True), sizes).clip(min=1)
        is_allowed &= 2 * shared.sum(0) > sizes
        is_named = np.isin(ids, [*self._groups.names])
        worth = shared / shared.sum() + pinned / all_pinned.clip(min=1) + 2 * is_named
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
        labels, size, other = self.labels, len(self.labels), self._groups.other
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
        ids, codes = self.outset.ids, self.labels - ASIDE
        totals = np.bincount(codes, counted)
        shared = np.stack([np.bincount(codes[rows], counted[rows], len(totals)) for rows in parts])
        return ids, shared[:, ids - ASIDE], totals[ids - ASIDE]

    @property
    def _placements(self) -> Placements:
        return self.outset.placements

    @property
    def _groups(self) -> Groups:
        return self.outset.groups

    def _checked(self, fix: Fix) -> Fix:
        """With its change to the number of clusters, and the answers that it overrules."""
        after = self.labels.copy()
        after[fix.rows] = fix.cluster
        after[fix.peers] = fix.cluster_of_peers
        overruled = self._overruled(after, np.r_[fix.rows, fix.peers])
        change = self._count(after) - self._count(self.labels)
        return replace(fix, change=change, overruled=overruled)

    def _count(self, labels: Ints) -> int:
        """Of the clusters. "Other" is not one of a fixed number."""
        return len({*ids_in(labels).tolist()} - {self._groups.other})

    def _overruled(self, after: Ints, concerned: Ints) -> Ints:
        """The answers that the labels `after` go against. It refuses labels of too few clusters."""
        if self._count(after) < min(self._count(self.labels), 2):
            raise LinkwiseError("That would leave fewer than two clusters.")
        answers = self._placements.work.answers
        within = np.isin(answers.a, concerned) & np.isin(answers.b, concerned)
        defied = answers.ids[~answers.hold_in(after) & (answers.hold_in(self.labels) | within)]
        ended = [
            each.id
            for each in self._placements.work.fixes
            if each.is_verdict and verdicts.holds(each, self.labels)
            if not verdicts.holds(each, after)
        ]
        return np.union1d(defied, np.array(ended, np.int64))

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
        is_free = np.isin(self.labels, sources) & ~self._placements.is_pinned
        return np.setdiff1d(np.flatnonzero(is_free), rows)

    def _last_of_their_clusters(self, rows: Ints, home: int) -> Ints:
        sizes = np.bincount(self.labels - ASIDE)
        is_gone = np.bincount(self.labels[rows] - ASIDE, None, len(sizes)) >= _SWALLOWED * sizes
        left = self._left_behind(rows, home)
        return np.asarray(left[is_gone[self.labels[left] - ASIDE]])

    def _surrounded(self, rows: Ints, home: int) -> Ints:
        answers, company = self._placements.work.answers, np.zeros(len(self.labels), bool)
        company[rows] = True
        left = np.setdiff1d(self._left_behind(rows, home), np.r_[answers.a, answers.b])
        return np.asarray(left[company[self.neighbours()[left]].mean(1) > _FOLLOWING_COMPANY])
