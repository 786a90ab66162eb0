"""Cells to dates, as days since 1970."""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa

from .column import Column, Parsed, Part

_TIME = r"(?:[ T,]+[0-9]{1,2}:[0-9]{2}.{0,20})?"
_YEAR_FIRST = rf"[12][0-9]{{3}}(?:[-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}{_TIME}|[-/][01][0-9])"
# 1.2.10 is a version, not a date.
_YEAR_LAST = (
    r"(?:[0-9]{1,2}[-/][0-9]{1,2}[-/][0-9]{2}|[0-9]{2}\.[0-9]{2}\.[0-9]{2}"
    rf"|[0-9]{{1,2}}[-/.][0-9]{{1,2}}[-/.][12][0-9]{{3}}){_TIME}"
)
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DAY = "[0-9]{1,2}(?:st|nd|rd|th)?"
_NAMED_MONTH = (
    rf"(?:[a-z]{{3,9}},? )?(?:(?:{_DAY}[-. ]+{_MONTH}|{_MONTH}[-. ]+{_DAY})[-., ]+[0-9]{{2,4}}"
    rf"|{_MONTH}[-., ]+[0-9]{{4}}){_TIME}"
)
_DATE = f"(?i:{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED_MONTH})"


def holds_dates(kind: pa.DataType) -> bool:
    return bool(pa.types.is_timestamp(kind) or pa.types.is_date(kind))


def is_date(cell: str) -> bool:
    return re.fullmatch(_DATE, cell.strip()) is not None


def look_like_dates(text: "pd.Series[str]") -> "pd.Series[bool]":
    return text.str.fullmatch(_DATE)


def day_comes_first(text: "pd.Series[str]") -> bool | None:
    """Goes by the cells that can be read in one way only. Dots put the day first everywhere."""
    text = text[text.str.fullmatch(_YEAR_LAST)]
    first, second = (_piece(text, number).astype(int) for number in (1, 2))
    days, months = (first > 12).sum(), (second > 12).sum()
    if days or months:
        return bool(days >= months)
    return True if text.str.match(r"[0-9]+\.").any() else None


def read_dates(column: Column) -> Parsed:
    return Parsed.joined([_read_text(*each) for each in column.by_part()]).without(column.coded)


def _read_text(column: Column, part: Part) -> Parsed:
    codes, distinct = pd.factorize(column.text)
    text = pd.Series(distinct)
    text = text.where(look_like_dates(text), "")
    year_last = text[text.str.fullmatch(_YEAR_LAST)]
    first, second, year, time = (_piece(year_last, number) for number in (1, 2, 3, 4))
    shown = day_comes_first(year_last)
    day_first = part.day_first if shown is None else shown
    doubt = None
    if day_first is None and len(either := year_last[first.astype(int) != second.astype(int)]):
        doubt = (
            f'Column "{column.name}", {column.cite(int(np.argmax(codes == either.index[0])))} '
            'could have the day or the month first. Set the "dates" option.'
        )
    day, month = (first, second) if day_first else (second, first)
    year = year.mask(
        year.str.len() == 2, (year < "69").map({True: "20", False: "19"}).astype("str") + year
    )
    text = text.mask(text.index.isin(year_last.index), year + "-" + month + "-" + day + time)
    days = _days(text, "ISO8601")
    # Without this check, the lenient parser would swap the parts of an impossible date.
    slow = days.isna() & (text != "") & ~text.str.match(r"[0-9]{4}[-/.](?:1[3-9]|[2-9][0-9])")
    values = days.fillna(_days(text[slow], "mixed")).to_numpy()[codes]
    return Parsed(values, np.isnan(values) & ~column.gap_like, doubt)


def _piece(year_last: "pd.Series[str]", number: int) -> "pd.Series[str]":
    return year_last.str.replace(r"^(\d+)\D(\d+)\D(\d+)(.*)$", rf"\{number}", regex=True)


def _days(text: "pd.Series[str]", spelling: str) -> "pd.Series[float]":
    with warnings.catch_warnings(action="ignore"):  # of time zones, which matter little here
        moments = pd.to_datetime(text, format=spelling, errors="coerce", utc=True)
    return (moments - pd.Timestamp("1970", tz="UTC")) / pd.Timedelta(days=1)
