"""The input rows with their results beside them, as CSV."""

from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_numeric_dtype

from .numbers import NUMBER
from .table import unique_names
from .truth import Truth


def input_table(items: pd.DataFrame | NDArray[Any], truth: Truth | None) -> pd.DataFrame:
    """The rows as a table. An image is represented by its row number."""
    if isinstance(items, pd.DataFrame):
        return items
    if items.ndim == 2:
        table = pd.DataFrame(items).add_prefix("x")
    else:
        table = pd.DataFrame({"row": np.arange(len(items))})
    if truth is not None:
        table["label"] = np.array([*truth.names, ""])[truth.codes]
    return table


def write_csv(file: BinaryIO, table: pd.DataFrame, results: Mapping[str, NDArray[Any]]) -> None:
    joined = pd.concat([table, pd.DataFrame(results)], axis=1)
    names = unique_names(joined.columns)
    columns = (column for _, column in joined.items())
    safe = pd.DataFrame(dict(enumerate(map(_disarm_formulas, columns))))
    # CRLF is the standard's line end, and makes the writer quote cells with either character.
    header = list(_disarm_formulas(pd.Series(names)))
    safe.to_csv(file, header=header, index=False, lineterminator="\r\n")


def _disarm_formulas(column: pd.Series) -> pd.Series:
    """Put an apostrophe before text that a spreadsheet would run."""
    if is_numeric_dtype(column):
        return column
    harmless = column.str.fullmatch(rf"\s*(?:{NUMBER}%?|-)?\s*")
    return column.mask(column.str.match(r"\s*[=+\-@]") & ~harmless, "'" + column)
