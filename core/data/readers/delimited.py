"""Reads CSV and its kin into a table of text, cell for cell."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...errors import LinkwiseError
from ...records import Progress, no_progress
from ..cells import Cells, group_rows
from ..limits import MAX_LINE_LENGTH, check_table_size
from ..names import unique_names
from ..numbers import is_number
from ..options import ReadOptions
from ..source import Source
from .headings import Record, filled_width
from .lines import read_lines
from .tables import SAMPLE_RECORDS, Lines, refuse_decoration, table_source, without_blank_columns

_DELIMITERS = "\t;,|"  # on a tie the earlier wins, since a comma may be a decimal mark
_LINES = "none"
_BATCH_CELLS = 200_000

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))


def read_delimited(path: Path, options: ReadOptions, progress: Progress) -> Source:
    delimiter = options.get("delimiter") or _find_delimiter(path, options)
    records = _records(path, delimiter, options, progress)
    lines = Lines(records, f'"{path.name}"', options, bare=delimiter == _LINES)
    rows = (_fit(record, len(lines.names)) for record in lines.data())
    schema = pa.schema(dict.fromkeys(unique_names(lines.names), pa.string()))
    cells = without_blank_columns(Cells.spool(schema, _groups(rows, schema)), lines.names)
    refuse_decoration(cells, lines.numbers)
    return table_source(cells, options, lines.notes, delimiter, lines.numbers)


def _groups(rows: Iterator[list[str]], schema: pa.Schema) -> Iterator[pa.Table]:
    """Python's strings are large, so they are packed row by row before they become columns."""
    width, count = len(schema), 0
    while True:
        group, batches = islice(rows, group_rows(width)), []
        while batch := list(chain.from_iterable(islice(group, _BATCH_CELLS // width + 1))):
            batches.append(pa.array(batch, pa.large_string()))
        if not batches:
            return
        flat = pa.concat_arrays(batches)
        count += len(flat) // width
        check_table_size(count, width)
        starts = np.arange(0, len(flat), width)
        yield pa.table([flat.take(starts + place) for place in range(width)], schema=schema)


def _find_delimiter(path: Path, options: ReadOptions) -> str:
    def sample(delimiter: str) -> list[list[str]]:
        records = _records(path, delimiter, options, strict=False)
        filled = (each.cells for each in records if any(map(str.strip, each.cells)))
        return [*islice(filled, SAMPLE_RECORDS)]

    shares = {delimiter: _regular_share(sample(delimiter)) for delimiter in _DELIMITERS}
    best = max(shares, key=shares.__getitem__)
    if shares[best] < 0.9:
        spaced = sample(" ")
        words = list(chain.from_iterable(spaced))
        if _regular_share(spaced) >= 0.9 and 3 * sum(map(is_number, words)) > len(words):
            return " "
        if ".txt" in path.name.lower():
            return _LINES
    return best if shares[best] else ","


def _regular_share(records: list[list[str]]) -> float:
    """The share of records that are cut into equally many cells. The first few may be titles."""
    body = records[min(len(records) // 3, 10) :]
    width, count = Counter(map(len, body)).most_common(1)[0] if body else (0, 0)
    # On a tie, the delimiter that also cuts the names wins.
    return count / len(body) + 1e-3 * sum(len(r) == width for r in records) if width > 1 else 0


def _records(
    path: Path,
    delimiter: str,
    options: ReadOptions,
    progress: Progress = no_progress,
    strict: bool = True,
) -> Iterator[Record]:
    """The records that are not skipped."""
    skipped = set(options.get("skip_lines", ()))
    numbered = enumerate(read_lines(path, options, progress), 1)
    lines: Iterable[str] = ("" if line in skipped else text for line, text in numbered)
    if delimiter == _LINES:
        texts = ((line, text) for line, text in enumerate(lines, 1) if line not in skipped)
        yield from (Record(line, [text.rstrip("\r\n")]) for line, text in texts)
        return
    if delimiter == " ":
        lines = (text.strip() + "\n" for text in lines)
    reader = csv.reader(
        lines, delimiter=delimiter, strict=strict, skipinitialspace=_pads(path, delimiter, options)
    )
    line = 1
    try:
        for cells in reader:
            if line not in skipped or any(map(str.strip, cells)):
                yield Record(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise LinkwiseError(
                f"The cell that starts on line {line} has over {MAX_LINE_LENGTH:,} characters, "
                "which is the limit. Shorten it, or check its quotation marks."
            ) from None
        if strict:
            raise LinkwiseError(
                f"Line {line} cannot be read as CSV ({error}). Check its quotation marks."
            ) from None


def _pads(path: Path, delimiter: str, options: ReadOptions) -> bool:
    """Whether a space after the delimiter is layout, which would otherwise hide a quoted cell."""
    first = [line for line in islice(read_lines(path, options), 20) if delimiter in line]
    padded = all(line.count(delimiter) == line.count(f"{delimiter} ") for line in first)
    return delimiter == " " or (padded and bool(first))


def _fit(record: Record, width: int) -> list[str]:
    cells = record.cells
    if len(cells) == width:
        return cells
    if len(cells) > width >= filled_width(cells):
        return cells[:width]
    problem = (
        f'(starting "{cells[0][:40]}") has {len(cells)} of the table\'s {width} cells'
        if len(cells) < width
        else f"has {len(cells)} cells, but the table has {width} columns"
    )
    advice = (
        'set the "delimiter" option to none' if width == 1 else 'name it in the "skip_lines" option'
    )
    raise LinkwiseError(f"Line {record.line} {problem}. Correct that line, or {advice}.")
