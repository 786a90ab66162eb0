"""The types and number formats that cells came with, for the exports that can hold them.

A column whose cells differ in type is stored as text. A cell's style says what it was: a letter
for its type, and then its number format, as in "n0.0%". Cells of text files have no style.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from .column import Column
from .dates import read_dates
from .numbers import NUMBER, read_numbers
from .source import Source

TEXT, ERROR = "s", "e"
_LETTERS: Mapping[type, str] = {
    bool: "b",
    int: "n",
    float: "n",
    datetime: "d",
    time: "t",
    timedelta: "u",
}
_FROM_TEXT: Mapping[str, Callable[[str], object]] = {
    "b": lambda text: text.lower() == "true",
    "n": lambda text: int(text) if text.lstrip("-").isdecimal() else float(text),
    "d": datetime.fromisoformat,
    "D": date.fromisoformat,
    "t": time.fromisoformat,
    "u": lambda text: pd.Timedelta(text).to_pytimedelta(),
}
_EXACT_DIGITS = 15


class Styled(NamedTuple):
    value: Any
    style: str = ""

    @property
    def format(self) -> str:
        return self.style[1:]


def style_of(value: object, number_format: str) -> str:
    return _LETTERS.get(type(value), TEXT) + number_format


def style_of_type(kind: pa.DataType) -> str | None:
    if types.is_integer(kind) or types.is_floating(kind):
        return "n"
    if types.is_timestamp(kind):
        return None if kind.tz else "d"
    letters = {"b": types.is_boolean, "D": types.is_date, "t": types.is_time}
    return next((letter for letter, test in letters.items() if test(kind)), None)


def padded_width(number_format: str) -> int:
    """The digits that a format such as 0000 shows, by leading zeros. 0 for any other format."""
    return len(number_format) if re.fullmatch("00+", number_format) else 0


def usual_styles(source: Source) -> dict[str, str]:
    """The commonest style of each column that has any."""
    if (styles := source.styles) is None:
        return {}
    counts = {name: pc.value_counts(styles.column(name).drop_null()) for name in styles.names}
    return {
        name: max(each.to_pylist(), key=lambda found: found["counts"])["values"]
        for name, each in counts.items()
        if len(each)
    }


def styled_cells(source: Source, name: str, usual: str) -> list[Styled]:
    """Each cell as it came. One without a style takes the `usual` one, if that loses nothing."""
    assert source.styles is not None
    column, styles = source.column(name), source.styles.column(name).to_pylist()
    cells = column.cells.to_pylist()
    if not column.holds_text:
        return [Styled(cell, style or usual) for cell, style in zip(cells, styles, strict=True)]
    alike = _as_usual(column, usual) if None in styles else {}
    return [
        Styled(alike[place], usual) if not style and place in alike else _restored(cell, style)
        for place, (cell, style) in enumerate(zip(cells, styles, strict=True))
    ]


def _restored(text: str | None, style: str | None) -> Styled:
    if text and style and style[0] in _FROM_TEXT:
        with suppress(ValueError):
            return Styled(_FROM_TEXT[style[0]](text), style)
    return Styled(text or None, style or "")


def _as_usual(column: Column, usual: str) -> dict[int, object]:
    """The values, by place, of the cells that plainly are of the usual type."""
    text, letter = column.text, usual[:1]
    values: list[Any]
    if letter == "b":
        fits, values = text.str.lower().isin(("true", "false")), [*map(_FROM_TEXT["b"], text)]
    elif letter == "n" and not (parsed := read_numbers(column)).doubt:
        is_padded = text.str.fullmatch(f"[0-9]{{{padded_width(usual[1:])}}}")
        is_bare = text.str.fullmatch(NUMBER) & ~text.str.match("[+]|-?0[0-9]")
        is_whole_size = np.abs(parsed.values) < 10**_EXACT_DIGITS
        fits = (is_padded if padded_width(usual[1:]) else is_bare) & is_whole_size
        values = [int(each) if each.is_integer() else each for each in parsed.values.tolist()]
    elif letter in ("d", "D") and not (parsed := read_dates(column)).doubt:
        moments = pd.to_datetime(np.round(parsed.values * 86_400_000), unit="ms")
        has_zone = text.str.contains(r":[0-9.]+ ?(?:[+-][0-9]|[A-Z]{3}|Z)")
        is_whole = (parsed.values % 1 == 0) | (letter == "d")
        fits = ~has_zone & ~np.isnan(parsed.values) & is_whole
        values = [*(moments.to_pydatetime() if letter == "d" else moments.date)]
    else:
        return {}
    return {place: values[place] for place in np.flatnonzero(fits).tolist()}
