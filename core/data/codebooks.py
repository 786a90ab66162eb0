"""Reads a codebook: the user's list of groups, each with what they have written about it."""

import csv
import re
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import NamedTuple, TypeAlias

import pandas as pd

from ..errors import LinkwiseError
from .names import listing
from .options import ReadOptions
from .readers.any_source import read_source
from .row_references import unescaped
from .source import Source


class Entry(NamedTuple):
    """None says nothing, so a group that is there already keeps what it has."""

    name: str
    description: str | None = None
    keywords: str | None = None
    parent: str | None = None


Codebook: TypeAlias = (
    Iterable[str | Entry] | Mapping[str, str | None] | pd.DataFrame | str | PathLike[str]
)

# The headings that people give each field, the usual one first.
_HEADINGS = {
    "name": ("name", "group", "theme", "category", "label", "code"),
    "description": ("description", "definition"),
    "keywords": ("keywords", "keyword"),
    "parent": ("parent",),
}
_BULLET = re.compile(r"^(?:[-*•\N{EN DASH}]|\d+[.)])\s+")
_AFTER_NAME = re.compile(r":\s+|\s+[\N{EN DASH}\N{EM DASH}]\s+")


def read_codebook(given: Codebook, options: ReadOptions | None = None) -> list[Entry]:
    if isinstance(given, str | PathLike | pd.DataFrame):
        return _entries(_lines(read_source(given, options)))
    if isinstance(given, Mapping):
        return [Entry(name, description) for name, description in given.items()]
    if not isinstance(given, Iterable):
        raise LinkwiseError(
            "The groups must be a list of names, a mapping from names to descriptions, a table or "
            f"the path of a file, not {given!r}."
        )
    return [each if isinstance(each, Entry) else Entry(str(each)) for each in given]


def pasted_codebook(text: str) -> list[Entry]:
    """Cells from a spreadsheet, or a group a line, with any description after a colon."""
    if "\t" not in text:
        lines = (_BULLET.sub("", line.strip()) for line in text.splitlines())
        return [Entry(*_AFTER_NAME.split(line, maxsplit=1)) for line in lines if line]
    cells = [*csv.reader(text.splitlines(keepends=True), "excel-tab")]
    cells = [line for line in cells if "".join(line).strip()]
    if cells and "name" not in _fields(cells[0]):
        cells.insert(0, [*Entry._fields])
    return _entries(cells) if cells else []


def _lines(table: Source) -> list[list[str]]:
    """With the heading. A file of names alone may have had none."""
    names = table.cells.names
    lines = [[*line] for line in zip(*(table.column(name).text for name in names), strict=True)]
    if len(names) == 1 and not _fields(names):
        is_made_up = table.lines is not None and table.lines[0] == 1
        return [["name"], *([] if is_made_up else [names]), *lines]
    return [names, *lines]


def _fields(heading: list[str]) -> dict[str, int]:
    """The place of each field that it has."""
    spelled = [each.strip().casefold() for each in heading]
    places = {
        field: [spelled.index(each) for each in headings if each in spelled]
        for field, headings in _HEADINGS.items()
    }
    return {field: found[0] for field, found in places.items() if found}


def _entries(lines: list[list[str]]) -> list[Entry]:
    heading, *rest = lines
    places = _fields(heading)
    if "name" not in places:
        raise LinkwiseError(
            'A codebook needs a column "name", and may have "description", "keywords" and '
            f'"parent". This one has: {listing(heading) or "none"}.'
        )
    entries = []
    for line in rest:
        cells = [*map(unescaped, line), *[""] * len(heading)]
        entries.append(Entry(**{field: cells[place] for field, place in places.items()}))
    return entries
