"""Turns whatever the caller gave into a table or a stack."""

from os import PathLike
from pathlib import Path

import pandas as pd
from numpy.typing import ArrayLike

from ..errors import LinkwiseError
from ..files import explained_os_errors
from .arrays import Stack, read_array_file, stack_of_array
from .csv_file import read_column_names, read_csv
from .table import Table, table_of_frame

Data = str | PathLike[str] | pd.DataFrame | ArrayLike


def read_source(data: Data) -> Table | Stack:
    if isinstance(data, pd.DataFrame):
        return table_of_frame(data)
    if not isinstance(data, str | PathLike):
        return stack_of_array(data)
    path = Path(data).expanduser()
    with explained_os_errors(f'read "{path}"'):
        return read_csv(path) if _is_csv(path) else read_array_file(path)


def column_names(path: Path) -> list[str]:
    """A table's columns, read from its first lines. An array file has none."""
    with explained_os_errors(f'read "{path}"'):
        return read_column_names(path) if _is_csv(path) else []


def _is_csv(path: Path) -> bool:
    if not path.is_file():
        raise LinkwiseError(f'There is no file "{path}".')
    if path.suffix.lower() not in (".csv", ".npy", ".npz"):
        raise LinkwiseError(
            f'"{path.name}" is not a kind of file that Linkwise reads. '
            "Save it as .csv, .npy or .npz."
        )
    return path.suffix.lower() == ".csv"
