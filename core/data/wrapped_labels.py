"""Labels that come in a list or in a JSON object, as labelling tools write them."""

import json
import re
from ast import literal_eval
from contextlib import suppress

import pandas as pd

_ITEM = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|-?[0-9]+(?:\.[0-9]*)?|null|None|nan)"""
_LIST = rf"[\[({{]\s*(?:{_ITEM}(?:[,\s]+{_ITEM})*,?)?\s*[\])}}]"
_NESTED = r"""(?:\[\s*)*\{\s*["']|\[\s*\["""
_LONGEST_CELL = 100_000
# Where such tools put the labels, the likeliest first. An object with one key needs none of these.
_KEYS = (
    *("choices", "taxonomy", "labels", "label", "accept", "tags", "class", "category"),
    *("result", "value", "name"),
)
_PATH_SEPARATOR = " > "


def listed_labels(labels: "pd.Series[str]") -> dict[str, list[str]]:
    """The labels in each cell that holds a list of them."""
    cells = pd.Series(labels.unique(), dtype="str")
    cells = cells[cells.str.fullmatch(_LIST) & ~cells.str.fullmatch(r"\([^,]+\)")]
    return {cell: [*filter(None, map(_item, re.findall(_ITEM, cell)))] for cell in cells}


def nested_labels(labels: "pd.Series[str]") -> dict[str, list[str] | None]:
    """The labels in each cell that holds objects or lists of lists. None where none is found."""
    cells = pd.Series(labels.unique(), dtype="str")
    return {cell: _unwrapped(cell) for cell in cells[cells.str.match(_NESTED)]}


def _item(written: str) -> str:
    with suppress(ValueError, SyntaxError):
        return str(literal_eval(written)).strip() if written != "None" else ""
    return "" if written in ("null", "nan") else written.strip("\"'")


def _unwrapped(cell: str) -> list[str] | None:
    if len(cell) > _LONGEST_CELL:
        return None
    try:
        return _labels_in(_parsed(cell))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _parsed(cell: str) -> object:
    """JSON, or the same as Python prints it."""
    try:
        return json.loads(cell, parse_float=str)  # 1.10 is not 1.1
    except ValueError:
        return literal_eval(cell)


def _labels_in(value: object) -> list[str]:
    if isinstance(value, list | tuple):
        return [label for each in value for label in _labels_in(each)]
    if not isinstance(value, dict):
        label = "" if value is None else str(value).strip()
        return [label] if label else []
    by_key = {str(key).lower(): each for key, each in value.items() if each is not None}
    key = next((each for each in _KEYS if each in by_key), None)
    if key == "taxonomy" and isinstance(by_key[key], list):  # each is a path from the top
        return [_PATH_SEPARATOR.join(_labels_in(path)) for path in by_key[key]]
    if key is not None:
        return _labels_in(by_key[key])
    # In {"billing": true} the key may be the label, so only a list or an object is opened.
    if len(by_key) > 1 or not all(isinstance(each, list | dict) for each in by_key.values()):
        raise ValueError("It is not plain which of the values is the label.")
    return _labels_in([*by_key.values()])
