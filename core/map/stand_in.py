"""A rough layout by scikit-learn's t-SNE, to show while umap-learn is being compiled."""

import numpy as np
from scipy.linalg import orthogonal_procrustes

from ..grouping.nearest import sampled
from ..records import Floats
from .placement import place

_MOST_POINTS = 250  # so that it is as quick as UMAP is on ten times as many
_LEAST_POINTS = 12
_ROUNDS = 300


def lay_out(points: Floats, start: Floats) -> Floats:
    """Of distinct points. It is turned and scaled to lie as near to `start` as it can."""
    from sklearn.manifold import TSNE  # late, since the import is slow

    rows = sampled(np.ones(len(points), bool), _MOST_POINTS)
    if len(rows) < _LEAST_POINTS:
        return start
    centre = start[rows].mean(0)
    wanted = start[rows] - centre
    first = 1e-4 * wanted + np.random.default_rng(0).normal(0, 1e-6, wanted.shape)
    perplexity = min(15, len(rows) / 5)
    places = TSNE(perplexity=perplexity, max_iter=_ROUNDS, init=first).fit_transform(points[rows])
    places -= places.mean(0)
    places = places @ orthogonal_procrustes(places, wanted)[0] * wanted.std() / places.std()
    return place(points, points[rows], places + centre)
