"""Columns as a person explores them: to search, to filter and to colour by."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from numbers import Real

import numpy as np
import pandas as pd

from ..errors import LinkwiseError
from ..records import Bools, Floats, Ints
from .genes import SingleCells, read_single_cells
from .limits import MAX_MAGNITUDE
from .names import listing, similar_names, unique_names
from .roles import read_measures
from .search.excerpts import Excerpt, excerpts
from .search.matching import matching
from .search.query import parse
from .source import Role, Source
from .truth import Classes, classes_of
from .values import as_text, is_vector, label_keys

_EPOCH = pd.Timestamp("1970", tz="UTC")
_DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class Scale:
    values: Floats  # NaN in the gaps; dates are days since 1970
    is_date: bool

    def spell(self, value: float) -> str:
        if self.is_date:
            return str(np.datetime64(round(value), "D"))
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.3g}"


class Facets:
    """Of the columns in `roles`, the genes, and the batch if there are several. For any thread.

    `batch_ends` are the numbers of rows at first, and after each batch that was appended.
    `telltales` would give the true label away, so no part of such a cell is searched.
    """

    def __init__(
        self,
        source: Source,
        roles: Mapping[str, Role],
        batch_ends: Sequence[int] = (),
        telltales: Sequence[str] = (),
    ) -> None:
        self._source, self._batch_ends = source, batch_ends
        schema = source.cells.schema
        self.roles = {n: role for n, role in roles.items() if not is_vector(schema.field(n).type)}
        self._searched = [
            name
            for name, role in self.roles.items()
            if role not in ("number", "date") and name not in telltales
        ]
        self._batch = _batch_column(source.names) if len(batch_ends) > 1 else None
        self.of = lru_cache(16)(self._read)

    @property
    def columns(self) -> list[str]:
        """Those to colour and filter by, besides the genes."""
        own = [name for name, role in self.roles.items() if role != "image"]
        return [self._batch, *own] if self._batch else own

    @cached_property
    def single_cells(self) -> SingleCells:
        return read_single_cells(self._source)

    def search(self, text: str) -> Ints:
        """Rows that meet the query `text`. Its row number or whole id comes first.

        A gene's name also finds the cells that express it, the highest first.
        """
        query, rows = text.strip(), len(self._source)
        clauses, start = parse(query), 0
        found, exact = np.zeros((2, rows), bool)
        if query.isascii() and query.isdigit() and len(query) < 12 and int(query) < rows:
            exact[int(query)] = True
        ids = [name for name, role in self.roles.items() if role in ("id", "image") and query]
        for block in self._source.cells.blocks([*dict.fromkeys([*self._searched, *ids])]):
            part = slice(start, start + len(block))
            found[part] = matching(block.select(self._searched), clauses)
            for name in ids:
                cells = as_text(block[name]).str.strip().str.lower()
                exact[part] |= (cells == query.lower()).to_numpy(bool)
            start = part.stop
        ranked = np.flatnonzero(exact), self._expressing(query), np.flatnonzero(found)
        return np.asarray(pd.unique(np.concatenate(ranked)))

    def matches(self, text: str, rows: Sequence[int]) -> list[list[Excerpt]]:
        """For each of the rows, the parts of its cells that a search for `text` matched."""
        there = np.array(sorted({row for row in rows if 0 <= row < len(self._source)}), np.int64)
        found = excerpts(self._source.cells, self._searched, parse(text.strip()), there)
        by_row = dict(zip(there.tolist(), found, strict=True))
        return [by_row.get(row, []) for row in rows]

    def filter(self, name: str, values: object, low: object, high: object) -> Bools:
        facet = self.of(name)
        kept = np.ones(len(self._source), bool)
        if isinstance(facet, Scale):
            if values is not None:
                kept &= np.isin(facet.values, [_on(facet, each) for each in _listed(values)])
            if low is not None:
                kept &= facet.values >= _on(facet, low)
            if high is not None:  # a day lasts until the next one begins
                whole = np.floor(facet.values) if facet.is_date else facet.values
                kept &= whole <= _on(facet, high)
        elif low is not None or high is not None:
            raise LinkwiseError(f'Column "{name}" holds no numbers or dates. Give its values.')
        elif values is not None:
            wanted = label_keys(pd.Series([*map(str, _listed(values))], dtype="str"))
            is_wanted = label_keys(pd.Series(facet.names, dtype="str")).isin(wanted)
            kept &= np.isin(facet.codes, np.flatnonzero(is_wanted))
        return kept

    def _read(self, name: str) -> Scale | Classes:
        if name == self._batch:
            sizes = np.diff(self._batch_ends, prepend=0)
            batches = ["First rows", *(f"Batch {number}" for number in range(1, len(sizes)))]
            return Classes(np.repeat(np.arange(len(sizes)), sizes), batches)
        if name not in self.roles:
            return self._gene(name)
        column, role = self._source.column(name), self.roles[name]
        if role in ("number", "date", "ignored", "id"):
            parsed = read_measures(column, role)
            if role in ("number", "date") or not parsed.wrong.any():
                usable = np.abs(parsed.values) <= MAX_MAGNITUDE
                return Scale(np.where(usable, parsed.values, np.nan), role == "date")
        return classes_of(column) or Classes(np.full(len(column), -1), [])

    def _expressing(self, name: str) -> Ints:
        genes = self.single_cells.genes
        if genes is None or (gene := genes.named(name)) is None:
            return np.empty(0, np.int64)
        values = genes.expression(gene)
        return np.argsort(-values, kind="stable")[: np.count_nonzero(values > 0)]

    def _gene(self, name: str) -> Scale:
        if (genes := self.single_cells.genes) is None:
            raise LinkwiseError(f'There is no column "{name}". Use {listing(self.columns)}.')
        if name not in genes.places:
            offered = listing(genes.search(name) or self.columns)
            raise LinkwiseError(f'There is no column or gene "{name}". Try {offered}.')
        return Scale(genes.expression(name), False)


def _batch_column(taken: Sequence[str]) -> str:
    wanted = "Appended batch" if similar_names(["Batch"], taken) else "Batch"
    return unique_names([*taken, wanted])[-1]


def _listed(values: object) -> list[object]:
    return [*values] if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _on(scale: Scale, value: object) -> float:
    try:
        if scale.is_date and isinstance(value, str | date | np.datetime64):
            return float((pd.to_datetime(value, utc=True, format="ISO8601") - _EPOCH) / _DAY)
        if not scale.is_date and isinstance(value, str | Real):
            return float(value)
    except ValueError:
        pass
    wanted = "a date such as 2024-12-31" if scale.is_date else "a number"
    raise LinkwiseError(f"That column needs {wanted}, not {value!r}.")
