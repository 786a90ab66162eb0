"""Finds the rows that have nothing to learn from."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from ...records import Bools, Floats
from ..names import counted
from ..source import Source
from ..vectors import read_vectors
from .measures import Measure
from .recipe import role_of
from .step import Step


def blank_rows(
    source: Source,
    steps: Sequence[Step],
    names: Mapping[str, str] = {},
    unread: Mapping[str, Bools] = {},
) -> Bools:
    """Where every step's column is empty. `names` has those that the source calls otherwise.

    It goes by the cells, since a row at the mean has the same features as an empty one. A text
    that is `unread` counts as empty.
    """
    blank = np.ones(len(source), bool)
    for step in steps:
        if blank.any():
            name = names.get(step.column, step.column)
            blank &= _empty_cells(source, step, name) | unread.get(name, False)
    return blank


def blank_note(count: int) -> str:
    return f"In no cluster, as every column that is learned from is empty: {counted(count, 'row')}."


def unread_texts(source: Source, name: str, vectors: Floats) -> Bools:
    """Those that got no vector, because their encoder knows none of their words."""
    return np.asarray(np.isnan(vectors[:, 0]) & ~source.column(name).gaps)


def unread_notes(source: Source, unread: Mapping[str, Bools]) -> list[str]:
    return [
        f'The encoder can read no word of {counted(int(rows.sum()), "text")} in "{name}", such as '
        f"{source.column(name).cite(int(rows.argmax()))}. Such a text counts as empty."
        for name, rows in unread.items()
        if rows.any()
    ]


def _empty_cells(source: Source, step: Step, name: str) -> Bools:
    if matrix := source.matrix_named(name):
        if sparse.issparse(matrix.values) or matrix.values.dtype.kind != "f":
            return np.zeros(len(source), bool)
        return _all_nan(matrix.values)
    if isinstance(step, Measure):
        return np.asarray(np.isnan(step.read(source, name)))
    if role_of(step) == "vector":
        return np.asarray(np.isnan(read_vectors(source.column(name))).all(1))
    if role_of(step) == "image" and source.pictures is not None:
        groups = (np.asarray(group.column(name).is_null()) for group in source.pictures.groups())
        return np.concatenate([*groups])
    return source.column(name).gaps


def _all_nan(values: np.ndarray) -> Bools:
    """Of a large array, it reads only the rows that begin with a gap."""
    first = values
    while first.ndim > 1:
        first = first[:, 0]
    empty = np.isnan(first)
    empty[empty] = np.isnan(values[empty]).all(tuple(range(1, values.ndim)))
    return np.asarray(empty)
