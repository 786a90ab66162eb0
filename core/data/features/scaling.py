"""Centres and scales columns, and fills their gaps with the mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...processor import in_threads
from ...records import Floats

_VALUES_PER_BLOCK = 100_000
_FARTHEST = 1e6  # in standard deviations: keeps a wild new row within float32


@dataclass(frozen=True)
class Scaling:
    mean: Floats
    weight: Floats  # zero for a column that never varied

    @classmethod
    def fit(cls, values: NDArray[Any], *, each_column: bool | None) -> Self:
        """Scale each column by itself, or all by one factor. None decides by `_one_drowns_rest`."""
        blocks = row_blocks(values)
        known = np.maximum(1, sum(np.sum(~np.isnan(values[block]), axis=0) for block in blocks))
        mean = sum(np.nansum(values[block], axis=0, dtype=float) for block in blocks) / known
        squares = sum(np.nansum((values[block] - mean) ** 2, axis=0) for block in blocks)
        spread = np.sqrt(squares / known)
        extent = np.fmax.reduce(values).astype(float) - np.fmin.reduce(values).astype(float)
        varies = (extent > 0) & (spread > 0)
        weight = np.zeros(len(spread))
        if not varies.any():
            return cls(mean, weight)
        if each_column is None:
            each_column = _one_drowns_rest(spread[varies], extent[varies])
        weight[varies] = 1 / (spread[varies] if each_column else np.sqrt(np.mean(spread**2)))
        return cls(mean, weight)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        means, weights = [each.mean for each in parts], [each.weight for each in parts]
        return cls(np.concatenate(means), np.concatenate(weights))

    def alike_for_all_columns(self) -> Self:
        """One mean and one weight, so that a scaled image still shows its edges."""
        mean, weight = self.mean.mean(), self.weight.max()
        return type(self)(np.full_like(self.mean, mean), np.full_like(self.weight, weight))

    def times(self, factor: float) -> Self:
        return type(self)(self.mean, self.weight * factor)

    def __getitem__(self, columns: slice) -> Self:
        return type(self)(self.mean[columns], self.weight[columns])

    def apply(self, values: NDArray[Any], features: Floats) -> None:
        """Write the scaled `values` into `features`."""

        def scale(block: slice) -> None:
            scaled = values[block] - self.mean
            scaled *= self.weight
            scaled[np.isnan(scaled)] = 0
            features[block] = scaled.clip(-_FARTHEST, _FARTHEST, out=scaled)

        in_threads(scale, row_blocks(values))


def row_blocks(values: NDArray[Any]) -> list[slice]:
    """Slices that fit the processor's cache in float64."""
    step = max(1, _VALUES_PER_BLOCK // values.shape[1])
    return [slice(start, start + step) for start in range(0, len(values), step)]


def _one_drowns_rest(spread: Floats, extent: Floats) -> bool:
    """Whether the columns look like measurements in different units.

    Pixels share one range, however seldom some are lit, and no one column of an embedding holds
    much of its variance.
    """
    widest = spread.argmax()
    share_of_variance = spread[widest] ** 2 / np.sum(spread**2)
    narrow = np.quantile(extent, 0.25, method="lower")
    return bool(share_of_variance > 0.1 and extent[widest] > 10 * narrow)
