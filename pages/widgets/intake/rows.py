"""A look at the first rows of a source."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from ....core.data import display
from ....core.data.names import counted
from ....core.data.source import Source
from ....core.data.values import as_text
from ..text import show_html, show_note

ROW_HEIGHT = 28
_ROWS, _COLUMNS, _PICTURES = 100, 200, 12
_LONGEST_CELL = 300
_PICTURE_SIDE = 128


def table_height(rows: int) -> int:
    return 37 + ROW_HEIGHT * rows


def examples_of(source: Source) -> dict[str, str]:
    """A few different cells of each column, from all over the table."""
    sample = source.cells.sample(_ROWS)
    texts = {name: as_text(sample[name]).unique()[:4] for name in sample.column_names}
    return {name: "  |  ".join(cell[:80] for cell in cells) for name, cells in texts.items()}


def explain_options(source: Source, messages: Sequence[str]) -> None:
    """A project's own data has no file to read again, and so no options beside it."""
    if not source.title and any('" option' in each for each in messages):
        st.caption("Options for reading apply as a file comes in. To use one, make a new project.")


def show_summary(source: Source, notes: Sequence[str]) -> None:
    for note in notes:
        show_note(note)
    explain_options(source, notes)
    show_html("<b>{}, {}</b>", counted(len(source), "row"), counted(len(source.names), "column"))
    if source.is_pictured and len(source):
        levels = display.levels(source)
        rows = np.unique(np.linspace(0, len(source) - 1, _PICTURES, dtype=int))
        images = filter(None, (display.picture(source, row, levels) for row in rows.tolist()))
        addresses = [display.thumbnail(image, _PICTURE_SIDE) for image in images]
        strip = '<img src="{}" alt="">' * len(addresses)
        show_html(f'<div class="lw-strip">{strip}</div>', *addresses)


def show_rows(source: Source, visible: int) -> None:
    cells = source.cells.between(0, _ROWS)
    names = cells.column_names[:_COLUMNS]
    table = pd.DataFrame({name: as_text(cells[name]).str.slice(0, _LONGEST_CELL) for name in names})
    if not names and source.matrix and source.matrix.role == "vector":
        first = replace(source.matrix, values=source.matrix.values[:_ROWS, :_COLUMNS])
        table = pd.DataFrame(first.dense().astype(float)).add_prefix("x")
    if not table.empty:
        st.dataframe(table, height=table_height(min(len(table), visible)), row_height=ROW_HEIGHT)
