"""The choices that say how to read a file, where it does not say so itself."""

import io
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from os import PathLike
from typing import Any, Literal, TypedDict, cast

import pandas as pd

from ..errors import LinkwiseError


class ReadOptions(TypedDict, total=False):
    """project/glossary.py explains each, for `help()`."""

    encoding: str
    delimiter: str
    decimal: Literal[".", ","]
    dates: Literal["day-first", "month-first"]
    header: int
    skip_lines: Sequence[int]
    gaps: Sequence[str | float]
    not_gaps: Sequence[str]
    transpose: bool
    verbatim: bool
    sheet: str
    include_hidden: bool
    matrix: str
    details: str | PathLike[str] | pd.DataFrame
    image_folder: str | PathLike[str]


def checked_options(given: Mapping[str, Any]) -> ReadOptions:
    """The options that are not None."""
    rules = {
        "encoding": (_is_encoding, 'the name of an encoding, such as "cp1252" or "utf-16"'),
        "delimiter": (_is_delimiter, 'one character, or "none"'),
        "decimal": (lambda value: value in (".", ","), '"." or ","'),
        "dates": (lambda value: value in ("day-first", "month-first"), "day-first or month-first"),
        "header": (_is_line, "a line number, or 0"),
        "skip_lines": (_are_lines, "a list of line numbers"),
        "gaps": (_are_cells, 'a list of cells, such as [-99, "age=999"]'),
        "not_gaps": (_are_cells, 'a list of cells, such as ["NA"]'),
        "transpose": (lambda value: isinstance(value, bool), "True or False"),
        "verbatim": (lambda value: isinstance(value, bool), "True or False"),
        "include_hidden": (lambda value: isinstance(value, bool), "True or False"),
        "sheet": (lambda value: isinstance(value, str), "a sheet's name"),
        "matrix": (lambda value: isinstance(value, str), '"X", a layer or an obsm entry'),
        "details": (lambda value: isinstance(value, str | PathLike | pd.DataFrame), "a table"),
        "image_folder": (lambda value: isinstance(value, str | PathLike), "a path"),
    }
    for name, value in given.items():
        if name not in rules:
            raise LinkwiseError(f'There is no option "{name}". They are: {", ".join(rules)}.')
        is_valid, expected = rules[name]
        if value is not None and not is_valid(value):
            raise LinkwiseError(f'The "{name}" option must be {expected}, not {value!r}.')
    return cast(ReadOptions, {name: value for name, value in given.items() if value is not None})


def text_encoding(options: ReadOptions) -> str:
    return options.get("encoding", "utf-8-sig")


def encoding_advice(options: ReadOptions) -> str:
    return (
        f'not {options.get("encoding", "UTF-8")} text. Set the "encoding" option: cp1252 suits '
        'most files from Windows, and utf-16 a spreadsheet\'s "Unicode text"'
    )


def _is_encoding(value: Any) -> bool:
    try:
        return bool(io.TextIOWrapper(io.BytesIO(), value))
    except (LookupError, TypeError, ValueError):
        return False


def _is_delimiter(value: object) -> bool:
    return isinstance(value, str) and (value == "none" or len(value) == 1) and value not in '"\r\n'


def _is_line(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 0


def _are_lines(value: object) -> bool:
    return isinstance(value, Sequence) and all(map(_is_line, value))


def _are_cells(value: object) -> bool:
    is_list = isinstance(value, Sequence) and not isinstance(value, str | bytes)
    return is_list and all(isinstance(each, str | Real) for each in cast(Sequence[object], value))
