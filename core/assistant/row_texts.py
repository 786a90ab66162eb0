"""Rows as a reader gets them. This is the one place that decides which cells may be sent."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..data.column import Column
from ..data.sharing import shared_of
from ..data.source import Role, Source
from ..data.survey import Survey
from ..errors import LinkwiseError
from ..records import Ints


class RowTexts:
    """Only the columns that are learned from, so never the true labels or an ignored column."""

    def __init__(self, source: Source, survey: Survey) -> None:
        learned = shared_of(source, survey, ()).learned
        self._source = source
        self._roles: dict[str, Role] = {
            name: role for name, role in learned.items() if role != "vector"
        }
        self.columns = [*self._roles]
        if not self.columns:
            raise LinkwiseError(
                "An assistant reads texts and tables. This project learns only from images or "
                "vectors."
            )

    def of(self, rows: Ints) -> list[str]:
        """A lone text as it is, and a table's row as a line for each cell that is filled."""
        distinct, places = np.unique(rows, return_inverse=True)
        table = self._source.cells.take(distinct)
        columns = {name: self._cells(name, table[name]) for name in self.columns}
        if [*self._roles.values()] == ["text"]:
            (texts,) = columns.values()
        else:
            texts = [
                "\n".join(f"{name}: {cells[at]}" for name, cells in columns.items() if cells[at])
                for at in range(len(distinct))
            ]
        return [texts[at] for at in places]

    def _cells(self, name: str, cells: pa.ChunkedArray) -> list[str]:
        """Without markup, and empty in the gaps. A reader may need what many texts repeat."""
        newest = self._source.parts[-1]  # it has the codes for gaps of all the files before it
        column = Column(name, cells, [replace(newest, rows=len(cells), boilerplate=())])
        is_prose = self._roles[name] == "text"
        filled = column.filled_texts() if is_prose else iter(column.text[~column.gaps])
        return ["" if is_gap else next(filled) for is_gap in column.gaps]
