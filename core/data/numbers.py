"""Cells to numbers, as people write them."""

import re
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..records import Floats, Ints
from .column import Column, Parsed, Part
from .values import as_text, is_numeric

_SPACERS = " '\N{RIGHT SINGLE QUOTATION MARK}"  # which part thousands, and never anything else


def _pattern(decimal: str, thousands: str) -> str:
    groups = rf"(?:,[0-9]{{2}})*(?:[{thousands}{_SPACERS}][0-9]{{3}})+"  # 1,23,456 is India's way
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}{groups})"
    return rf"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?"


_WITH = {".": _pattern(decimal=".", thousands=","), ",": _pattern(decimal=",", thousands=".")}
NUMBER = rf"[+-]?(?:{_WITH['.']}|{_WITH[',']})"
_MINUS = "\N{MINUS SIGN}"
_CURRENCY = "[$€£¥₹]"
_BEFORE = r"^[^0-9.,]+"
_DIGITS = rf"[.,]?[0-9](?:[0-9.,]|[{_SPACERS}][0-9])*(?:[eE][+-]?[0-9]+)?"
_UNIT = "%|[A-Za-zμΩ°][A-Za-zμΩ°/]{0,7}[23]?"
_AFTER = rf"(?: ?{_CURRENCY})? ?(?:{_UNIT})?[-)]?"
_AMOUNT = rf"(?:{_CURRENCY} ?)?-?{_DIGITS}(?: ?{_CURRENCY})? ?(?:{_UNIT})?"
_DRESSED = rf"(?:[+-]?{_AMOUNT}-?|\({_AMOUNT}\))"
_USUAL_GAPS = pa.array(["", "NA", "N/A", "n/a", "null", "?"])


def is_number(cell: str) -> bool:
    return re.fullmatch(rf"{NUMBER} ?%?", cell.strip()) is not None


def is_amount(cell: str) -> bool:
    """A number, perhaps with a currency sign or a unit."""
    return re.fullmatch(_DRESSED, normalize("NFKC", cell).strip().replace(_MINUS, "-")) is not None


def decimal_marks(text: "pd.Series[str]", columns: Ints) -> set[str]:
    """Those that whole columns of numbers show. `columns` says which each cell of `text` is in."""
    marked = (text.str.contains("[.,]") & (text.str.len() < 50)).to_numpy()
    digits = _undressed(text[marked])["digits"]
    votes = pd.DataFrame({"mark": _shown_marks(digits), "is_number": digits != ""})
    by_column = votes.groupby(columns[marked]).mean()
    shown = by_column.loc[by_column["is_number"] > 0.5, "mark"]
    return {"." if each > 0 else "," for each in shown if each}


def read_numbers(column: Column) -> Parsed:
    if is_numeric(column.cells.type) or pa.types.is_boolean(column.cells.type):
        parsed = _all_right(column.cells.cast(pa.float64(), safe=False))
    elif pa.types.is_duration(column.cells.type):
        parsed = _all_right(pa.chunked_array([column.cells.to_pandas().dt.total_seconds()]))
    else:
        parsed = Parsed.joined([_read_text(*each) for each in column.by_part()])
    return parsed.without(column.coded)


def _read_text(column: Column, part: Part) -> Parsed:
    if column.holds_text and (bare := _read_plain(column.cells, part.decimal)) is not None:
        return bare
    codes, distinct = pd.factorize(column.text)
    text = pd.Series(distinct)
    pieces = _undressed(text)
    digits, units = pieces["digits"], pieces["unit"]
    mark = _mark_of(digits) or part.decimal
    fits = digits.str.fullmatch(_WITH[mark or "."])
    counts = pd.Series(np.bincount(codes, minlength=len(text)))
    unit = counts[fits].groupby(units).sum().idxmax() if fits.any() else ""
    fits &= units == unit

    plain = digits.str.replace(f"[{'.' if mark == ',' else ','}{_SPACERS}]", "", regex=True)
    values = plain.where(fits).str.replace(",", ".").astype("float64").to_numpy()
    values = (np.where(pieces["negative"], -values, values) / (100 if unit == "%" else 1))[codes]
    doubt = None
    if mark is None and (either := (fits & digits.str.contains("[.,]")).to_numpy()[codes]).any():
        doubt = (
            f'Column "{column.name}", {column.cite(int(either.argmax()))} could have a decimal '
            'mark or a thousands separator. Set the "decimal" option to a point or a comma.'
        )
    return Parsed(values, np.isnan(values) & ~column.gap_like, doubt)


def _read_plain(cells: pa.ChunkedArray, decimal: str | None) -> Parsed | None:
    """Bare numbers are by far the commonest, and many times quicker to read."""
    if decimal != "." and pc.any(pc.match_substring(cells, ".")).as_py():
        return None
    cells = pc.replace_substring(cells, ",", ".") if decimal == "," else cells
    try:
        return _all_right(pc.if_else(pc.is_in(cells, _USUAL_GAPS), None, cells).cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _mark_of(digits: "pd.Series[str]") -> str | None:
    shown = _shown_marks(digits)
    return "," if shown.sum() < 0 else "." if shown.any() else None


def _shown_marks(digits: "pd.Series[str]") -> "pd.Series[int]":
    """1 for a cell that can be read only with a decimal point, and -1 only with a comma."""
    with_point, with_comma = (digits.str.fullmatch(pattern) for pattern in _WITH.values())
    return with_point.astype(int) - with_comma.astype(int)


def _undressed(text: "pd.Series[str]") -> pd.DataFrame:
    """The digits apart from the signs, brackets and units round them. All empty for other text."""
    typed = pc.utf8_normalize(pa.array(text, pa.large_string()), "NFKC")
    text = as_text(typed).set_axis(text.index).str.strip().str.replace(_MINUS, "-")
    text = text.where(text.str.fullmatch(_DRESSED), "")
    unsigned = text.str.replace(_BEFORE, "", regex=True)
    return pd.DataFrame(
        {
            "digits": unsigned.str.replace(rf"({_DIGITS}){_AFTER}$", r"\1", regex=True),
            "unit": unsigned.str.replace(f"^{_DIGITS}|{_CURRENCY}|[-) ]", "", regex=True),
            "negative": text.str.contains(r"^\(|^[^0-9]*-|-$"),
        }
    )


def _all_right(numbers: pa.ChunkedArray) -> Parsed:
    values: Floats = numbers.to_numpy()
    return Parsed(values, np.zeros(len(values), bool))
