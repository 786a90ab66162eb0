"""A row's confidence, alike in a project and in its model."""

import numpy as np

from ..records import Floats

_KNOTS = 20


def lowered_if_far(chance: Floats, nearness: Floats) -> Floats:
    """The chances know of near rows that are doubtful, but not of junk that lies far out."""
    return np.minimum(chance, 2 * nearness)


def fit_calibration(membership: Floats, chance: Floats) -> Floats:
    """`(2, knots)` for `np.interp`: the usual chance of the rows with each network membership."""
    bins = np.array_split(np.argsort(membership), min(_KNOTS, len(membership)))
    return np.array([[each[rows].mean() for rows in bins] for each in (membership, chance)])
