"""A map of some rows on their own, and the parts that it suggests."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.cluster.hierarchy import to_tree, ward
from scipy.spatial.distance import cdist

from ..records import Bools, Floats, Ints
from . import stand_in, umap_layout
from .placement import among_themselves, nearest, place
from .projection import principal_plane

_LANDMARKS = 1200
_LEAST_LANDMARKS = 12
_MOST_PROPOSED = 12


def lay_out(points: Floats, is_stand_in: bool = False) -> Floats:
    """A UMAP of a sample of the distinct points, with the others placed among those."""
    distinct = np.unique(points, axis=0)
    landmarks = distinct[_sample(len(distinct))]
    if len(landmarks) < _LEAST_LANDMARKS:
        return principal_plane(points)
    start = principal_plane(landmarks)
    if is_stand_in:
        return place(points, landmarks, stand_in.lay_out(landmarks, start))
    return place(points, landmarks, umap_layout.afresh(*among_themselves(landmarks), start))


def proposed_parts(points: Floats, places: Floats) -> Ints:
    """Of the map's divisions into a few parts, that with the best silhouette in the features."""
    from sklearn.metrics import silhouette_score

    rows, whole = _sample(len(points)), np.zeros(len(points), np.int64)
    distances = cdist(points[rows], points[rows])

    def silhouette(parts: Ints) -> float:
        if not 1 < len(np.unique(parts[rows])) < len(rows):
            return -1.0
        return float(silhouette_score(distances, parts[rows], metric="precomputed"))

    # The silhouette favours tiny parts of rows that are nearly copies.
    most = int(np.clip(np.sqrt(len(points)) / 2, 2, _MOST_PROPOSED))
    return max(islice(_finer(places, whole), most - 1), key=silhouette, default=whole)


def with_count(places: Floats, parts: Ints, count: int) -> Ints:
    """These parts, split or joined by Ward's criterion until there are `count`, if there can be.

    Each row has its part's number. The larger side of a split or a join keeps the number.
    """
    missing = count - len(np.unique(parts))
    steps = _finer(places, parts) if missing > 0 else _coarser(places, parts)
    return [parts, *islice(steps, abs(missing))][-1]


def _finer(places: Floats, parts: Ints) -> Iterator[Ints]:
    cuts = {each: _cut(places[parts == each]) for each in np.unique(parts).tolist()}
    while cuts[widest := max(cuts, key=lambda each: cuts[each][0])][0] > 0:
        parts, new = parts.copy(), min({*range(len(cuts) + 1)} - cuts.keys())
        parts[np.flatnonzero(parts == widest)[cuts[widest][1]]] = new
        cuts |= {each: _cut(places[parts == each]) for each in (widest, new)}
        yield parts


def _cut(places: Floats) -> tuple[float, Bools]:
    """The sum of squares that Ward's last merge adds, and the smaller side of that merge."""
    sample = places[_sample(len(places))]
    if not np.ptp(sample, axis=0).any():
        return 0.0, np.zeros(len(places), bool)
    root = to_tree(ward(sample))
    side = np.isin(nearest(places, sample, 1)[1][:, 0], root.left.pre_order())
    gain = root.dist**2 / 2 * len(places) / len(sample) if 0 < side.sum() < len(side) else 0.0
    return gain, side if 2 * side.sum() <= len(side) else ~side


def _coarser(places: Floats, parts: Ints) -> Iterator[Ints]:
    while len(numbers := np.unique(parts)) > 1:
        sizes = np.bincount(parts)[numbers]
        centres = np.stack([places[parts == each].mean(0) for each in numbers])
        costs = cdist(centres, centres, "sqeuclidean") / np.add.outer(1 / sizes, 1 / sizes)
        np.fill_diagonal(costs, np.inf)
        gone, kept = sorted(divmod(int(costs.argmin()), len(numbers)), key=lambda at: sizes[at])
        yield (parts := np.where(parts == numbers[gone], numbers[kept], parts))


def _sample(rows: int) -> Ints:
    return np.sort(_rng().permutation(rows)[:_LANDMARKS])


def _rng() -> np.random.Generator:
    return np.random.default_rng(0)
