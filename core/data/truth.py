"""Labels as classes, and the columns that would give true labels away to the model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from scipy.stats import entropy

from ..errors import LinkwiseError
from ..records import Ints
from .column import Column, Part
from .limits import MAX_LABEL_LENGTH
from .values import NO_LABEL, label_keys, without_point_zero
from .wrapped_labels import listed_labels, nested_labels

_SHARE = 0.95
_LEAST_ROWS_A_VALUE = 3  # with fewer, a column fits any labels by chance
_LEAST_ENTROPY = 0.3  # in nats: a column that is nearly constant gives little away


class Classes(NamedTuple):
    codes: Ints  # each row's place in `names`, or -1 for a row without a label
    names: list[str]


def labels_as_text(labels: ArrayLike | pd.Series, rows: int) -> NDArray[np.object_]:
    column = np.asarray(labels, dtype=object)
    if column.shape not in ((rows,), (rows, 1)):
        raise LinkwiseError(
            f"The true labels have shape {column.shape}, but the data has {rows:,} rows. "
            "Give one label for each row."
        )
    return pd.Series(column.ravel()).astype("str").fillna("").to_numpy(object)


def column_of_labels(labels: NDArray[np.object_], parts: Sequence[Part]) -> Column:
    """For true labels that are in no column, and to which no option on gaps applies."""
    habits = Part(len(labels), verbatim=parts[0].verbatim)
    return Column("label", pa.chunked_array([labels], pa.large_string()), [habits])


def wrapped_labels(column: Column) -> dict[str, list[str] | None]:
    """The labels in each cell that is a list or an object. None where they cannot be found."""
    nested = {} if column.is_verbatim else nested_labels(column.text)
    return nested | listed_labels(column.text)


def labels_of(column: Column) -> "pd.Series[str]":
    """Each row's label, or "" for a gap. A list or an object counts if it holds exactly one."""
    labels = column.text.mask(column.coded, "")
    only = {
        cell: each[0] if len(set(each)) == 1 else ""
        for cell, each in wrapped_labels(column).items()
        if each is not None
    }
    if only:
        labels = labels.map(only).astype("str").fillna(labels)
    return labels.mask(label_keys(labels).isin(NO_LABEL) & ~column.kept, "")


def labels_problem(column: Column) -> str | None:
    """Why the column cannot serve as labels."""
    unread = [cell for cell, each in wrapped_labels(column).items() if each is None]
    if unread:
        place = int(column.text.isin(unread).argmax())
        return (
            f'Column "{column.name}", {column.cite(place)} holds JSON in which no label can be '
            f"found.{column.line_of(place)} Put the label alone in the cell."
        )
    lengths = labels_of(column).str.len().to_numpy()
    if (too_long := lengths > MAX_LABEL_LENGTH).any():
        place = int(too_long.argmax())
        return (
            f'Column "{column.name}", {column.cite(place)} has a label of {lengths[place]:,} '
            f"characters, and a label has at most {MAX_LABEL_LENGTH}.{column.line_of(place)} "
            "Shorten it, or choose another column for the labels."
        )
    return None


def classes_of(column: Column) -> Classes | None:
    """Each class goes by its commonest spelling."""
    labels = labels_of(column)
    keys, known = label_keys(labels), labels != ""
    if not known.any():
        return None
    spelled = pd.DataFrame({"key": keys, "name": labels})[known].value_counts().reset_index()
    spelled = spelled.drop_duplicates("key")
    names = spelled["name"].str.normalize("NFC")
    # Beside 1.1, the label 1.0 is a code, and not a whole number that became a float.
    if column.is_verbatim or not spelled["key"].str.fullmatch(r"[0-9]+(?:\.[0-9]+)+").any():
        names = without_point_zero(names)
    pairs = sorted(zip(names, spelled["key"], strict=True), key=_numbers_first)
    codes = pd.Index([key for _, key in pairs]).get_indexer(pd.Index(keys))
    return Classes(codes.astype(np.int64), [name for name, _ in pairs])


def _numbers_first(pair: tuple[str, str]) -> tuple[bool, int, str]:
    name = pair[0]
    return (not name.isdecimal(), len(name) if name.isdecimal() else 0, name)


def gives_away(values: "pd.Series[str] | np.ndarray", truth: Classes) -> bool:
    """Whether the column all but fixes the label, or the label all but fixes the column."""
    known = truth.codes >= 0
    codes, distinct = pd.factorize(values[known], use_na_sentinel=False)
    if max(len(distinct), len(truth.names)) * _LEAST_ROWS_A_VALUE > len(codes):
        return False
    labels = truth.codes[known]
    of_column, of_label = _entropy(codes), _entropy(labels)
    shared = of_column + of_label - _entropy(codes * len(truth.names) + labels)
    lesser = min(of_column, of_label)
    return bool(lesser > _LEAST_ENTROPY and shared > _SHARE * lesser)


def _entropy(codes: Ints) -> float:
    return float(entropy(np.unique(codes, return_counts=True)[1]))
