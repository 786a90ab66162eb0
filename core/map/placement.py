"""Puts rows on the map beside the landmarks that they resemble."""

import numpy as np

from ..grouping.nearest import nearest as nearest_indices
from ..records import Floats, Ints

_NEIGHBOURS = 8
_SAME_ISLAND = 2.0  # in UMAP's units, in which neighbours lie about 1 apart or less
_STILL = 1.0
_STRAYED = 3.0
_HOMING_ROUNDS = 4
_CHUNK_ROWS = 20_000
_FEW_ROWS = 20_000


def nearest(points: Floats, among: Floats, count: int) -> tuple[Floats, Ints]:
    """Distances and indices, nearest first."""
    origin = among.mean(0)  # the search rounds badly far from the origin
    indices = nearest_indices(points - origin, among - origin, min(count, len(among)))
    gaps = (points - among.take(column, axis=0) for column in indices.T)
    return np.sqrt(np.stack([np.einsum("ij,ij->i", e, e) for e in gaps], axis=1)), indices


def among_themselves(points: Floats) -> tuple[Floats, Ints]:
    """As `nearest`, so each point comes first in its own list."""
    exact = points.astype(float)  # in single precision, a near copy could come before the point
    return nearest(exact, exact, int(np.clip(len(points) // 5, 3, 2 * _NEIGHBOURS - 1)))


def place(rows: Floats, landmarks: Floats, landmark_places: Floats) -> Floats:
    """Each of the embedded rows at a weighted mean of its nearest landmarks."""
    places = np.empty((len(rows), 2), np.float32)
    for start in range(0, len(rows), _CHUNK_ROWS):
        chunk = slice(start, start + _CHUNK_ROWS)
        distances, indices = nearest(rows[chunk], landmarks, _NEIGHBOURS)
        weights = 1 / (distances + 0.01 * distances[:, -1:] + 1e-9) ** 2
        places[chunk] = _island_mean(landmark_places[indices], weights)
    return places


def place_in_clusters(
    rows: Floats, labels: Ints, landmarks: Floats, landmark_labels: Ints, landmark_places: Floats
) -> Floats:
    """As `place`. Many rows look only among their own cluster's landmarks, which is quicker."""
    if len(rows) <= _FEW_ROWS:
        return place(rows, landmarks, landmark_places)
    places = np.empty((len(rows), 2), np.float32)
    for cluster in np.unique(labels):
        own, among = labels == cluster, landmark_labels == cluster
        among |= among.sum() < _NEIGHBOURS
        places[own] = place(rows[own], landmarks[among], landmark_places[among])
    return places


def disturbed_rows(last: Floats, labels: Ints, landmarks: Ints, landmark_places: Floats) -> Ints:
    """Those to place anew: a landmark beside them has moved, or none is of their cluster."""
    if len(last) <= _FEW_ROWS:
        return np.arange(len(last))
    side = max(float(np.ptp(last)) / 200, _STILL / 2)
    across, down = ((last - last.min()) / side).astype(np.int64).T + 1
    width, clusters = int(max(across.max(), down.max())) + 2, labels - labels.min()
    cell = across * width + down
    around = cell[landmarks, None] + np.add.outer([-width, 0, width], [-1, 0, 1]).ravel()
    stayed = np.linalg.norm(landmark_places - last[landmarks], axis=1) <= _STILL
    held = clusters[landmarks, None] * width**2 + around
    is_held = np.isin(clusters * width**2 + cell, held[stayed])
    return np.flatnonzero(~is_held | np.isin(cell, cell[landmarks[~stayed]]))


def bring_strays_home(neighbours: Ints, places: Floats) -> Floats:
    """Move each point that lies far from its neighbours on the map to where they are."""
    others = neighbours[:, 1:]
    for _ in range(_HOMING_ROUNDS):
        homes = _island_mean(places[others], np.ones(others.shape))
        strayed = np.linalg.norm(homes - places, axis=1, keepdims=True) > _STRAYED
        places = np.where(strayed, homes, places)
    return places


def _island_mean(places: Floats, weights: Floats) -> Floats:
    """For each row of `(rows, count, 2)` places, the mean of those in the weightiest huddle.

    A plain mean of places on two islands would fall in the empty space between them.
    """
    x, y = places[..., 0], places[..., 1]
    gaps = (x[:, :, None] - x[:, None]) ** 2 + (y[:, :, None] - y[:, None]) ** 2
    near = gaps < _SAME_ISLAND**2
    centres = np.einsum("rij,rj->ri", near, weights).argmax(axis=1)
    kept = weights * near[np.arange(len(places)), centres]
    means = np.einsum("ri,rid->rd", kept, places) / kept.sum(axis=1, keepdims=True)
    return np.asarray(means, np.float32)


def hold_still(new: Floats, old: Floats) -> Floats:
    """Leave a row where it was if it would move only a little, which is UMAP's own jitter."""
    steps = np.linalg.norm(new - old, axis=1, keepdims=True)
    return np.asarray(old + (new - old) * np.clip(steps / _STILL - 1, 0, 1), np.float32)
