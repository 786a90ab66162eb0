"""The units that a file gives its genes in, and how one file's are brought to another's.

A file does not say whether it holds counts, logarithms or z-scores, so this goes by its values.
"""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .source import Source

Form = Literal["counts", "logged", "scaled"]

_COUNTS_A_CELL = 10_000
_SAMPLED_CELLS = 200
_LARGEST_LOG = 20  # log2 of a million, the most that a cell is normalised to
_SCALED_SHARE = 0.25  # of negative values. A correction for batches leaves fewer.
_BASES = (math.e, 2.0, 10.0)  # Scanpy's and Seurat's, Bioconductor's, and Monocle's
_SAME_TOTAL = 1.01
_LIKE_TOTAL = 10  # where only some genes are kept, the totals differ between kinds of cell


@dataclass(frozen=True)
class Units:
    form: Form
    is_whole: bool = False  # of counts. Alevin, kallisto and SoupX give fractions.
    # Of logged values: their base, and a cell's usual total before the logarithm.
    base: float = _BASES[0]
    total: float = _COUNTS_A_CELL
    is_even: bool = False  # whether every cell has that total

    def __str__(self) -> str:
        return "counts" if self.form == "counts" else f"{self.form} values"

    @classmethod
    def of(cls, values: Any, usual: "Units | None" = None) -> Self:
        """`usual` settles what a few cells leave in doubt."""
        sample = _sample(values)
        given = sample[sample != 0]
        allowed = 0 if usual and usual.form == "scaled" else _SCALED_SHARE * sample.size
        if np.count_nonzero(sample < 0) > allowed:
            return cls("scaled")
        if 2 * np.count_nonzero(given % 1) <= len(given):
            return cls("counts", is_whole=not (given % 1).any())
        sample = sample.clip(0)[(sample > 0).any(1)]
        if not len(sample):
            return cls("scaled")
        if sample.max() > _LARGEST_LOG:
            return cls("counts")
        base = next((each for each in _BASES if _shows_counts(each**sample - 1)), None)
        expects_fractions = usual is not None and usual.form == "counts" and not usual.is_whole
        if base is None and (expects_fractions or _are_no_logs(sample)):
            return cls("counts")
        return cls("logged", base=base or (usual.base if usual else np.e)).with_total_of(values)

    def with_total_of(self, values: Any) -> Self:
        """For those genes, which may be only some of the file's."""
        if self.form != "logged":
            return self
        totals = (self.base ** _sample(values).clip(0) - 1).sum(1)
        if not (totals := totals[totals > 0]).size:
            return self
        return replace(self, total=float(np.median(totals)), is_even=_are_even(totals))

    def converts_to(self, other: "Units") -> bool:
        """Scaling cannot be undone, nor repeated without each gene's mean and spread."""
        return (self.form == "scaled") == (other.form == "scaled")

    def convert(self, values: Any, wanted: "Units") -> Any:
        """A cell's depth is lost in logged values, so counts come back only in proportion."""
        if self.with_total_of(values)._are_like(wanted):
            return values
        counts = sparse.csr_array(values, dtype=np.float32).maximum(0)
        if self.form == "logged":
            counts = (counts * np.float32(np.log(self.base))).expm1()
        if wanted.form == "counts":
            return counts
        return log_normalised(counts, wanted.total) / np.float32(np.log(wanted.base))

    def _are_like(self, other: "Units") -> bool:
        if self.form != "logged" or other.form != "logged":
            return self.form == other.form
        ratio = max(self.total / other.total, other.total / self.total)
        if other.is_even:
            return self.base == other.base and self.is_even and ratio < _SAME_TOTAL
        return self.base == other.base and ratio < _LIKE_TOTAL


def expression_units(values: Any) -> Units | None:
    """None where the values do not look like genes', as in a turned table of measurements."""
    units, sample = Units.of(values), _sample(values)
    if units.form == "scaled":
        return units
    if units.is_whole:
        return units if sample.min() >= 0 and sample.max() > 1 else None
    if units.form == "counts" and sample.min() < 0:
        return None
    return units if sample.min() < 1 else None  # some genes are all but silent in any cell


def values_by_file(source: Source) -> list[Any]:
    assert source.matrix is not None
    values = source.matrix.values
    ends = np.cumsum([0, *(part.rows for part in source.parts)])
    return [values] if len(source.parts) == 1 else [values[a:b] for a, b in pairwise(ends)]


def log_normalised(counts: Any, total: float = _COUNTS_A_CELL) -> sparse.csr_array:
    """As Scanpy's `normalize_total` and `log1p`. A gap stays one."""
    counts = sparse.csr_array(counts, dtype=np.float32)
    known = sparse.csr_array(
        (np.nan_to_num(counts.data), counts.indices, counts.indptr), counts.shape
    )
    totals = known.sum(axis=1, dtype=float)
    return (counts * (total / np.where(totals > 0, totals, 1))[:, None]).tocsr().log1p()


def _sample(values: Any) -> NDArray[np.float64]:
    cells = values[:: 1 + values.shape[0] // _SAMPLED_CELLS]
    dense = np.asarray(cells.toarray() if sparse.issparse(cells) else cells, float)
    return np.where(np.isfinite(dense), dense, 0)


def _shows_counts(unlogged: NDArray[np.float64]) -> bool:
    """Normalised counts add up to one total, or are whole multiples of each cell's least."""
    if len(unlogged) > 2 and _are_even(unlogged.sum(1)):
        return True
    least = np.where(unlogged > 0, unlogged, np.inf).min(1, keepdims=True)
    multiples = unlogged / least
    small = multiples[(multiples > 1.05) & (multiples < 10)]
    return bool(len(small) > 4 and np.mean(np.abs(small - small.round()) < 0.05) > 0.5)


def _are_no_logs(sample: NDArray[np.float64]) -> bool:
    """Small values that show counts as they are, or that would give wildly unlike totals."""
    if _shows_counts(sample):
        return True
    low, high = np.percentile((2**sample - 1).sum(1), [10, 90])
    return bool(sample.max() > _LARGEST_LOG / 2 and high > _LIKE_TOTAL * low)


def _are_even(totals: NDArray[np.float64]) -> bool:
    return bool(totals.max() < _SAME_TOTAL * totals.min())
