"""The groups that a person can put rows in, with what they need to tell them apart."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..data.codebooks import Entry
from ..evidence.tree import Limb, path_of
from ..project import clusters
from ..project.state import CurrentVersion, ProjectState
from ..records import ASIDE, Ints

_MEMBERS = 7  # one more than are shown, since the row in question may be among them
_MOST_WEIGHED = 500  # of a cluster's rows, in the search for typical ones


@dataclass(frozen=True)
class Preview:
    """One cluster of the current version, at a glance."""

    cluster: int
    size: int
    suggested: str | None  # a name
    members: list[int]  # rows, the most typical first


class Choice(NamedTuple):
    """What a row can be assigned to."""

    cluster: int
    name: str | None  # the user's
    description: str
    keywords: str
    listed: bool  # in the codebook
    has_rows: bool


class Listing(NamedTuple):
    key: str  # changes whenever the rest does
    groups: list[Choice]
    listed: list[Entry]  # the codebook
    closed: bool
    merged: dict[int, int]  # for each group that was merged away, the one that it is a part of
    outline: list[dict[str, object]]  # the top of the tree


class GroupChoices:
    """Works each thing out once for all tabs and questions. Any thread may use it."""

    def __init__(self, state: ProjectState) -> None:
        self._state = state
        self._lock = threading.Lock()
        self._previews: tuple[object, dict[int, Preview]] = None, {}
        self._listing = lru_cache(1)(lambda *_what_it_rests_on: self._list())

    def listing(self) -> Listing:
        """Cheap to poll."""
        store = self._state.store
        version = store.shown_version()
        return self._listing(version and version.number, store.log.last_event())

    def previews(self) -> dict[int, Preview]:
        """By id. Empty while there are no clusters."""
        if self._state.store.shown_version() is None:
            return {}
        with self._lock:
            current = self._state.current()
            taken = self._state.groups().names, {*self._state.tree().names}
            if self._previews[0] != (basis := (current.data.name, current.version.number, taken)):
                self._previews = basis, self._preview_all(current)
            return self._previews[1]

    def previews_of(self, ids: Sequence[int]) -> list[Preview]:
        """Without those that have ended. A group that the version lacks has no members."""
        previews = {e.cluster: Preview(e.cluster, 0, None, []) for e in self.listing().groups}
        previews |= self.previews()
        return [previews[each] for each in ids if each in previews]

    def successor(self, cluster: int, members: Ints) -> int:
        """The cluster, the one that it was merged into, or else the one with most of `members`.

        A question stays on screen through refinements, and the person chose by the rows shown.
        """
        listing = self.listing()
        cluster = listing.merged.get(cluster, cluster)
        if any(each.cluster == cluster for each in listing.groups):
            return cluster
        homes = self._state.current().clustering.labels[members]
        homes = homes[homes != ASIDE]
        return int(np.bincount(homes).argmax()) if len(homes) else cluster

    def _list(self) -> Listing:
        outset = self._state.outset(self._state.store.log.standing())
        groups, ids = outset.groups, outset.ids.tolist()
        choices = [
            Choice(e.id, e.name or None, e.description, e.keywords, e.is_listed, e.id in ids)
            for e in map(groups.__getitem__, dict.fromkeys([*ids, *groups.listed_ids]))
        ]
        listed = [
            Entry(e.name, e.description, e.keywords, path_of(e.parent)) for e in groups.listed
        ]
        # The screens draw the current version, which may still have a group that a fix has ended.
        sizes = dict.fromkeys([*ids, *groups.listed_ids], 0) | _sizes(outset.before)
        outline = [*map(_described, self._state.tree().limbs(sizes))]
        rest = choices, listed, groups.is_closed, groups.heirs, outline
        return Listing(str(hash(str(rest))), *rest)

    def _preview_all(self, current: CurrentVersion) -> dict[int, Preview]:
        geometry, suggested = self._state.geometry(current), clusters.worded_names(self._state)
        labels, previews = geometry.labels, {}
        surest_first = np.lexsort((current.clustering.confidence, -labels))[::-1]
        starts = np.searchsorted(labels[surest_first], geometry.clusters)
        for cluster, start, size in np.c_[geometry.clusters, starts, geometry.sizes].tolist():
            sure = surest_first[start : start + min(size, max(size // 2, _MEMBERS))]
            sure = sure[:: len(sure) // _MOST_WEIGHED + 1]
            # Copies of one row would show the same thing several times.
            distinct = sure[np.unique(geometry.points[sure], axis=0, return_index=True)[1]]
            members = geometry.most_central(cluster, distinct)[:_MEMBERS].tolist()
            previews[cluster] = Preview(cluster, size, suggested.get(cluster), members)
        return previews


def _sizes(labels: Ints) -> dict[int, int]:
    counts = np.bincount(labels - ASIDE).tolist()
    return {place + ASIDE: count for place, count in enumerate(counts) if count}


def _described(limb: Limb) -> dict[str, object]:
    if isinstance(limb.node, int):
        return {"key": limb.node}
    children = [*map(_described, limb.children)]
    return {"key": path_of(limb.node), "name": limb.node[-1], "children": children}
