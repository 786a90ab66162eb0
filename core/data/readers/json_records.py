"""Reads JSON Lines or a JSON array: one object a row, with nested objects as further columns."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ...errors import LinkwiseError
from ...records import Progress, no_progress
from ..cells import Cells, group_rows
from ..limits import check_limit, check_table_size
from ..names import unique_names
from ..options import ReadOptions
from ..source import Source
from ..values import common_kind, kind_of, typed_column
from .cell_sizes import check_cells
from .lines import read_lines
from .tables import SKIP_ADVICE, table_source

_MOST_ROWS_AT_ONCE = 4096  # a row may hold a long vector
_FIRST_CHARACTERS = 2**20
_LONGEST_DOCUMENT = 500_000_000  # characters, as it is parsed in memory
_AS_LINES = "Save it as JSON Lines, with one object a line."

_Rows = Callable[[Progress], Iterator[dict[str, Any]]]


def read_json(path: Path, options: ReadOptions, progress: Progress) -> Source:
    if (found := _listed_records(path, options, progress)) is None:
        lines = [line for line, _ in _numbered(path, options, no_progress)]
        rows = partial(_rows, path, options)
        return replace(_table(path, rows, options, progress), lines=np.array(lines))
    records, notes = found
    return _table(path, lambda _: _checked(records), options, progress).noting(*notes)


def _table(path: Path, read: _Rows, options: ReadOptions, progress: Progress) -> Source:
    # A column's type is known only at the end, so the rows are read twice.
    kinds: dict[str, set[pa.DataType | None]] = defaultdict(set)
    objects: set[str] = set()
    for count, row in enumerate(read(no_progress), 1):
        for name, value in row.items():
            if isinstance(value, dict) and value:
                objects.add(name)
            else:
                kinds[name].add(kind_of(value))
        check_table_size(count, len(kinds))
    if not kinds:
        raise LinkwiseError(f'"{path.name}" is empty.')
    # A field that is a text in some rows keeps its objects too, since they may wrap its labels.
    mixed = {name for name in objects if pa.string() in kinds.get(name, ())}
    types = {name: common_kind(found) for name, found in kinds.items()}
    schema = pa.schema(zip(unique_names(types), types.values(), strict=True))
    rows = read(progress)

    def cells(group: list[dict[str, Any]], name: str) -> list[Any]:
        values = [row.get(name) for row in group]
        if name in objects and name not in mixed:
            return [None if isinstance(each, dict) else each for each in values]
        return values

    def groups() -> Iterator[pa.Table]:
        done = 0
        while group := list(islice(rows, min(_MOST_ROWS_AT_ONCE, group_rows(len(types))))):
            columns = [typed_column(cells(group, name), kind) for name, kind in types.items()]
            table = pa.table(columns, schema=schema)
            check_cells(table, done)
            done += len(table)
            yield table

    return table_source(Cells.spool(schema, groups()), options)


def _listed_records(
    path: Path, options: ReadOptions, progress: Progress
) -> tuple[list[Any], list[str]] | None:
    """The records of a file that is one JSON array, or one object around an array, with notes."""
    start = "".join(islice(read_lines(path, options, piece=_FIRST_CHARACTERS), 5)).lstrip()
    is_array = start.startswith("[")
    is_object = start.startswith("{") and not re.search(r"}\s*[\r\n]\s*{", start)
    if not (is_array or (is_object and ".json" in map(str.lower, path.suffixes))):
        return None
    pieces, size = [], 0
    for piece in read_lines(path, options, progress, _FIRST_CHARACTERS):
        if (size := size + len(piece)) > _LONGEST_DOCUMENT and not is_array:
            return None
        check_limit(size, _LONGEST_DOCUMENT, "characters or more in one array", _AS_LINES)
        pieces.append(piece)
    try:
        value = json.loads("".join(pieces))
    except (ValueError, RecursionError) as error:
        if not is_array and getattr(error, "msg", "") == "Extra data":
            return None
        raise LinkwiseError(f'"{path.name}" cannot be read as JSON: {error}.') from None
    if is_array:
        return value, []
    lists = [name for name, each in value.items() if each and isinstance(each, list)]
    lists = [name for name in lists if isinstance(value[name][0], dict)]
    if not lists:
        return [value], []
    longest = max(lists, key=lambda name: len(value[name]))
    return value[longest], [f'The rows are those under "{longest}". The rest is left out.']


def _checked(records: list[Any]) -> Iterator[dict[str, Any]]:
    for place, record in enumerate(records):
        if not isinstance(record, dict | str):
            raise LinkwiseError(
                f"Item {place} of the JSON array, counting from 0, is neither an object nor a text."
            )
        yield dict(_flattened({"text": record} if isinstance(record, str) else record, ""))


def _numbered(path: Path, options: ReadOptions, progress: Progress) -> Iterator[tuple[int, str]]:
    for line, text in enumerate(read_lines(path, options, progress), 1):
        if text.strip() and line not in options.get("skip_lines", ()):
            yield line, text


def _rows(path: Path, options: ReadOptions, progress: Progress) -> Iterator[dict[str, Any]]:
    for line, text in _numbered(path, options, progress):
        try:
            value = json.loads(text)
            row = dict(_flattened(value, ""))
        except (ValueError, RecursionError, AttributeError):
            raise LinkwiseError(
                f'Line {line} ("{text.strip()[:40]}") is not one JSON object. {SKIP_ADVICE}'
            ) from None
        yield row


def _flattened(given: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    """Each nested object, and then its fields."""
    for name, value in given.items():
        if isinstance(value, dict) and value:
            yield prefix + name, value
            yield from _flattened(value, f"{prefix}{name}.")
        elif isinstance(value, str):  # JSON can spell half of a character, which no table holds
            yield prefix + name, value.encode(errors="replace").decode()
        else:
            yield prefix + name, value
