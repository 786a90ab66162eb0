"""Hashes what a row holds in the columns that are learned from.

The hash is the same whatever the row came in, and no encoder or device has a part in it. Saved
models rest on it, so a change here needs a new model format.
"""

import hashlib
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, repeat
from typing import Any

import numpy as np
from scipy import sparse

from ...records import Ints
from ..pictures import as_copied
from ..source import Matrix, Source
from ..subsets import subset
from ..vectors import read_vectors
from .images import Pixels, each_image
from .levels import Levels
from .measures import Measure
from .pretrained import Pretrained
from .recipe import role_of
from .scaling import row_blocks
from .step import Step
from .vectors import Vectors

_BLOCK_ROWS = 256
_MILLISECONDS_A_DAY = 86_400_000
_GREYS = 65_535  # a multiple of 255, so that no value of an 8-bit file lies between two


def row_contents(
    source: Source, steps: Sequence[Step], names: Mapping[str, str] = {}
) -> Iterator[bytes]:
    """`names` has the columns that the source calls otherwise. It reads only on demand."""
    yield from _hashes(
        [_cells(source, each, names.get(each.column, each.column)) for each in steps]
    )


def contents_at(source: Source, steps: Sequence[Step], rows: Ints) -> Iterator[bytes]:
    """The `rows` must be in ascending order."""
    some, columns = subset(source, rows), []
    for step in steps:
        if isinstance(step, Measure):  # other rows may show how a date or a number is to be read
            columns.append(_measures(step.read(source, step.column)[rows], step))
        else:
            columns.append(_cells(some, step, step.column))
    return _hashes(columns)


def vector_contents(vectors: Any) -> Iterator[bytes]:
    """The places and values that are not zero, so that sparse and dense rows are alike."""
    for start in range(0, vectors.shape[0], _BLOCK_ROWS):
        block = sparse.csr_array(vectors[start : start + _BLOCK_ROWS].astype(np.float32))
        block.sum_duplicates()
        block.eliminate_zeros()
        places, values = block.indices.astype("<u4"), _with_plain_gaps(block.data).astype("<f4")
        for first, end in pairwise(block.indptr):
            yield places[first:end].tobytes() + values[first:end].tobytes()


def _hashes(columns: Sequence[Iterator[bytes]]) -> Iterator[bytes]:
    for cells in zip(*columns, strict=True):
        hashed = hashlib.sha256()
        for cell in cells:
            hashed.update(len(cell).to_bytes(8))
            hashed.update(cell)
        yield hashed.digest()


def _cells(source: Source, step: Step, name: str) -> Iterator[bytes]:
    if isinstance(step, Measure):
        return _measures(step.read(source, name), step)
    if isinstance(step, Levels):
        return (row.tobytes() for row in step.indicators(source, name))
    if isinstance(step, Vectors):
        matrix = source.matrix_named(name) or Matrix(read_vectors(source.column(name)))
        if not matrix.values.shape[1]:
            return repeat(b"", len(source))
        return vector_contents(matrix.with_columns(step.names).values)
    if isinstance(step, Pixels):
        return _pixels(step.pixels(source, name), *step.levels)
    if isinstance(step, Pretrained) and role_of(step) == "image":
        return _images(source, name, step.levels)
    return _texts(source, name)


def _measures(values: Any, step: Measure) -> Iterator[bytes]:
    """Fractions count in single precision, as files differ in how many digits they keep."""
    if step.role == "date":
        values = np.rint(values * _MILLISECONDS_A_DAY)
    values = np.where(values == np.rint(values), values, values.astype(np.float32))
    return (value.tobytes() for value in _with_plain_gaps(values).astype("<f8")[:, None])


def _with_plain_gaps(values: Any) -> Any:
    """NaN has many bit patterns, and zero has two."""
    return np.where(np.isnan(values), np.inf, values + 0.0)


def _pixels(pixels: Any, black: float, white: float) -> Iterator[bytes]:
    for block in row_blocks(pixels):
        greys = np.rint((pixels[block].astype(float) - black) / ((white - black) or 1) * _GREYS)
        yield from (row.tobytes() for row in _with_plain_gaps(greys).astype("<f4"))


def _images(source: Source, name: str, levels: Sequence[float]) -> Iterator[bytes]:
    for image in each_image(source, name, levels):
        if image is None:
            yield b""
        else:
            copy = as_copied(image) if source.matrix_named(name) else image
            yield f"{copy.width} {copy.height} ".encode() + copy.tobytes()


def _texts(source: Source, name: str) -> Iterator[bytes]:
    """As written, markup and all. Programs differ only in how they write line ends and accents."""
    column = source.column(name)
    for text in column.text.mask(column.gaps, ""):
        yield unicodedata.normalize("NFC", " ".join(text.split())).encode()
