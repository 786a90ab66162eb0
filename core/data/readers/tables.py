"""What every reader of tables does: leave out what is not data, and see how cells are written."""

from array import array
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Literal

import numpy as np
import pyarrow as pa

from ...errors import LinkwiseError
from ...records import Ints
from ..cells import Cells
from ..column import Part
from ..dates import day_comes_first
from ..names import counted, find_names, listing
from ..numbers import decimal_marks
from ..options import ReadOptions
from ..source import Source
from ..values import as_text, is_text
from .headings import Header, Record, filled_width, find_header
from .likeness import Body

SAMPLE_RECORDS = 200
SKIP_ADVICE = 'Delete it, or name its line in the "skip_lines" option.'
_SAMPLE_CELLS = 200_000
_TOTALS = ("total", "totals", "grand total", "sum")


class Lines:
    """The lines of a text file or a sheet, parted into heading and data."""

    def __init__(
        self, records: Iterator[Record], title: str, options: ReadOptions, bare: bool = False
    ) -> None:
        """`bare` lines are texts, of which the first may be a name."""
        self._blanks = array("q")  # the blank lines that have been read
        self._last_empty_cell = 0  # the last of them that has a cell, which pandas writes as ""
        filled = self._filled(records)
        self._sample, self._rest = list(islice(filled, SAMPLE_RECORDS)), filled
        if not self._sample:
            raise LinkwiseError(f"{title} is empty.")
        if bare and "header" not in options and " " in self._sample[0].cells[0].strip():
            header = Header(["text"], 0, ["Each line is read as one text, the first too."])
        else:
            header = find_header(self._sample, options.get("header"), _entries(options, "gaps"))
        self.names, self._start, self.notes = header
        if self._start == len(self._sample):
            raise LinkwiseError(f"{title} has column names but no rows.")
        self._numbers = array("q")
        self._bare = bare

    @property
    def numbers(self) -> Ints:
        """Of the lines that `data` has given."""
        return np.array(self._numbers, np.int64)

    @property
    def heading_end(self) -> int:
        """The heading's last line, or 0 without one."""
        return self._sample[self._start - 1].line if self._start else 0

    def data(self) -> Iterator[Record]:
        """Once. Files that were joined repeat their heading, which is left out."""
        heading = [each.cells for each in self._sample[: self._start] if len(each.cells) > 1]
        repeats, last = [], self._sample[self._start]
        records: Iterator[Record] = chain(self._sample[self._start :], self._rest)
        if self._has_blank_rows():
            records = self._with_blank_rows(records)
        for record in records:
            if record.cells in heading:
                repeats.append(f"line {record.line}")
            else:
                last = record
                self._numbers.append(record.line)
                yield record
        if not self._numbers:
            raise LinkwiseError("Every line repeats the column names.")
        if repeats:
            self.notes.append(f"Left out, as they repeat the heading: {listing(repeats)}.")
        if self._is_one_column() and not self._has_blank_rows():
            self._note_blank_lines()
        self._refuse_footnote(last)

    def _filled(self, records: Iterator[Record]) -> Iterator[Record]:
        for record in records:
            if any(map(str.strip, record.cells)):
                yield record
            else:
                self._blanks.append(record.line)
                if record.cells == [""]:
                    self._last_empty_cell = record.line

    def _is_one_column(self) -> bool:
        return all(filled_width(each.cells) == 1 for each in self._sample)

    def _has_blank_rows(self) -> bool:
        """In a table of one column, a blank line is an empty cell, unless every line has one."""
        blanks = set(self._blanks[: bisect(self._blanks, self._sample[-1].line)])
        is_spaced = all(each.line - 1 in blanks for each in self._sample[1:])
        return self._is_one_column() and not self._bare and not is_spaced

    def _with_blank_rows(self, records: Iterator[Record]) -> Iterator[Record]:
        """Blank lines at the end, with not even an empty cell, are no rows."""
        above = self.heading_end or self._sample[0].line
        for record in records:
            yield from self._empty_rows(above, record.line)
            above = record.line
            yield record
        yield from self._empty_rows(above, self._last_empty_cell + 1)

    def _empty_rows(self, above: int, below: int) -> list[Record]:
        return [Record(line, [""] * len(self.names)) for line in self._blanks_between(above, below)]

    def _note_blank_lines(self) -> None:
        if blanks := self._blanks_between(self._numbers[0], self._numbers[-1]):
            self.notes.append(f"Left out: {counted(len(blanks), 'blank line')} between the rows.")

    def _blanks_between(self, above: int, below: int) -> Sequence[int]:
        return self._blanks[bisect(self._blanks, above) : bisect(self._blanks, below)]

    def _refuse_footnote(self, last: Record) -> None:
        filled = [cell.strip() for cell in last.cells if cell.strip()]
        if len(filled) == 1 and len(self.names) > 1 and " " in filled[0]:
            body = Body([each.cells for each in self._sample[self._start :] if each != last])
            if body.judge(last.cells, is_own=False).is_unlike:
                raise LinkwiseError(f"Line {last} looks like a note on the table. {SKIP_ADVICE}")


