"""Fills a row's gaps from its other numbers.

The mean would move every row with a gap to between the groups, where such rows form their own.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...records import Bools, Floats, Ints

MOST_COLUMNS = 256  # among more, one gap hardly moves a row
MOST_LEVELS = 11  # a scale from 0 to 10
_FITTED_ROWS = 20_000
_BLOCK_ROWS = 8192
_SWEEPS = 12
_LEAST_RIDGE = 0.05


@dataclass(frozen=True)
class Filling:
    places: Ints  # of the numbers among the features
    slopes: Floats  # `slopes[i]` predicts the i-th number from the others
    levels: Floats  # the values of each number that has few, padded with NaN

    @classmethod
    def fit(cls, features: Floats, places: Ints, gaps: Bools) -> Self:
        """`gaps` has a column for each of the `places`, at which the `features` are centred."""
        rows = np.random.default_rng(0).permutation(len(features))[:_FITTED_ROWS]
        values, known = features[np.ix_(rows, places)].astype(float), 1.0 - gaps[rows]
        spread = np.sqrt(np.square(values).sum(0) / known.sum(0).clip(1)).clip(1e-9)
        correlations = (values / spread).T @ (values / spread) / (known.T @ known).clip(1)
        # Each pair of columns has rows of its own, so these need not fit together.
        variances, axes = np.linalg.eigh(correlations)
        ridge = _LEAST_RIDGE + len(places) / len(rows)
        precision = axes / (variances.clip(0) + ridge) @ axes.T
        slopes = np.eye(len(places)) - precision / precision.diagonal()[:, None]
        levels = np.full((len(places), MOST_LEVELS), np.nan, np.float32)
        for own, column, is_known in zip(levels, values.T, known.T > 0, strict=True):
            found = np.unique(column[is_known])
            if len(found) <= min(MOST_LEVELS, is_known.sum() / 2):  # on a scale, values recur
                own[: len(found)] = found
        return cls(places, (slopes * spread[:, None] / spread).astype(np.float32), levels)

    def apply(self, features: Floats, gaps: Bools) -> None:
        """Write the likeliest values into the gaps. A row with no number keeps the means."""
        partial = np.flatnonzero(gaps.any(1) & ~gaps.all(1))
        for start in range(0, len(partial), _BLOCK_ROWS):
            rows = partial[start : start + _BLOCK_ROWS]
            cells = np.ix_(rows, self.places)
            features[cells] = self._filled(features[cells], gaps[rows])

    def _filled(self, values: Floats, gaps: Bools) -> Floats:
        lacking = [(at, np.flatnonzero(each)) for at, each in enumerate(gaps.T) if each.any()]
        for _ in range(_SWEEPS):
            for column, rows in lacking:
                values[rows, column] = (values[rows] * self.slopes[column]).sum(1)
        # A value between the levels of a scale would mark the row as one that had a gap.
        for column, rows in lacking:
            if len(levels := self.levels[column][~np.isnan(self.levels[column])]):
                values[rows, column] = levels[np.abs(values[rows, column, None] - levels).argmin(1)]
        return values
