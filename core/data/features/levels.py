"""Categories: one feature for each common value."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...records import Floats
from ..source import Source
from ..values import label_keys
from .step import Encoders

_MOST_LEVELS = 100
# No category is dropped: the user's grouping may rest on it alone.
LEAST_WEIGHT = 0.35
_TELLING_CORRELATION = 0.35
_SAMPLE_ROWS = 4000


@dataclass(frozen=True)
class Levels:
    column: str
    levels: list[str]  # "" stands for an empty cell. A rare or new value has no feature.

    @classmethod
    def fit(cls, source: Source, name: str) -> Self:
        counts = _keys(source, name).value_counts()
        common = counts[counts > 1] if counts.iloc[0] > 1 else counts
        return cls(name, sorted(common.index[:_MOST_LEVELS]))

    @property
    def width(self) -> int:
        return len(self.levels)

    def encode(self, source: Source, name: str, encoders: Encoders) -> NDArray[np.uint8]:
        return self.indicators(source, name)

    def indicators(self, source: Source, name: str) -> NDArray[np.uint8]:
        codes = pd.Index(self.levels).get_indexer(pd.Index(_keys(source, name)))
        return np.asarray(codes[:, None] == np.arange(self.width), np.uint8)


def weight_among(features: Floats, own: slice) -> float:
    """How far a category goes with some other column. One that goes with none only cuts every
    group into islands.
    """
    if own.stop - own.start == features.shape[1]:
        return 1.0
    sample = features[:: 1 + len(features) // _SAMPLE_ROWS]
    sample = sample - sample.mean(0)
    sample /= np.linalg.norm(sample, axis=0).clip(1e-9)
    # Weighed by the level's spread, since a rare one may go with anything by chance.
    spread = features[:, own].std(0)
    strongest = np.abs(np.delete(sample[:, own].T @ sample, own, axis=1)).max(1)
    correlation = strongest @ spread / (spread.sum() or 1)
    return float(np.clip(correlation / _TELLING_CORRELATION, LEAST_WEIGHT, 1))


def _keys(source: Source, name: str) -> "pd.Series[str]":
    column = source.column(name)
    return label_keys(column.text).mask(column.gaps, "")
