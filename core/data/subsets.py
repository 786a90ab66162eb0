"""Some rows of a source, to try an encoder on."""

from dataclasses import replace

import numpy as np

from ..records import Ints
from .cells import Cells
from .source import Source


def subset(source: Source, rows: Ints) -> Source:
    """The `rows` must be in ascending order. The true labels are left behind."""
    ends = np.cumsum([0, *(part.rows for part in source.parts)])
    sizes = np.diff(np.searchsorted(rows, ends)).tolist()
    return replace(
        source,
        cells=_taken(source.cells, rows),
        parts=[replace(part, rows=n) for part, n in zip(source.parts, sizes, strict=True) if n],
        matrix=source.matrix and replace(source.matrix, values=source.matrix.values[rows]),
        pictures=None if source.pictures is None else _taken(source.pictures, rows),
        labels=None,
    )


def sample_of(source: Source, rows: int) -> Source:
    """Always the same rows, from all over the source."""
    chosen = np.random.default_rng(0).choice(len(source), min(rows, len(source)), replace=False)
    return subset(source, np.sort(chosen))


def _taken(cells: Cells, rows: Ints) -> Cells:
    return Cells.spool(cells.schema, [cells.take(rows)]) if cells.names else cells
