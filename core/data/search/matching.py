"""Which rows meet a query."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...records import Bools
from ..values import as_text
from .patterns import BETWEEN_CELLS, patterns
from .query import Clause


def matching(table: pa.Table, clauses: Sequence[Clause]) -> Bools:
    """The rows whose cells, taken together, meet all the clauses."""
    return _meeting_all(_joined(table), clauses) if clauses else np.zeros(len(table), bool)


def _joined(table: pa.Table) -> pa.Array:
    columns = [pa.array(as_text(each), pa.large_string()) for each in table.columns]
    if len(columns) < 2:
        return columns[0] if columns else pa.repeat("", len(table))
    return pc.binary_join_element_wise(*columns, pa.scalar(BETWEEN_CELLS, pa.large_string()))


def _meeting_all(texts: pa.Array, clauses: Sequence[Clause]) -> Bools:
    kept = np.ones(len(texts), bool)
    for clause in clauses:  # each reads only the rows that are left
        if kept.any():
            kept[kept.copy()] = _meeting(texts if kept.all() else texts.filter(kept), clause)
    return kept


def _meeting(texts: pa.Array, clause: Clause) -> Bools:
    meets = _having(texts, patterns(term for term in clause if not term.is_excluded))
    for term in clause:
        if term.is_excluded and not meets.all():
            meets[~meets] = ~_having(texts.filter(~meets), patterns([term]))
    return meets


def _having(texts: pa.Array, any_of: Sequence[str]) -> Bools:
    found = np.zeros(len(texts), bool)
    for pattern in any_of:
        found |= np.asarray(pc.match_substring_regex(texts, pattern))
    return found
