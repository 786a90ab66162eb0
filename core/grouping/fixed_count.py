"""Finds the rows that can make a further cluster, where the user has asked for more."""

from collections.abc import Iterator

import numpy as np

from ..records import ASIDE, Ints
from .outset import Outset
from .regions import Regions

# How much further down the regions' tree to look, before dividing a group that the user has
# touched, or has fixed as a whole.
_RELUCTANCE_HELD, _RELUCTANCE_FIXED = 3, 1000


def parts_to_split_off(labels: Ints, regions: Regions, outset: Outset) -> Iterator[Ints]:
    """The rows of one branch of the tree after another, from coarse to fine, and then single rows.

    Each is the smaller side of its cluster, has no pinned row, and leaves a group of the user's
    most of its rows. The caller relabels it in `labels` before taking the next.
    """
    placements, size = outset.placements, len(regions)
    is_bound = placements.settled | placements.is_pinned
    typical = labels[regions.typical[:, 0]]
    reluctance = np.where(np.isin(typical, [*outset.held]), _RELUCTANCE_HELD, 1)
    reluctance[np.isin(typical, [e.id for e in outset.groups if e.is_shaped])] = _RELUCTANCE_FIXED
    below = np.eye(size, dtype=bool)
    for region in range(size - 1, 0, -1):
        below[regions.leaders[region, 0]] |= below[region]

    def can_go(part: Ints) -> bool:
        cluster = labels[part[0]]
        own = outset.labels == cluster
        kept = np.sum(labels[own] == cluster) - own[part].sum()
        return not is_bound[part].any() and (cluster not in outset.held or 2 * kept > own.sum())

    for region in np.argsort(np.arange(size) * reluctance, kind="stable")[1:]:
        cluster, leaders = labels[regions.typical[[region, regions.leaders[region, 0]], 0]]
        if cluster == leaders != ASIDE:
            members = np.flatnonzero(labels == cluster)
            inside = below[region][regions.of_row[members]]
            part = members[inside if 2 * inside.sum() < len(members) else ~inside]
            if len(part) and can_go(part):
                yield part
    for row in np.flatnonzero(~is_bound)[np.argsort(outset.sureness[~is_bound], kind="stable")]:
        if np.sum(labels == labels[row]) > 1 and can_go(np.array([row])):
            yield np.array([row])
