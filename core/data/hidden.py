"""What a sheet hides is not learned from. It is kept, and comes back in its place in an export.

A hidden column is one of the source's own. Hidden rows are not: they are held beside it.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from ..records import Bools, Ints
from .cells import Cells
from .column import Part
from .names import counted, listing, similar_names
from .source import HiddenRows, Source
from .stacking import stacked_table

INCLUDE_ADVICE = 'To read what is hidden too, set the "include_hidden" option.'


def hidden_rows_note(hidden: HiddenRows) -> str:
    rows = counted(len(hidden.places), "row")
    return f"Left out, as hidden or filtered out in the sheet: {rows}. {INCLUDE_ADVICE}"


def hidden_notes(source: Source) -> list[str]:
    notes = [hidden_rows_note(source.hidden_rows)] if source.hidden_rows else []
    if source.hidden_columns:
        notes.append(
            f"Hidden in the sheet, and so not learned from unless given a role: {_columns(source)}."
        )
    return notes


def unhidden_notices(source: Source) -> list[str]:
    """For an export in a format that cannot hide anything."""
    hidden = [counted(len(source.hidden_rows.places), "row")] if source.hidden_rows else []
    if source.hidden_columns:
        hidden.append(_columns(source))
    if not hidden:
        return []
    return [f"This file shows what the sheet hid: {' and '.join(hidden)}. Excel keeps that hidden."]


def stacked_hidden_rows(old: Source, new: Source, matched: Mapping[str, str]) -> HiddenRows | None:
    """Those of both, once `new` is under `old`. `matched` gives a column's name in `new`."""
    if new.hidden_rows is None:
        return old.hidden_rows
    above = old.hidden_rows or HiddenRows(old.between(0, 0), np.empty(0, np.int64))
    cells, styles = stacked_table(above.source, new.hidden_rows.source, matched)
    places = np.concatenate([above.places, len(old) + new.hidden_rows.places])
    return HiddenRows.of(cells, styles, places)


def with_hidden_rows(source: Source, results: pd.DataFrame) -> tuple[Source, pd.DataFrame, Bools]:
    """All the rows in the sheet's order, their results, and which of them are hidden."""
    if (hidden := source.hidden_rows) is None:
        return source, results, np.zeros(len(source), bool)
    matched = similar_names(source.cells.names, hidden.source.cells.names)
    cells, styles = stacked_table(source, hidden.source, matched)
    order = np.insert(np.arange(len(source)), hidden.places, np.arange(len(source), len(cells)))
    is_hidden = order >= len(source)
    whole = replace(
        source,
        cells=_reordered(cells, order),
        styles=None if styles is None else _reordered(styles, order),
        parts=_widened(source, hidden.places),
        pictures=None,
        labels=None,
    )
    taken = pa.Table.from_pandas(results, preserve_index=False)
    taken = taken.take(pa.array(order, mask=is_hidden))
    return whole, taken.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True), is_hidden


def _columns(source: Source) -> str:
    names = [f'"{name}"' for name in source.hidden_columns]
    return f"the column{'s' * (len(names) > 1)} {listing(names)}"


def _reordered(cells: Cells, order: Ints) -> Cells:
    return Cells.spool(cells.schema, [pa.concat_tables(cells.groups()).take(order)])


def _widened(source: Source, places: Ints) -> list[Part]:
    ends = np.cumsum([part.rows for part in source.parts])
    more = np.bincount(np.searchsorted(ends, places), minlength=len(ends)).tolist()
    return [replace(part, rows=part.rows + n) for part, n in zip(source.parts, more, strict=True)]