def table_source(
    cells: Cells,
    options: ReadOptions,
    notes: Sequence[str] = (),
    delimiter: str | None = None,
    lines: Ints | None = None,
) -> Source:
    sample = cells.sample(max(20, _SAMPLE_CELLS // max(len(cells.names), 1)))
    written = [each.cast(pa.large_string()) for each in sample.columns if is_text(each.type)]
    chunks = [chunk for each in written for chunk in each.chunks]
    text = as_text(pa.chunked_array(chunks, pa.large_string())).str.strip()
    # Where the columns show both marks, neither settles a column that could have either.
    marks = decimal_marks(text, np.repeat(np.arange(len(written)), len(sample)))
    shown = min(marks) if len(marks) == 1 else None
    decimal: str | None = options.get("decimal", shown)
    if decimal is None and not marks and delimiter != ";":
        # Where commas part the cells they are no decimal mark. Elsewhere 1,200 may be either.
        either = delimiter != "," and text.str.contains(r"^\D{0,3}\d{1,3},\d{3}\D{0,9}$").any()
        decimal = None if either else "."
    day_first = options["dates"] == "day-first" if "dates" in options else day_comes_first(text)
    gaps, not_gaps = _entries(options, "gaps"), _entries(options, "not_gaps")
    find_names({entry.rpartition("=")[0] for entry in gaps + not_gaps} - {""}, cells.names)
    part = Part(len(cells), decimal, day_first, gaps, not_gaps)
    return Source(cells, [part], notes=notes, lines=lines)


def _entries(options: ReadOptions, name: Literal["gaps", "not_gaps"]) -> list[str]:
    return [entry for each in options.get(name, ()) if (entry := str(each).strip())]


def without_blank_columns(cells: Cells, written_names: Sequence[str]) -> Cells:
    """Leave out the columns that have neither a name nor a value."""
    kept = [
        name
        for name, written in zip(cells.names, written_names, strict=True)
        if written.strip() or (as_text(cells.column(name)).str.strip() != "").any()
    ]
    if kept == cells.names:
        return cells
    schema = pa.schema(map(cells.schema.field, kept))
    return Cells.spool(schema, (group.select(kept) for group in cells.groups()))


def refuse_decoration(cells: Cells, lines: Ints) -> None:
    """Catch the rows that would otherwise pass for data."""
    (first,) = cells.between(0, 1).to_pylist()
    if set("".join(str(cell) for cell in first.values() if cell is not None)) - {*" :"} == {"-"}:
        raise LinkwiseError(f"Line {lines[0]} holds only dashes. {SKIP_ADVICE}")
    (last,) = cells.between(len(cells) - 1, len(cells)).to_pylist()
    for name, cell in last.items():
        is_total = str(cell).strip().lower() in _TOTALS
        if is_total and (as_text(cells.column(name)) == cell).sum() == 1:
            raise LinkwiseError(f'Line {lines[-1]} ("{cell}") sums up the others. {SKIP_ADVICE}')
