"""A UMAP of the learned embedding, in which only what has changed moves.

umap-learn lays out a few thousand landmark rows, continuing from their last places. It is
imported late, because that takes seconds, and over a minute on a new install.
"""

from importlib import import_module
from typing import Any

import numpy as np

from ..records import Floats, Ints, Map
from .placement import (
    among_themselves,
    bring_strays_home,
    disturbed_rows,
    hold_still,
    place_in_clusters,
)
from .provisional import principal_plane

_LANDMARKS = 2500
_LEAST_A_CLUSTER = 15
_CURVE = {"a": 0.992, "b": 1.112}  # umap-learn's fit for min_dist=0.3, which leaves room to click
_UPHEAVAL = 0.1  # newcomers, as a share of a cluster's landmarks

# Epochs and learning rate
_FROM_SCRATCH = (200, 1.0)
_SETTLE = (100, 0.6)
_TOUCH_UP = (40, 0.25)


def draw(embedding: Floats, labels: Ints, last: Map | None) -> Map:
    landmarks = _choose_landmarks(embedding, labels)
    if len(landmarks) < 4:
        return Map(principal_plane(embedding), landmarks)  # three points lie in a plane anyway
    points = np.ascontiguousarray(embedding[landmarks], np.float32)
    distances, neighbours = among_themselves(points)
    graph, own = _neighbour_graph(points, distances, neighbours), labels[landmarks]
    if last is None:
        places = _optimise(graph, principal_plane(points), *_FROM_SCRATCH)
        coordinates = place_in_clusters(embedding, labels, points, own, places)
    else:
        places = _continue(graph, neighbours, own, last.coordinates[landmarks])
        coordinates = last.coordinates.copy()
        rows = disturbed_rows(coordinates, labels, landmarks, places)
        coordinates[rows] = place_in_clusters(embedding[rows], labels[rows], points, own, places)
    coordinates[landmarks] = places
    return Map(hold_still(coordinates, last.coordinates) if last else coordinates, landmarks)


def load() -> None:
    """Import umap-learn, which on a new install is most of the compiling."""
    import_module("umap")


def warm_up() -> None:
    """Have umap-learn compile all that `draw` uses."""
    draw(np.random.default_rng(0).random((50, 4), np.float32), np.zeros(50, np.int64), None)


def _choose_landmarks(embedding: Floats, labels: Ints) -> Ints:
    """The same random rows every time, and enough of each small cluster to give it an island."""
    order = np.random.default_rng(0).permutation(len(embedding))
    clusters = np.unique(labels)
    each = min(_LEAST_A_CLUSTER, _LANDMARKS // len(clusters))
    shuffled = labels[order]
    members = [order[shuffled == cluster][:each] for cluster in clusters if each]
    rows = np.unique(np.concatenate([order[:_LANDMARKS], *members]))
    # Copies of a row would be each other's only neighbours, and drift away from the rest.
    return np.sort(rows[np.unique(embedding[rows], axis=0, return_index=True)[1]])


def _neighbour_graph(points: Floats, distances: Floats, neighbours: Ints) -> Any:
    from umap.umap_ import fuzzy_simplicial_set

    graph, *_ = fuzzy_simplicial_set(
        points,
        neighbours.shape[1],
        None,
        "euclidean",
        knn_indices=neighbours,
        knn_dists=distances.astype(np.float32),
        compatibility_layout=True,
    )
    return graph.tocoo()


def _continue(graph: Any, neighbours: Ints, labels: Ints, last_places: Floats) -> Floats:
    start = bring_strays_home(neighbours, last_places)
    # A cluster that many rows have joined needs time to settle, while the others keep their places.
    clusters = np.unique(labels, return_inverse=True)[1]
    arrivals = np.bincount(clusters, np.any(start != last_places, axis=1))
    stirred = (arrivals > _UPHEAVAL * np.bincount(clusters))[clusters]
    if stirred.any():
        return _optimise(graph, start, *_SETTLE, mobility=np.where(stirred, 1.0, 0.05))
    return _optimise(graph, start, *_TOUCH_UP)


def _optimise(
    graph: Any, start: Floats, epochs: int, learning_rate: float, mobility: Floats | None = None
) -> Floats:
    """UMAP's optimiser, called directly because `UMAP.fit` rescales the places it starts from."""
    from umap.layouts import optimize_layout_euclidean
    from umap.umap_ import make_epochs_per_sample

    places = np.array(start, np.float32, order="C")
    optimised: Floats = optimize_layout_euclidean(
        places,
        places,
        graph.row,
        graph.col,
        epochs,
        len(places),
        make_epochs_per_sample(graph.data, epochs),
        **_CURVE,
        rng_state=np.random.default_rng(0).integers(2**31 - 1, size=3),
        initial_alpha=learning_rate,
        move_other=True,
        vertex_step_scale=mobility,
        optimizer="compatibility",  # it compiles in a third of the time that the newer ones take
    )
    return optimised
