"""Ready vectors: an array, a sparse matrix, or a column of lists."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...errors import LinkwiseError
from ...records import Floats, Ints
from ..embeddings import Landmarks, check_axes, landmarks_of
from ..expression import Units, expression_units, log_normalised, values_by_file
from ..limits import MAX_MAGNITUDE, check_size
from ..source import Matrix, Source
from ..vectors import read_vectors
from .reduction import fit_axes, project
from .scaling import row_blocks
from .step import Encoders

_WIDEST_DENSE = 2048
_MOST_USED_COLUMNS = 30_000


@dataclass(frozen=True)
class Vectors:
    column: str
    length: int
    names: Sequence[str] = ()  # of the values, by which new rows are matched
    counts: bool = False  # counts of genes, which are normalised as Scanpy does
    # A wide sparse matrix is reduced from its most used columns. Otherwise these are empty.
    used: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    axes: Floats = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    # What later files must agree with: the fields of its genes' `Units`, or of its `Landmarks`.
    units: Mapping[str, Any] | None = None
    landmarks: Mapping[str, Any] | None = None

    @classmethod
    def fit(cls, source: Source, name: str) -> Self:
        matrix = _matrix(source, name)
        values = matrix.values
        step = cls(name, values.shape[1], matrix.columns).with_first_file(source)
        if not step.length:
            raise LinkwiseError(f'Column "{name}" holds no vectors. Give it another role.')
        if not sparse.issparse(values) or step.length <= _WIDEST_DENSE:
            return step
        values = step._prepared(_matrix(step.in_units(source, name), name))
        uses = np.bincount(values.indices, minlength=step.length)
        used = np.sort(np.argsort(-uses, kind="stable")[:_MOST_USED_COLUMNS])
        return replace(step, used=used, axes=fit_axes(values[:, used]))

    @property
    def width(self) -> int:
        return self.axes.shape[1] or self.length

    def admitted(self, new: Source, name: str) -> Source:
        """A later file, if it agrees with the first. `encode` may then take any of its rows."""
        if self.landmarks:
            check_axes(new, self.column, Landmarks(**self.landmarks))
        return self.in_units(new, name)

    def in_units(self, source: Source, name: str) -> Source:
        """With each file's genes in the first one's units, and a note of those converted."""
        matrix = source.matrix_named(name)
        if matrix is None or not (self.units or self.counts) or not len(source):
            return source
        wanted = Units(**self.units) if self.units else Units("counts", is_whole=True)
        parts, notes = [], []
        for values in values_by_file(source):
            own = Units.of(values, wanted)  # by all its genes, which tell more
            if not own.converts_to(wanted):
                raise LinkwiseError(
                    f"The first file's {self.column} holds {wanted}, and a later file's holds "
                    f"{own}. Scaled values cannot be compared with any others. Use the same kind "
                    'in both: the "matrix" option can choose a layer.'
                )
            given = replace(matrix, values=values).with_columns(self.names).values
            parts.append(own.convert(given, wanted))
            if parts[-1] is not given:
                notes.append(f"A later file's {own} were converted to match the first's {wanted}.")
        if not notes:
            return source
        values = sparse.vstack([*map(sparse.csr_array, parts)], "csr")
        values = values if sparse.issparse(matrix.values) else values.toarray()
        converted = Matrix(values, name, self.names)
        return replace(source, matrix=converted).noting(*dict.fromkeys(notes))

    def encode(self, source: Source, name: str, encoders: Encoders) -> NDArray[Any]:
        matrix = _matrix(source, name)
        if not matrix.values.shape[1]:
            return np.full((len(source), self.width), np.nan)
        values = self._prepared(matrix, source.first_row)
        if len(self.used):
            return project(sparse.csr_array(values)[:, self.used], self.axes)
        check_size(*values.shape)
        return np.asarray(values.toarray() if sparse.issparse(values) else values)

    def with_first_file(self, source: Source) -> Self:
        """With its record of what later files must agree with."""
        if not source.matrix_named(self.column):
            return self
        if self.names and (units := expression_units(values_by_file(source)[0])):
            return replace(self, counts=units.form == "counts", units=asdict(units))
        landmarks = landmarks_of(source)
        return replace(self, landmarks=asdict(landmarks)) if landmarks else self

    def _prepared(self, matrix: Matrix, first_row: int = 0) -> Any:
        values = matrix.with_columns(self.names).values
        check_shape(values.shape[1:], (self.length,))
        if not sparse.issparse(values):
            check_finite(values, first_row)
        elif not np.isfinite(values.data).all():
            raise LinkwiseError("The sparse matrix holds NaN or infinity. Replace those with 0.")
        return log_normalised(values) if self.counts else values


def check_shape(given: Sequence[int], expected: Sequence[int]) -> None:
    if tuple(given) not in (tuple(expected), (np.prod(expected),)):
        raise LinkwiseError(
            f"Each new row has shape {tuple(given)}, but this project's have {tuple(expected)}."
        )


def check_finite(values: NDArray[Any], first_row: int) -> None:
    if values.dtype.kind != "f":
        return
    for block in row_blocks(values):
        for row, place in np.argwhere(np.abs(values[block]) > np.float64(MAX_MAGNITUDE))[:1]:
            raise LinkwiseError(
                f"Value {place} is infinite or too large in row {first_row + block.start + row} "
                f"({values[block][row, place]}). Correct it, or leave it empty."
            )


def _matrix(source: Source, name: str) -> Matrix:
    return source.matrix_named(name) or Matrix(read_vectors(source.column(name)))
