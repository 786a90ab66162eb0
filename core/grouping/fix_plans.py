"""Turns what a person did to today's clusters into a fix, which names only rows."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import LinkwiseError
from ..evidence.fixes import Fixes, labels_after, remaining_clusters
from ..records import ASIDE, Answers, Bools, Fix, FixKind, Floats, Ints
from .fix_evidence import covered_regions
from .regions import Regions

_MOST_STRAYS = 0.1  # of a selection. With more, they are what the person meant.
_LEAST_COMPANY = 0.5  # of a row's neighbours. With fewer selected, it may be a stray.
_STAND_INS = 3


@dataclass(frozen=True)
class Planner:
    labels: Ints  # as the fixes so far leave them
    confidence: Floats
    regions: Regions
    fixes: Fixes
    answers: Answers
    unused_id: int

    def members(self, cluster: int, may_be_locked: bool = False) -> Ints:
        rows = np.flatnonzero(self.labels == cluster)
        if not len(rows):
            raise LinkwiseError(f"There is no cluster {cluster}. It may have been merged away.")
        if not may_be_locked and self.fixes.locked[rows].any():
            raise LinkwiseError(f"Cluster {cluster} is locked. Unlock it first.")
        return rows

    def place(self, kind: FixKind, rows: Ints, cluster: int | None, neighbours: Ints | None) -> Fix:
        """Group, move, make a cluster of, or set aside. With `neighbours`, strays are left out."""
        target = rows[:0] if cluster is None else self.members(cluster)
        chosen, rows = rows, rows[~self.fixes.locked[rows]]
        if not len(rows):
            raise LinkwiseError("Those rows are all in locked clusters. Unlock them first.")
        home = {"aside": ASIDE, "new": self.unused_id}.get(kind, cluster)
        if home is None:
            home = self._commonest(rows)
        if neighbours is not None:
            rows = rows[~self._are_strays(rows, home, neighbours)]
        stays = remaining_clusters(self.labels, rows)
        gone = len(np.setdiff1d(self.labels, [*stays, home, ASIDE]))
        rivals = [rows[:0]]
        if kind == "new":
            rivals += [self._stand_ins(self.members(each, True), rows) for each in stays]
        elif kind == "move":
            sources = np.intersect1d(stays[stays != home], self.labels[rows])
            rivals.append(self._one_a_region(np.flatnonzero(np.isin(self.labels, sources)), rows))
        fix = Fix(
            kind,
            rows,
            home,
            len(self.labels),
            change=(kind == "new") - gone,
            peers=self._stand_ins(target, rows),
            rivals=np.concatenate(rivals),
            strays=np.setdiff1d(chosen, rows),
        )
        return self._checked(fix)

    def bring_back(self, rows: Ints) -> Fix:
        if not len(rows := rows[self.fixes.aside[rows]]):
            raise LinkwiseError("None of those rows is set aside.")
        # A cluster that went with its rows comes back with the last of them.
        away = np.setdiff1d(np.flatnonzero(self.fixes.aside), rows)
        undone = [
            fix.change
            for fix in self.fixes.standing
            if fix.kind == "aside" and np.isin(fix.rows, rows).any()
            if not np.isin(fix.rows, away).any()
        ]
        return Fix("back", rows, ASIDE, len(self.labels), -sum(undone))

    def merge(self, kept: int, gone: int) -> Fix:
        if kept == gone:
            raise LinkwiseError(f"Cluster {kept} cannot be merged with itself.")
        rows, peers = self.members(gone), self.members(kept)
        return self._checked(Fix("merge", rows, kept, len(self.labels), -1, peers))

    def split(self, cluster: int, rows: Ints) -> Fix:
        members = self.members(cluster)
        rows, peers = np.intersect1d(rows, members), np.setdiff1d(members, rows)
        if not len(rows) or not len(peers):
            raise LinkwiseError(f"A split needs some of cluster {cluster}'s rows, but not all.")
        return self._checked(Fix("split", rows, self.unused_id, len(self.labels), 1, peers))

    def lock(self, cluster: int, locked: bool) -> Fix:
        rows = self.members(cluster, may_be_locked=True)
        if self.fixes.locked[rows].all() if locked else not self.fixes.locked[rows].any():
            raise LinkwiseError(f"Cluster {cluster} is {'already' if locked else 'not'} locked.")
        return Fix("lock" if locked else "unlock", rows, cluster, len(self.labels))

    def _checked(self, fix: Fix) -> Fix:
        """With the answers that it overrules."""
        after, answers = labels_after(self.labels, [fix]), self.answers
        clusters = len(np.setdiff1d(self.labels, ASIDE))
        if fix.change < 0 and clusters + fix.change < 2:
            raise LinkwiseError("That would leave fewer than two clusters.")
        concerned = np.r_[fix.rows, fix.peers]
        within = np.isin(answers.a, concerned) & np.isin(answers.b, concerned)
        defied = ~answers.hold_in(after) & (answers.hold_in(self.labels) | within)
        return replace(fix, overruled=answers.ids[defied])

    def _commonest(self, rows: Ints) -> int:
        if not len(placed := rows[self.labels[rows] != ASIDE]):
            raise LinkwiseError("Those rows are all set aside. Move them, or make them a cluster.")
        return int(np.bincount(self.labels[placed]).argmax())

    def _are_strays(self, rows: Ints, home: int, neighbours: Ints) -> Bools:
        """Rows from the edge of a cluster that the selection otherwise leaves alone."""
        company = self.labels == home
        company[rows] = True
        labels = self.labels[rows] - ASIDE
        selected = np.bincount(labels)[labels]
        share_of_cluster = selected / np.bincount(self.labels - ASIDE)[labels]
        is_minor = (selected <= _MOST_STRAYS * len(rows)) & (share_of_cluster < 0.5)
        is_alone = company[neighbours[rows]].mean(1) < _LEAST_COMPANY
        strays = is_alone & is_minor & (self.labels[rows] != home)
        return np.asarray(strays & (strays.sum() <= _MOST_STRAYS * len(rows)))

    def _one_a_region(self, members: Ints, selected: Ints) -> Ints:
        """A row from each region that lies mostly in the rest of these clusters."""
        members = np.setdiff1d(members, selected)
        present, first = np.unique(self.regions.of_row[members], return_index=True)
        return members[first[np.isin(present, covered_regions(self.regions, members))]]

    def _stand_ins(self, members: Ints, selected: Ints) -> Ints:
        """The surest row of each of the few regions that hold most of the rest of a cluster."""
        members = np.setdiff1d(members, selected)
        of_row = self.regions.of_row[members]
        inside = np.bincount(of_row, self.confidence[members], len(self.regions))
        weight = inside * (inside / np.bincount(self.regions.of_row)) ** 2
        best = np.argsort(-weight)[:_STAND_INS]
        groups = (members[of_row == region] for region in best[weight[best] > 0.25 * weight.max()])
        return np.array([rows[self.confidence[rows].argmax()] for rows in groups], np.int64)
