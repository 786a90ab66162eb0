"""Maps that are ready at once, to show until the UMAP is."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression

from ..records import Floats, Map
from .placement import among_themselves, bring_strays_home, hold_still, place

_SAMPLE_ROWS = 3000


def principal_plane(points: Floats) -> Floats:
    """The two principal components, scaled to about the size of a UMAP."""
    sample = points[_sample(len(points))]
    pca = PCA(min(2, *sample.shape), svd_solver="randomized", random_state=0)
    with np.errstate(invalid="ignore"):  # the sample may have no variance to explain
        axes = pca.fit(sample).components_
    plane = np.zeros((len(points), 2), np.float32)
    plane[:, : len(axes)] = points @ axes.T - pca.mean_ @ axes.T
    return plane * np.float32(5 / (plane.std() or 1))


def project_like(embedding: Floats, first_embedding: Floats) -> Floats:
    """The flat view of `embedding` closest to the first one's, so that the view does not flip."""
    rows, target = _sample(len(embedding)), principal_plane(first_embedding)
    view = LinearRegression().fit(embedding[rows], target[rows])
    return np.asarray(view.predict(embedding), np.float32)


def carry_over(embedding: Floats, last: Map) -> Floats:
    """The last UMAP, with each row among its new neighbours."""
    if len(last.landmarks) < 2:
        return last.coordinates
    points = embedding[last.landmarks]
    places = bring_strays_home(among_themselves(points)[1], last.coordinates[last.landmarks])
    return hold_still(place(embedding, points, places), last.coordinates)


def _sample(rows: int) -> slice:
    return slice(None, None, 1 + rows // _SAMPLE_ROWS)
