"""Reads a CSV file into a table of text, cell for cell."""

import csv
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd

from ..errors import LinkwiseError
from .csv_header import Record, filled_width, find_header
from .limits import MAX_CSV_BYTES, check_table_size
from .table import Table, unique_names

_DELIMITERS = "\t;,|"  # on a tie the earlier wins, since a comma may be a decimal mark
_SAMPLE_RECORDS = 200
_CELLS_PER_BATCH = 500_000


def read_csv(path: Path) -> Table:
    delimiter, names, skipped = _inspect(path)
    rows = (_fit(record, len(names)) for record in islice(_records(path, delimiter), skipped, None))
    batches, count = [], 0
    while batch := list(islice(rows, _CELLS_PER_BATCH // len(names))):
        count += len(batch)
        check_table_size(count, len(names))
        batches.append(pd.DataFrame(batch, columns=names, dtype="str"))
    if not batches:
        raise LinkwiseError(f'"{path.name}" has column names but no rows.')
    cells = pd.concat(batches, ignore_index=True)
    _refuse_decoration(cells)
    return Table(cells, semicolons=delimiter == ";")


def read_column_names(path: Path) -> list[str]:
    return _inspect(path)[1]


def _inspect(path: Path) -> tuple[str, list[str], int]:
    """The delimiter, the column names, and the number of records before the data."""
    if path.stat().st_size > MAX_CSV_BYTES:
        raise LinkwiseError(
            f'"{path.name}" is over the limit of {MAX_CSV_BYTES / 1e9:g} GB for a CSV file. '
            "Save it as a .npy array."
        )
    delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(path, candidate))
    sample = list(islice(_records(path, delimiter), _SAMPLE_RECORDS))
    if not sample:
        raise LinkwiseError(f'"{path.name}" is empty.')
    check_table_size(len(sample), max(len(record.cells) for record in sample))
    names, skipped = find_header(sample)
    return delimiter, unique_names(names), skipped


def _regularity(path: Path, delimiter: str) -> int:
    """How many of the first records this delimiter cuts into equally many cells."""
    sample = islice(_records(path, delimiter, strict=False), _SAMPLE_RECORDS)
    widths = Counter(len(record.cells) for record in sample)
    if not widths:
        return 0
    width, count = widths.most_common(1)[0]
    return count if width > 1 else 0


def _records(path: Path, delimiter: str, strict: bool = True) -> Iterator[Record]:
    """The records that are not blank."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file, delimiter=delimiter, strict=strict)
        line = 1
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield Record(line, cells)
                line = reader.line_num + 1
        except UnicodeDecodeError:
            raise LinkwiseError(
                f'"{path.name}" is not UTF-8 text. Save it again as "CSV UTF-8".'
            ) from None
        except csv.Error as error:
            if strict:
                raise LinkwiseError(
                    f"Line {line} cannot be read as CSV ({error}). Check its quotation marks."
                ) from None


def _fit(record: Record, width: int) -> list[str]:
    cells = record.cells
    if len(cells) == width:
        return cells
    if len(cells) > width >= filled_width(cells):
        return cells[:width]
    raise LinkwiseError(
        f'Line {record.line} (starting "{cells[0][:40]}") has {len(cells)} of the table\'s '
        f"{width} cells. Correct or delete that line."
        if len(cells) < width
        else f"Line {record.line} has {len(cells)} cells, but the table has {width} columns. "
        "Correct or delete that line."
    )


def _refuse_decoration(cells: pd.DataFrame) -> None:
    """Catch the rows that would otherwise pass for data."""
    if set("".join(cells.iloc[0]).replace(" ", "")) == {"-"}:
        raise LinkwiseError("The row under the column names holds only dashes. Delete it.")
    for position, cell in enumerate(cells.iloc[-1]):
        is_total = cell.strip().lower() in ("total", "totals", "grand total", "sum")
        if is_total and (cells.iloc[:, position] == cell).sum() == 1:
            raise LinkwiseError(f'The last row ("{cell}") sums up the others. Delete it.')
