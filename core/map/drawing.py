"""A UMAP of the learned embedding, in which only what has changed moves.

It lays out a few thousand landmark rows, continuing from their last places.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from ..grouping.nearest import shuffled_rows
from ..records import ASIDE, Bools, Floats, Ints, Map
from .colours import markers_on
from .layout import fuzzy_graph, optimise
from .placement import (
    among_themselves,
    bring_strays_home,
    disturbed_rows,
    hold_still,
    place,
    place_in_clusters,
)
from .projection import principal_plane

_LANDMARKS = 2500
_LEAST_A_CLUSTER = 15
_UPHEAVAL = 0.1  # newcomers, as a share of a cluster's landmarks

# Epochs and learning rate
_FROM_SCRATCH = (200, 1.0)
_SETTLE = (80, 0.5)
_TOUCH_UP = (25, 0.1)


def draw(embedding: Floats, labels: Ints, last: Map | None) -> Map:
    """`last` may be from before rows were appended."""
    drawn = _lay_out(embedding, labels, last)
    return replace(drawn, markers=markers_on(drawn.coordinates, labels, (last or drawn).markers))


def _lay_out(embedding: Floats, labels: Ints, last: Map | None) -> Map:
    landmarks = _choose_landmarks(embedding, labels)
    if len(landmarks) < 4:
        return Map(principal_plane(embedding), landmarks)  # three points lie in a plane anyway
    points = np.ascontiguousarray(embedding[landmarks], np.float32)
    distances, neighbours = among_themselves(points)
    graph, own = fuzzy_graph(distances, neighbours), labels[landmarks]
    if last is None:
        places = optimise(graph, principal_plane(points), *_FROM_SCRATCH)
        coordinates = place_in_clusters(embedding, labels, points, own, places)
        coordinates[landmarks] = places
        return Map(coordinates, landmarks)
    old = len(last.coordinates)
    appended = place(embedding[old:], embedding[last.landmarks], last.coordinates[last.landmarks])
    coordinates = np.r_[last.coordinates, appended]
    places = _continue(graph, neighbours, own, coordinates[landmarks], landmarks >= old)
    rows = disturbed_rows(coordinates, labels, landmarks, places)
    coordinates[rows] = place_in_clusters(embedding[rows], labels[rows], points, own, places)
    coordinates[landmarks] = places
    rows = np.r_[rows, landmarks]
    rows = rows[rows < old]
    coordinates[rows] = hold_still(coordinates[rows], last.coordinates[rows])
    return Map(coordinates, landmarks)


def _choose_landmarks(embedding: Floats, labels: Ints) -> Ints:
    """The same random rows every time, and enough of each small cluster to give it an island."""
    order = shuffled_rows(len(embedding))
    sizes = np.bincount(own := labels[order] - ASIDE)
    each = min(_LEAST_A_CLUSTER, _LANDMARKS // int(np.count_nonzero(sizes)))
    is_short = np.bincount(own[:_LANDMARKS], minlength=len(sizes)) < each
    wanted = np.flatnonzero(is_short[own])
    wanted = wanted[np.argsort(own[wanted], kind="stable")]
    rank = np.arange(len(wanted)) - np.searchsorted(own[wanted], own[wanted])
    rows = np.union1d(order[:_LANDMARKS], order[wanted[rank < each]])
    # Copies of a row would be each other's only neighbours, and drift away from the rest.
    return np.sort(rows[np.unique(embedding[rows], axis=0, return_index=True)[1]])


def _continue(
    graph: sparse.csr_array, neighbours: Ints, labels: Ints, last_places: Floats, is_new: Bools
) -> Floats:
    start = bring_strays_home(neighbours, last_places)
    # A cluster that many rows have joined needs time to settle, while the others keep their places.
    clusters = np.unique(labels, return_inverse=True)[1]
    arrivals = np.bincount(clusters, is_new | np.any(start != last_places, axis=1))
    stirred = (arrivals > _UPHEAVAL * np.bincount(clusters))[clusters]
    if stirred.any():
        epochs, rate = _SETTLE
        return optimise(graph, start, epochs, rate * np.where(stirred, 1.0, 0.05))
    return optimise(graph, start, *_TOUCH_UP)
