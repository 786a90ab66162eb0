"""A flat view that is ready at once: the preview of new data, and where a UMAP starts."""

import numpy as np
from sklearn.decomposition import PCA

from ..records import Floats

_SAMPLE_ROWS = 3000


def principal_plane(points: Floats) -> Floats:
    """The two principal components, scaled to about the size of a UMAP."""
    sample = points[:: 1 + len(points) // _SAMPLE_ROWS]
    pca = PCA(min(2, *sample.shape), svd_solver="randomized", random_state=0)
    with np.errstate(invalid="ignore"):  # the sample may have no variance to explain
        axes = pca.fit(sample).components_
    plane = np.zeros((len(points), 2), np.float32)
    plane[:, : len(axes)] = points @ axes.T - pca.mean_ @ axes.T
    return plane * np.float32(5 / (plane.std() or 1))
