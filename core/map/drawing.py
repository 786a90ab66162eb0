"""A UMAP of the learned embedding, in which only what has changed moves.

It lays out a few thousand landmark rows, continuing from their last places.
"""

from dataclasses import replace

import numpy as np

from ..grouping.nearest import shuffled_rows
from ..records import ASIDE, Bools, Floats, Ints, Map
from . import stand_in, umap_layout
from .colours import markers_on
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

# Epochs, and the pace of their steps
_TAKE_OVER = (120, 1.0)
_SETTLE = (80, 1.0)
_TOUCH_UP = (25, 0.3)
_BYSTANDERS_PACE = 0.05


def draw(embedding: Floats, labels: Ints, last: Map | None) -> Map:
    """`last` may be from before rows were appended. It never waits for umap-learn to compile."""
    landmarks = _choose_landmarks(embedding, labels)
    if len(landmarks) < 4:
        drawn = Map(principal_plane(embedding), landmarks)  # three points lie in a plane anyway
    else:
        is_stand_in = not umap_layout.is_compiled()
        coordinates = _lay_out(embedding, labels, landmarks, last, is_stand_in)
        drawn = Map(coordinates, landmarks, is_stand_in=np.array([is_stand_in]))
    return replace(drawn, markers=markers_on(drawn.coordinates, labels, (last or drawn).markers))


def _lay_out(
    embedding: Floats, labels: Ints, landmarks: Ints, last: Map | None, is_stand_in: bool
) -> Floats:
    points, own = np.ascontiguousarray(embedding[landmarks], np.float32), labels[landmarks]
    distances, neighbours = among_themselves(points)

    def all_rows_among(places: Floats) -> Floats:
        coordinates = place_in_clusters(embedding, labels, points, own, places)
        coordinates[landmarks] = places
        return coordinates

    if last is None:
        start = principal_plane(points)
        if is_stand_in:
            return all_rows_among(stand_in.lay_out(points, start))
        return all_rows_among(umap_layout.afresh(distances, neighbours, start))
    old = len(last.coordinates)
    appended = place(embedding[old:], embedding[last.landmarks], last.coordinates[last.landmarks])
    coordinates: Floats = np.r_[last.coordinates, appended]
    places = bring_strays_home(neighbours, coordinates[landmarks])
    if last.is_stand_in and not is_stand_in:
        epochs, pace = _TAKE_OVER
        paces = np.full(len(places), pace)
        return all_rows_among(umap_layout.optimise(distances, neighbours, places, epochs, paces))
    has_arrived = (landmarks >= old) | np.any(places != coordinates[landmarks], axis=1)
    if not is_stand_in:
        places = umap_layout.optimise(distances, neighbours, places, *_effort(own, has_arrived))
    rows = disturbed_rows(coordinates, labels, landmarks, places)
    coordinates[rows] = place_in_clusters(embedding[rows], labels[rows], points, own, places)
    coordinates[landmarks] = places
    rows = np.r_[rows, landmarks]
    rows = rows[rows < old]
    coordinates[rows] = hold_still(coordinates[rows], last.coordinates[rows])
    return coordinates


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


def _effort(labels: Ints, has_arrived: Bools) -> tuple[int, Floats]:
    """A cluster that many rows have joined needs time to settle. The others keep their places."""
    clusters = np.unique(labels, return_inverse=True)[1]
    is_stirred = (np.bincount(clusters, has_arrived) > _UPHEAVAL * np.bincount(clusters))[clusters]
    if is_stirred.any():
        epochs, pace = _SETTLE
        return epochs, np.where(is_stirred, pace, _BYSTANDERS_PACE)
    epochs, pace = _TOUCH_UP
    return epochs, np.full(len(labels), pace)
