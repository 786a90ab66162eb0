"""Ready vectors: an array, a sparse matrix, or a column of lists."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...errors import LinkwiseError
from ...records import Floats, Ints
from ..limits import MAX_MAGNITUDE, check_size
from ..source import Matrix, Source
from ..vectors import read_vectors
from .reduction import fit_axes, project
from .scaling import row_blocks
from .step import Encoders

_WIDEST_DENSE = 2048
_MOST_USED_COLUMNS = 30_000
_COUNTS_A_ROW = 10_000


@dataclass(frozen=True)
class Vectors:
    column: str
    length: int
    names: Sequence[str] = ()  # of the values, by which new rows are matched
    counts: bool = False  # raw counts of genes, which are normalised as Scanpy does
    # A wide sparse matrix is reduced from its most used columns. Otherwise these are empty.
    used: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    axes: Floats = field(default_factory=lambda: np.zeros((0, 0), np.float32))

    @classmethod
    def fit(cls, source: Source, name: str) -> Self:
        matrix = _matrix(source, name)
        values = matrix.values
        step = cls(
            name, values.shape[1], matrix.columns, bool(matrix.columns) and are_counts(values)
        )
        if not step.length:
            raise LinkwiseError(f'Column "{name}" holds no vectors. Give it another role.')
        if not sparse.issparse(values) or step.length <= _WIDEST_DENSE:
            return step
        values = step._prepared(matrix)
        uses = np.bincount(values.indices, minlength=step.length)
        used = np.sort(np.argsort(-uses, kind="stable")[:_MOST_USED_COLUMNS])
        return replace(step, used=used, axes=fit_axes(values[:, used]))

    @property
    def width(self) -> int:
        return self.axes.shape[1] or self.length

    def encode(self, source: Source, name: str, encoders: Encoders) -> NDArray[Any]:
        matrix = _matrix(source, name)
        if not matrix.values.shape[1]:
            return np.full((len(source), self.width), np.nan)
        values = self._prepared(matrix, source.first_row)
        if len(self.used):
            return project(sparse.csr_array(values)[:, self.used], self.axes)
        check_size(*values.shape)
        return np.asarray(values.toarray() if sparse.issparse(values) else values)

    def _prepared(self, matrix: Matrix, first_row: int = 0) -> Any:
        values = matrix.with_columns(self.names).values
        check_shape(values.shape[1:], (self.length,))
        if not sparse.issparse(values):
            check_finite(values, first_row)
        elif not np.isfinite(values.data).all():
            raise LinkwiseError("The sparse matrix holds NaN or infinity. Replace those with 0.")
        return log_normalised(values) if self.counts else values


def log_normalised(counts: Any) -> sparse.csr_array:
    shares = _COUNTS_A_ROW / np.maximum(counts.sum(axis=1), 1)
    return (sparse.csr_array(counts, dtype=np.float32) * shares[:, None]).tocsr().log1p()


def check_shape(given: Sequence[int], expected: Sequence[int]) -> None:
    if tuple(given) not in (tuple(expected), (np.prod(expected),)):
        raise LinkwiseError(
            f"Each new row has shape {tuple(given)}, but this project's have {tuple(expected)}."
        )


def check_finite(values: NDArray[Any], first_row: int) -> None:
    for block in row_blocks(values):
        for row, place in np.argwhere(np.abs(values[block]) > np.float64(MAX_MAGNITUDE))[:1]:
            raise LinkwiseError(
                f"Value {place} is infinite or too large in row {first_row + block.start + row} "
                f"({values[block][row, place]}). Correct it, or leave it empty."
            )


def _matrix(source: Source, name: str) -> Matrix:
    return source.matrix_named(name) or Matrix(read_vectors(source.column(name)))


def are_counts(values: Any) -> bool:
    sample = values[:: 1 + values.shape[0] // 200]
    sample = sample.data if sparse.issparse(sample) else sample
    return bool(np.all((sample >= 0) & (sample % 1 == 0)) and sample.max(initial=0) > 1)
