"""The picture that stands for a group of images until it has a name."""

import numpy as np

from ..caching import while_array_lives
from ..data import display
from ..data.sharing import shared_of
from ..records import Ints, ids_in
from ..store.data_files import DataFiles
from .state import CurrentVersion

_SIDE = 64
_MOST_WEIGHED = 500  # of a cluster's rows
_MOST_TRIED = 10  # since a row's image may be missing


def cluster_pictures(current: CurrentVersion) -> dict[int, str]:
    """A data URL of each cluster's most typical image. Empty unless `has_pictures`."""
    return _pictures(current.clustering.labels, current.data) if has_pictures(current.data) else {}


def has_pictures(data: DataFiles) -> bool:
    """An image that is not learned from says nothing of its group, and may not be shared."""
    return shared_of(data.source, data.survey, ()).source.is_pictured


def central_first(data: DataFiles, rows: Ints) -> Ints:
    """Of many rows, only a sample."""
    rows = rows[:: 1 + len(rows) // _MOST_WEIGHED]
    points = data.features()[rows]
    return rows[np.argsort(np.linalg.norm(points - points.mean(0), axis=1), kind="stable")]


@while_array_lives
def _pictures(labels: Ints, data: DataFiles) -> dict[int, str]:
    source = shared_of(data.source, data.survey, ()).source
    levels, pictures = display.levels(source), {}
    for cluster in ids_in(labels).tolist():
        tried = central_first(data, np.flatnonzero(labels == cluster))[:_MOST_TRIED].tolist()
        images = (display.picture(source, row, levels) for row in tried)
        if image := next(filter(None, images), None):
            pictures[cluster] = display.thumbnail(image, _SIDE)
    return pictures
