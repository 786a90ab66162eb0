"""Labels as classes, and the columns that would give true labels away to the model."""

import re
from ast import literal_eval
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.stats import entropy

from ..errors import LinkwiseError
from ..records import Bools, Ints
from .column import Column
from .values import NO_LABEL, label_keys, without_point_zero

_ITEM = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|-?[0-9]+(?:\.[0-9]*)?|null|None|nan)"""
_LIST = rf"[\[({{]\s*(?:{_ITEM}(?:[,\s]+{_ITEM})*,?)?\s*[\])}}]"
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


def classes_of(column: Column) -> Classes | None:
    return read_classes(column.text.mask(column.coded, ""), column.kept)


def listed_labels(labels: "pd.Series[str]") -> dict[str, list[str]]:
    """The labels in each cell that holds a list of them, as labelling tools write."""
    cells = pd.Series(labels.unique(), dtype="str")
    cells = cells[cells.str.fullmatch(_LIST) & ~cells.str.fullmatch(r"\([^,]+\)")]
    return {cell: [*filter(None, map(_item, re.findall(_ITEM, cell)))] for cell in cells}


def _item(written: str) -> str:
    with suppress(ValueError, SyntaxError):
        return str(literal_eval(written)).strip() if written != "None" else ""
    return "" if written in ("null", "nan") else written.strip("\"'")


def read_classes(labels: "pd.Series[str]", kept: Bools | bool = False) -> Classes | None:
    """Each class goes by its commonest spelling. A list counts if it holds exactly one label.

    The `kept` rows have a label even if it looks like a gap.
    """
    if listed := listed_labels(labels):
        only = {cell: each[0] if len(set(each)) == 1 else "" for cell, each in listed.items()}
        labels = labels.map(only).astype("str").fillna(labels)
    keys = label_keys(labels)
    known = ~keys.isin(NO_LABEL) | kept
    if not known.any():
        return None
    spelled = pd.DataFrame({"key": keys, "name": labels})[known].value_counts().reset_index()
    spelled = spelled.drop_duplicates("key")
    spelled["name"] = without_point_zero(spelled["name"].str.strip().str.normalize("NFC"))
    pairs = sorted(zip(spelled["name"], spelled["key"], strict=True), key=_numbers_first)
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
