"""Makes the fixes hold for their own rows, whatever the model has made of them."""

from dataclasses import dataclass

import numpy as np

from ..evidence.fixes import Fixes
from ..records import ASIDE, Answers, Bools, Fix, Floats, Ints
from .binding import bind
from .fix_evidence import covered_regions
from .regions import Regions

_FREE = -1


@dataclass(frozen=True)
class Pins:
    """Clusters are columns of a membership here, and not yet ids."""

    cluster: Ints  # of each row, or `_FREE`
    count: int
    locked: dict[int, int]  # for each locked cluster, the first row that came after its lock
    aside: Bools

    @property
    def held(self) -> Bools:
        return np.asarray((self.cluster != _FREE) | self.aside)

    def imposed_on(self, membership: Floats) -> Floats:
        if not self.held.any():
            return membership
        membership = np.pad(membership, ((0, 0), (0, self.count - membership.shape[1]))) + 1e-9
        for cluster, newer in self.locked.items():
            membership[:newer, cluster] = 0
        rows = np.flatnonzero(self.cluster != _FREE)
        membership[rows] = 0
        membership[rows, self.cluster[rows]] = 1
        return np.asarray(membership / membership.sum(1, keepdims=True).clip(min=1e-12))

    def decide(self, membership: Floats, answers: Answers, belief: Floats) -> Ints:
        """Each row's cluster. A firm answer outranks a fix for its own rows, but not a lock."""
        membership = self.imposed_on(membership)
        labels: Ints = membership.argmax(1)
        unlocked = np.setdiff1d(np.arange(self.count), [*self.locked])
        if len(unlocked) and len(answers):
            rows = np.union1d(answers.a, answers.b)
            labels[rows] = unlocked[bind(membership[:, unlocked], answers, belief)[rows]]
        return np.where(self.aside, ASIDE, labels)


def pin(
    membership: Floats, fixes: Fixes, regions: Regions, last_answer: int, most: int | None
) -> tuple[Floats, Pins]:
    """Plays the fixes in order on `membership`, which may gain and lose columns."""
    board = _Board(membership, regions)
    for fix in fixes.placing:
        board.play(fix, revisable=last_answer > fix.id)
    while most and board.fold_spare_cluster(most, fixes.aside):
        pass
    return board.result(fixes.aside, fixes.locked)


class _Board:
    def __init__(self, membership: Floats, regions: Regions) -> None:
        self._membership, self._regions = membership, regions
        self._labels: Ints = membership.argmax(1)
        self._pinned = np.full(len(membership), _FREE)
        self._count: int = membership.shape[1]
        self._locked: dict[int, int] = {}
        self._folded: dict[int, int] = {}

    def play(self, fix: Fix, revisable: bool) -> None:
        if fix.kind in ("merge", "split"):
            self._relate(fix, revisable)
            return
        home = self._commonest(fix.peers if len(fix.peers) else fix.rows)
        if fix.kind == "lock":
            if home in self._locked or not self._fills(fix.rows, home):
                home = self._new_cluster()
            self._locked[home] = fix.size
        elif fix.kind == "new" and home in self._labels[fix.rivals]:
            home = self._new_cluster()
        self._place(fix.rows, home)

    def fold_spare_cluster(self, most: int, aside: Bools) -> bool:
        """Where a fix had to open a cluster, the two that are most alike make room for it."""
        used = np.unique(self._labels[~aside])
        if len(used) <= most:
            return False
        used = np.setdiff1d(used[used < self._membership.shape[1]], [*self._locked])
        shares = self._membership[:, used]
        overlap = shares.T @ shares / shares.sum(0)[:, None].clip(min=1e-12)
        overlap[np.isin(used, self._pinned)] = -1
        np.fill_diagonal(overlap, -1)
        if overlap.max(initial=-1) < 0:
            return False
        gone, heir = used[[*divmod(int(overlap.argmax()), len(used))]].tolist()
        self._fold(gone, heir)
        return True

    def result(self, aside: Bools, in_lock: Bools) -> tuple[Floats, Pins]:
        membership = self._membership
        if self._count > membership.shape[1] or self._folded:
            membership = np.pad(membership, ((0, 0), (0, self._count - membership.shape[1])))
        for gone, heir in self._folded.items():
            membership[:, heir] += membership[:, gone]
        # Only a fix takes a cluster away. One that the model left empty is filled later.
        emptied = np.setdiff1d(self._membership.argmax(1), self._labels[~aside])
        unused = np.setdiff1d(np.arange(self._membership.shape[1], self._count), self._labels)
        kept = np.setdiff1d(np.arange(self._count), [*emptied, *unused, *self._folded])
        place = np.full(self._count + 1, _FREE)  # the last entry is for `_FREE` itself
        place[kept] = np.arange(len(kept))
        pinned = place[self._pinned]
        locked = {int(place[c]): newer for c, newer in self._locked.items() if c in kept}
        for cluster, newer in locked.items():
            outsiders = (pinned == cluster) & ~in_lock
            pinned[:newer][outsiders[:newer]] = _FREE
        pins = Pins(pinned, len(kept), locked, aside)
        return pins.imposed_on(membership[:, kept] if len(kept) < self._count else membership), pins

    def _relate(self, fix: Fix, revisable: bool) -> None:
        if not len(fix.peers):
            return
        own, home = self._commonest(fix.rows), self._commonest(fix.peers)
        rows, peers = fix.rows, fix.peers
        if revisable:
            rows, peers = self._faithful(rows, own), self._faithful(peers, home)
        if fix.kind == "split":
            own = self._new_cluster() if own == home else own
        else:
            if own != home and self._fills(fix.rows, own):
                self._fold(own, home)
            own = home
        self._place(rows, own)
        self._place(peers, home)

    def _fold(self, gone: int, heir: int) -> None:
        self._folded[gone] = heir
        self._labels[self._labels == gone] = heir
        self._pinned[self._pinned == gone] = heir

    def _faithful(self, rows: Ints, cluster: int) -> Ints:
        """Without the regions that later answers have taken to another cluster."""
        regions, of_rows = self._regions, self._regions.of_row[rows]
        staying = np.bincount(of_rows, self._labels[rows] == cluster, len(regions))
        left = 2 * staying < np.bincount(of_rows, minlength=len(regions))
        covered = covered_regions(regions, rows)
        return rows[~np.isin(of_rows, covered[left[covered]])]

    def _commonest(self, rows: Ints) -> int:
        return int(np.bincount(self._labels[rows]).argmax())

    def _fills(self, rows: Ints, cluster: int) -> bool:
        return bool(2 * np.sum(self._labels[rows] == cluster) > np.sum(self._labels == cluster))

    def _new_cluster(self) -> int:
        self._count += 1
        return self._count - 1

    def _place(self, rows: Ints, cluster: int) -> None:
        self._labels[rows] = self._pinned[rows] = cluster
