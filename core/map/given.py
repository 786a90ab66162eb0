"""A map that came with the data."""

import numpy as np

from ..records import Floats
from .placement import place

_MOST_LANDMARKS = 20_000


def completed(given: Floats, points: Floats) -> Floats:
    """`given` has the first rows' places. The others go beside their nearest in `points`.

    So do rows that were appended with a UMAP of their own, since its axes are not this one's.
    """
    places = np.full((len(points), 2), np.nan, np.float32)
    places[: len(given)] = given
    is_placed = np.isfinite(places).all(1)
    landmarks = np.flatnonzero(is_placed)[:: 1 + is_placed.sum() // _MOST_LANDMARKS]
    places[~is_placed] = place(points[~is_placed], points[landmarks], places[landmarks])
    return places
