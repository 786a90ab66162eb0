"""Finds the project's rows that another table refers to, by their ids or by their numbers."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..errors import LinkwiseError
from ..records import Bools, Ints
from .source import Source
from .values import without_point_zero

_SEVERAL = -2  # in place of a row; -1 is none


def rows_of_lines(
    table: Source, name: str, ids: "pd.Series[str] | None", rows: int, needed: Bools
) -> Ints:
    """A column called "row" holds numbers, and any other ids. Only the `needed` lines must fit."""
    if name.lower() == "row":
        found, what = _by_number(table, name, rows), "row number"
    elif ids is not None:
        found, what = _by_id(table, name, ids), "id"
    else:
        raise LinkwiseError(
            f'This project has no column of ids for "{name}" to match. '
            'Give row numbers, in a column called "row".'
        )
    return _checked(table, name, found, f"is no {what}", needed)


def rows_of_pairs(
    table: Source,
    names: Mapping[str, str],
    first_two: Sequence[str],
    ids: "pd.Series[str] | None",
    rows: int,
    is_pair: Bools,
) -> list[Ints]:
    """The two rows of each line. An assignment has only the first."""
    needed = np.array([np.ones_like(is_pair), is_pair])

    def columns(suffix: str) -> list[str]:
        both = [names.get(side + suffix) for side in "ab"]
        return [name for name in both if name] if all(both) else []

    if ids is not None and (sides := columns("_id")):
        both = zip(sides, columns("_row") or ["", ""], strict=True)
        found, what = np.array([_by_id(table, name, ids, row) for name, row in both]), "id"
    elif sides := columns("_row"):
        found, what = np.array([_by_number(table, name, rows) for name in sides]), "row number"
    else:
        found, what = _ids_or_numbers(
            table, sides := columns("") or [*first_two], ids, rows, needed
        )
    return [
        _checked(table, sides[n], found[n], f"of the pairs is no {what}", needed[n]) for n in (0, 1)
    ]


def _ids_or_numbers(
    table: Source, names: Sequence[str], ids: "pd.Series[str] | None", rows: int, needed: Bools
) -> tuple[Ints, str]:
    numbers = np.array([_by_number(table, name, rows) for name in names])
    if ids is not None:
        by_id = np.array([_by_id(table, name, ids) for name in names])
        as_ids, as_numbers = by_id[needed], numbers[needed]
        if (as_ids >= 0).all() and (as_numbers >= 0).all() and (as_ids != as_numbers).any():
            raise LinkwiseError(
                f'"{names[0]}" and "{names[1]}" could hold ids or row numbers. '
                'Call them "a_id" and "b_id", or "a_row" and "b_row".'
            )
        if (as_ids != -1).sum() >= (as_numbers >= 0).sum():
            return by_id, "id"
    return numbers, "row number"


def _by_id(table: Source, name: str, ids: "pd.Series[str]", numbers: str = "") -> Ints:
    """Where several rows have the id, or it is empty, the column of row `numbers` says which."""
    codes, distinct = pd.factorize(ids)
    given = table.column(name).text
    exact = distinct.get_indexer(pd.Index(given))
    respelled = distinct.get_indexer(pd.Index(without_point_zero(given).map(unescaped)))
    code = np.where(exact >= 0, exact, respelled)
    _, first, counts = np.unique(codes, return_index=True, return_counts=True)
    found = np.where(counts[code] > 1, _SEVERAL, first[code])
    found[(code < 0) | (given == "").to_numpy()] = -1
    if not numbers:
        return found
    rows = _by_number(table, numbers, len(ids))
    return np.where((rows >= 0) & (codes[rows] == code), rows, found)


def _by_number(table: Source, name: str, rows: int) -> Ints:
    text = without_point_zero(table.column(name).text)
    numbers = text.where(text.str.fullmatch("0|[1-9][0-9]{0,9}"), "-1").to_numpy(np.int64)
    return np.where(numbers < rows, numbers, -1)


def _checked(table: Source, name: str, found: Ints, fault: str, needed: Bools) -> Ints:
    if (unknown := needed & (found < 0)).any():
        column, first = table.column(name), int(unknown.argmax())
        where, line = column.cite(first), column.line_of(first)
        if found[first] == _SEVERAL:
            raise LinkwiseError(
                f'Column "{name}", {where} is the id of several rows in this project.{line} '
                'Give row numbers, in a column called "row", or in "a_row" and "b_row".'
            )
        raise LinkwiseError(f'Column "{name}", {where} {fault} in this project.{line}')
    return found


def unescaped(text: str) -> str:
    """Without the apostrophe that a CSV export puts before a formula's first character."""
    return re.sub(r"^'(?='*[=+\-@])", "", text)
