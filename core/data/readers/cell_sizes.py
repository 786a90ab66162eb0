"""Refuses a cell that is past the limit, in the formats that have no lines to measure."""

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import LinkwiseError
from ..column import Column, Part
from ..limits import MAX_IMAGE_BYTES, MAX_LINE_LENGTH
from ..pictures import holds_images
from ..values import is_text


def check_cells(table: pa.Table, first_row: int = 0) -> None:
    for name, cells in zip(table.column_names, table.columns, strict=True):
        if cells.nbytes > MAX_LINE_LENGTH:
            _check_column(name, cells, first_row)


def _check_column(name: str, cells: pa.ChunkedArray, first_row: int) -> None:
    """It halves the column, since a part that is within the limit has no cell beyond it."""
    if cells.nbytes <= MAX_LINE_LENGTH:
        return
    if len(cells) > 1:
        half = len(cells) // 2
        _check_column(name, cells[:half], first_row)
        _check_column(name, cells[half:], first_row + half)
        return
    size, limit, unit = cells.nbytes, MAX_LINE_LENGTH, "bytes"
    if is_text(cells.type):
        size, unit = pc.utf8_length(cells)[0].as_py(), "characters"
    elif holds_images(Column(name, cells, [Part(1)])):
        limit = MAX_IMAGE_BYTES
    if size > limit:
        raise LinkwiseError(
            f'Column "{name}", row {first_row} has {size:,} {unit}, and the limit for a cell is '
            f"{limit:,}. Shorten that cell, or delete it."
        )
