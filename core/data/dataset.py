"""From a source to features: once for a project's own rows, then alike for new ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..errors import LinkwiseError
from ..records import Floats
from .arrays import Stack
from .limits import MAX_MAGNITUDE, MIN_ROWS
from .numbers import read_numbers
from .scaling import Scaling, row_blocks
from .sources import Data, read_source
from .table import Table
from .truth import Truth, read_truth

ItemKind = Literal["table", "vector", "image"]
Label = str | int | ArrayLike | pd.Series | None

_SAVED_INDEX = "Unnamed: 0"  # the nameless row numbers that pandas and R write


@dataclass(frozen=True)
class Schema:
    """What a row is, and which parts of it are learned from."""

    kind: ItemKind
    rows: int
    shape: Sequence[int]  # of the learned part of one row
    columns: Sequence[str] = ()  # a table's learned columns, in the order of the features
    label: str | None = None  # a table's true-label column


@dataclass(frozen=True)
class Dataset:
    schema: Schema
    items: pd.DataFrame | NDArray[Any]  # as given
    features: Floats
    scaling: Scaling
    truth: Truth | None


def build_dataset(data: Data, label: Label, ignored: list[str]) -> Dataset:
    source = read_source(data)
    rows = len(source.cells if isinstance(source, Table) else source.items)
    if rows < MIN_ROWS:
        raise LinkwiseError(f"Clustering needs at least {MIN_ROWS} rows, and the data has {rows}.")
    if isinstance(source, Table):
        return _from_table(source, label, ignored)
    if ignored:
        raise LinkwiseError("An array has no named columns to ignore. Leave them out of it.")
    return _from_stack(source, label)


def features_of_new_rows(data: Data, schema: Schema, scaling: Scaling) -> Floats:
    source = read_source(data)
    if isinstance(source, Table):
        if schema.kind == "table":
            source.check_has(schema.columns)
        names = schema.columns or list(source.cells.columns)
        values, shape = _table_values(source, names), (len(names),)
    else:
        values, shape = _stack_values(source), source.items.shape[1:]
    if shape not in (tuple(schema.shape), scaling.mean.shape):
        raise LinkwiseError(
            f"Each new row has shape {shape}, but this project's have {tuple(schema.shape)}."
        )
    return scaling.apply(values)


def _from_table(table: Table, label: Label, ignored: list[str]) -> Dataset:
    cells = table.cells
    label_name = str(label).strip() if isinstance(label, str | int | np.integer) else None
    left_out = ignored if label_name is None else [label_name, *ignored]
    table.check_has(left_out)
    columns = [name for name in cells.columns if name not in left_out and name != _SAVED_INDEX]
    if not columns:
        raise LinkwiseError("No column is left to learn from. At least one must hold numbers.")
    labels = label if label_name is None else cells[label_name]
    truth = None if labels is None else read_truth(labels, len(cells))
    values = _table_values(table, columns)
    scaling = Scaling.fit(values, each_column=True)
    schema = Schema("table", len(cells), [len(columns)], columns, label_name)
    return Dataset(schema, cells, scaling.apply(values), scaling, truth)


def _from_stack(stack: Stack, label: Label) -> Dataset:
    items = stack.items
    if isinstance(label, str) and (label != "y" or stack.labels is None):
        raise LinkwiseError(
            f'An array has no column "{label}". '
            'Give the true labels as an array, or as "y" in a .npz file.'
        )
    labels = stack.labels if label is None or isinstance(label, str) else label
    truth = None if labels is None else read_truth(labels, len(items))
    values = _stack_values(stack)
    kind: ItemKind = "vector" if items.ndim == 2 else "image"
    scaling = Scaling.fit(values, each_column=None if kind == "vector" else False)
    if kind == "image":
        scaling = scaling.alike_for_all_columns()
    schema = Schema(kind, len(items), items.shape[1:])
    return Dataset(schema, items, scaling.apply(values), scaling, truth)


def _table_values(table: Table, names: Sequence[str]) -> Floats:
    values = read_numbers(table, names)
    _check_finite(values, lambda column: f'Column "{names[column]}"')
    return values


def _stack_values(stack: Stack) -> NDArray[Any]:
    values = stack.items.reshape(len(stack.items), np.prod(stack.items.shape[1:]))
    _check_finite(values, lambda column: f"Value {column}")
    return values


def _check_finite(values: NDArray[Any], name_of: Callable[[int], str]) -> None:
    if values.shape[1] == 0:
        raise LinkwiseError("The rows hold no values.")
    for block in row_blocks(values):
        for row, column in np.argwhere(np.abs(values[block]) > np.float64(MAX_MAGNITUDE))[:1]:
            raise LinkwiseError(
                f"{name_of(column)} is infinite or too large in row {block.start + row} "
                f"({values[block][row, column]}). Correct it, or leave it empty."
            )
