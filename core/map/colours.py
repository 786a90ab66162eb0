"""Gives each cluster a marker that tells it from its neighbours, and changes as few as it can."""

import numpy as np
from scipy.spatial.distance import cdist

from ..data.palette import COLOURS, colour_of, first_free
from ..records import ASIDE, Floats, Ints

_MOST_WEIGHED = 500  # of a cluster's rows
_REACH = 1.5  # of a cluster, in median distances from its centre, which strays do not stretch
_TOUCHING = 0.04  # a gap, as a share of the map's width


def markers_on(coordinates: Floats, labels: Ints, last: Ints) -> Ints:
    """Pairs of a cluster's id and its marker, as `last` has them for the map before.

    A cluster keeps its marker unless that is mistakable and another would be less so. Those that
    have ended stay listed, for when an undo brings them back. With no `last`, the id is the marker.
    """
    ids = np.unique(labels[labels != ASIDE]).tolist()
    known = dict(last.tolist()) or {each: each for each in ids}
    markers = np.array([known.get(each, -1) for each in ids], int)
    gaps = _gaps(coordinates, labels, ids)
    # The newest gives way to the older ones.
    newcomers, others = np.flatnonzero(markers < 0), np.flatnonzero(markers >= 0)[::-1]
    for place in [*newcomers, *others]:
        is_rival = markers >= 0
        is_rival[place] = False
        markers[place] = _best(int(markers[place]), markers[is_rival], gaps[place, is_rival])
    known.update(zip(ids, markers.tolist(), strict=True))
    return np.array([*known.items()], int).reshape(-1, 2)


def _best(own: int, rivals: Ints, gaps: Floats) -> int:
    """Of the colours that no neighbour has, the least used, and then the one furthest away."""
    colours, used = rivals % len(COLOURS), {*rivals.tolist()}
    sharing = [gaps[colours == colour] for colour in range(len(COLOURS))]
    faults = [(int(np.sum(each < _TOUCHING)), len(each) > 0) for each in sharing]
    if own >= 0 and faults[colour_of(own)] == min(faults):
        return first_free(colour_of(own), used) if own in used else own

    def cost(colour: int) -> tuple[object, ...]:
        return faults[colour], len(sharing[colour]), -sharing[colour].min(initial=np.inf)

    return first_free(min(range(len(COLOURS)), key=cost), used)


def _gaps(coordinates: Floats, labels: Ints, ids: list[int]) -> Floats:
    """Between each two clusters, taken for discs."""
    order = np.argsort(labels, kind="stable")
    starts, ends = (np.searchsorted(labels[order], ids, side) for side in ("left", "right"))
    centres, reaches = np.zeros((len(ids), 2)), np.zeros(len(ids))
    for place, (start, end) in enumerate(zip(starts, ends, strict=True)):
        points = coordinates[order[start : end : (end - start) // _MOST_WEIGHED + 1]]
        centres[place] = np.median(points, axis=0)
        reaches[place] = _REACH * np.median(np.linalg.norm(points - centres[place], axis=1))
    width = np.ptp(coordinates, axis=0).max() or 1
    return np.asarray((cdist(centres, centres) - reaches - reaches[:, None]) / width)
