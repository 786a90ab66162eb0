"""Cells that each hold a list of numbers, to one array."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import LinkwiseError
from ..records import Bools, Floats
from .column import Column
from .limits import check_size
from .values import is_vector

_MAKERS = r"(?:\b(?:np|numpy|torch|tf|jnp)\.\w+|\b(?:[Aa]rray|[Tt]ensor|DenseVector|list))"
# What Python, NumPy, PyTorch, JAX and TensorFlow print around the values.
_AROUND = (
    r"""\b[a-z_]+=(?:\([0-9, ]*\)|<[^>]*>|'[^']*'|[\w.]*)"""
    rf"|{_MAKERS}\((?:'[a-zA-Z]',)?|^<tf\.Tensor:|>$|[][(){{}},]"
)
_VALUE = r"(?:[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|-?(?i:nan|inf))"
_OMISSION = r"(?:\.\.\.|…)"
_BRACKETED = rf"^(?:[\[{{]|\(.*,|<?{_MAKERS}[(:])"
_INTERVAL = r"\([^,()]+,[^,()]+\]|\[[^,()]+,[^,()]+\)"  # as pandas.cut gives
_BARE = r"^(?:-?[0-9]*\.[0-9]+(?:[eE][-+]?[0-9]+)?[, ]+){3}"


def printed_values(text: "pd.Series[str]") -> "pd.Series[str]":
    """Each printed vector's values with spaces between, and "" for any other text."""
    printed = text.where(text.str.contains(f"{_BRACKETED}|{_BARE}"), "")
    printed = printed.mask(printed.str.fullmatch(_INTERVAL), "")
    values = printed.str.replace(_AROUND, " ", regex=True).str.strip()
    values = values.str.replace(r"\b(?:None|null)\b", "nan", regex=True)
    item = f"(?:{_VALUE}{_OMISSION}?|{_OMISSION})"
    return values.where(values.str.fullmatch(rf"{_VALUE}(?:\s+{item})*(?:\s+[-+])?"), "")


def lost_values(text: "pd.Series[str]") -> Bools:
    """The printed vectors that leave values out, or that stop before their end."""
    unclosed = text.str.contains(_BRACKETED) & ~text.str.contains(r"[])}>]$")
    return np.asarray(text.str.contains(_OMISSION) | unclosed)


def read_vectors(column: Column) -> Floats:
    """`(rows, values)`, with NaN for an empty cell."""
    lists = column.cells if is_vector(column.cells.type) else _printed_lists(column)
    lengths = np.asarray(pc.fill_null(pc.list_value_length(lists), 0))
    width = int(np.bincount(lengths[lengths > 0], minlength=1).argmax())
    _refuse(column, (lengths > 0) & (lengths != width), f"lists of {width} numbers")
    check_size(len(column), width)
    try:
        flat = np.asarray(pc.list_flatten(lists).cast(pa.float32(), safe=False))
    except pa.ArrowInvalid as error:
        raise LinkwiseError(f'Column "{column.name}" cannot be read as vectors: {error}.') from None
    vectors = np.full((len(column), width), np.nan, np.float32)
    vectors[lengths > 0] = flat.reshape(np.count_nonzero(lengths), width)
    return vectors


def _printed_lists(column: Column) -> pa.Array:
    values = printed_values(column.text).mask(column.gaps)
    _refuse(column, (values == "").to_numpy())
    if (lost := lost_values(column.text)).any():
        first = int(lost.argmax())
        raise LinkwiseError(
            f'Column "{column.name}", {column.cite(first)} is a vector that lost values when it '
            f"was printed.{column.line_of(first)} Save the vectors whole: as Parquet, as .npy, or "
            "after calling tolist() on each."
        )
    return pc.ascii_split_whitespace(pa.array(values))


def _refuse(column: Column, wrong: Bools, holds: str = "lists of numbers") -> None:
    if wrong.any():
        raise LinkwiseError(f"{column.describe_wrong(wrong, holds)} Correct that.")
