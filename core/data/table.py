"""A table as it was given, and the names of its columns."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd
from pandas.api.types import is_complex_dtype, is_numeric_dtype

from ..errors import LinkwiseError
from .limits import check_table_size


@dataclass(frozen=True)
class Table:
    cells: pd.DataFrame  # uniquely named columns, each of real numbers or of text
    semicolons: bool = False  # such a file may well write a thousand as 1.000

    def check_has(self, names: Iterable[str]) -> None:
        columns = list(self.cells.columns)
        for name in names:
            if name not in self.cells:
                shown = ", ".join(columns[:30]) + (", …" if len(columns) > 30 else "")
                raise LinkwiseError(f'There is no column "{name}". The columns are: {shown}.')


def table_of_frame(frame: pd.DataFrame) -> Table:
    check_table_size(*frame.shape)
    names = unique_names(str(name) for name in frame.columns)
    columns = (_storable(column) for _, column in frame.reset_index(drop=True).items())
    return Table(pd.DataFrame(dict(zip(names, columns, strict=True))))


def unique_names(names: Iterable[str]) -> list[str]:
    """Trim the names, and number the repeats. Blank ones are named as pandas names them."""
    taken: dict[str, None] = {}
    for position, name in enumerate(names):
        wanted = candidate = name.strip() or f"Unnamed: {position}"
        copies = 1
        while candidate in taken:
            copies += 1
            candidate = f"{wanted}_{copies}"
        taken[candidate] = None
    return list(taken)


def _storable(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(column.to_numpy())
    if is_numeric_dtype(column) and not is_complex_dtype(column):
        return column
    return column.astype("str").fillna("")
