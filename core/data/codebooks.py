"""Reads a codebook: the user's list of groups, each with what they have written about it."""

import codecs
import csv
import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeAlias

import pandas as pd

from ..errors import LinkwiseError
from ..files import explained_os_errors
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
    "name": ("name", "group", "theme", "category", "label", "code", "groups", "themes"),
    "description": ("description", "definition"),
    "keywords": ("keywords", "keyword"),
    "parent": ("parent",),
}
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_MOST_BYTES = 20 * 10**6
_BULLET = re.compile(r"^(?:[-*•\N{EN DASH}]|\d+[.)])\s+")
_AFTER_NAME = re.compile(r":\s+|\s+[\N{EN DASH}\N{EM DASH}]\s+")


def read_codebook(given: Codebook) -> list[Entry]:
    if isinstance(given, pd.DataFrame):
        return _entries(_lines(read_source(given)))
    if isinstance(given, str | PathLike):
        return _read_file(Path(given).expanduser())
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
        lines = [_BULLET.sub("", line.strip()) for line in text.strip().splitlines()]
        if "name" in _fields(lines[:1]):  # a spreadsheet's column, with its heading
            del lines[0]
        return [Entry(*_AFTER_NAME.split(line, maxsplit=1)) for line in lines if line]
    cells = [*csv.reader(text.splitlines(keepends=True), "excel-tab")]
    cells = [line for line in cells if "".join(line).strip()]
    if cells and "name" not in _fields(cells[0]):
        cells.insert(0, [*Entry._fields])
    return _entries(cells) if cells else []


def _read_file(path: Path) -> list[Entry]:
    with explained_os_errors(f'read "{path}"'), path.open("rb") as file:
        content = file.read(_MOST_BYTES + 1)
    if len(content) > _MOST_BYTES:
        raise LinkwiseError(f'"{path.name}" is too large for a codebook, with one line a group.')
    # Guessing the heading from the cells goes wrong where names such as "007" are among words.
    options: ReadOptions = {"header": 0}
    if path.suffix.lower() in _TEXT_SUFFIXES:
        options["encoding"] = "utf-16" if content[:2] in _UTF16_MARKS else "utf-8-sig"
        try:
            text = content.decode(options["encoding"])
        except UnicodeError:
            raise LinkwiseError(
                f'"{path.name}" is not UTF-8 text. Save it as "CSV UTF-8", or as a workbook.'
            ) from None
        first_cells = re.split("[,;]", text.partition("\n")[0])
        has_heading = len(first_cells) > 1 and "name" in _fields(first_cells)
        if path.suffix.lower() == ".txt" and not has_heading:
            return pasted_codebook(text)
    return _entries(_lines(read_source(path, options)))


def _lines(table: Source) -> list[list[str]]:
    """From the heading on, which titles may precede. Names alone need none."""
    names = table.cells.names
    lines = [[*line] for line in zip(*(table.column(name).text for name in names), strict=True)]
    if "name" in _fields(names):
        return [names, *lines]
    if len(names) == 1:
        return lines if lines and "name" in _fields(lines[0]) else [["name"], *lines]
    start = next((at for at, line in enumerate(lines) if "name" in _fields(line)), 0)
    return lines[start:] if start or table.lines is not None else [names, *lines]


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
