"""Cells to numbers. A table is read with one decimal mark throughout."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..errors import LinkwiseError
from ..records import Floats
from .table import Table

GAPS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-")


def _pattern(decimal: str, thousands: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}][0-9]{{3}})+)"
    return rf"[+-]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?"


_WITH_POINT = _pattern(decimal=".", thousands=",")
_WITH_COMMA = _pattern(decimal=",", thousands=".")
NUMBER = f"(?:{_WITH_POINT}|{_WITH_COMMA})"


def is_number(cell: str) -> bool:
    return re.fullmatch(NUMBER, cell.strip()) is not None


def is_gap(cell: str) -> bool:
    return cell.strip().lower() in GAPS


def read_numbers(table: Table, names: Sequence[str]) -> Floats:
    """The named columns as a `(rows, columns)` array, with NaN in the gaps."""
    cells = table.cells
    texts = {name: cells[name].str.strip() for name in names if not is_numeric_dtype(cells[name])}
    _refuse_text_columns(texts)
    decimal_comma = _has_decimal_commas(texts, table.semicolons)
    values = np.empty((len(cells), len(names)))
    for position, name in enumerate(names):
        column = _parse(name, texts[name], decimal_comma) if name in texts else cells[name]
        values[:, position] = column.to_numpy(np.float64, na_value=np.nan)
    return values


def _refuse_text_columns(texts: dict[str, pd.Series]) -> None:
    """Name them all at once, so that the user need not find them one attempt at a time."""
    found = []
    for name, text in texts.items():
        sample = text[:: 1 + len(text) // 1000]
        filled = sample[~sample.str.lower().isin(GAPS)]
        if len(filled) > 1 and filled.str.fullmatch(NUMBER).mean() < 0.5:
            found.append(f'"{name}"')
    if found:
        listed = ", ".join(found[:20]) + (", …" if len(found) > 20 else "")
        raise LinkwiseError(
            f"Only numbers can be learned from, and there is text in {listed}. "
            "Ignore each such column, or choose it as the true label."
        )


def _has_decimal_commas(texts: dict[str, pd.Series], semicolons: bool) -> bool:
    """Go by the cells that can be read in one way only."""
    if not semicolons and not any(text.str.contains(",").any() for text in texts.values()):
        return False
    points = commas = 0
    doubt = None
    for name, text in texts.items():
        with_point, with_comma = text.str.fullmatch(_WITH_POINT), text.str.fullmatch(_WITH_COMMA)
        points += int((with_point & ~with_comma).sum())
        commas += int((with_comma & ~with_point).sum())
        either = text[with_point & with_comma & text.str.contains("[.,]")]
        if len(either) and doubt is None:
            doubt = f'Column "{name}", row {either.index[0]} ("{either.iloc[0]}")'
    if doubt and not points and not commas:
        raise LinkwiseError(
            f"{doubt} could have a decimal mark or a thousands separator. "
            "Save the table with commas between cells, decimal points and no thousands separators."
        )
    return commas > points


def _parse(name: str, text: pd.Series, decimal_comma: bool) -> pd.Series:
    number = text.str.fullmatch(_WITH_COMMA if decimal_comma else _WITH_POINT)
    others = text[~number]
    wrong = others[~others.str.lower().isin(GAPS)]
    if len(wrong):
        raise LinkwiseError(_describe(name, wrong))
    plain = text.where(number).str.replace("." if decimal_comma else ",", "")
    return plain.str.replace(",", ".").astype("float64")


def _describe(name: str, wrong: pd.Series) -> str:
    where = f'row {wrong.index[0]} ("{wrong.iloc[0][:40]}")'
    if is_number(wrong.iloc[0]):
        return (
            f'Column "{name}", {where} has another decimal mark than the rest of the table. '
            "Use points or commas throughout."
        )
    more, cells = (f" and {len(wrong) - 1:,} more", "those cells") if len(wrong) > 1 else ("", "it")
    return (
        f'Column "{name}" is numbers except {where}{more}, counting rows from 0. '
        f"Correct {cells}, or ignore the column."
    )
