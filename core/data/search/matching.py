"""Which rows meet a query."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...records import Bools
from ..cells import Cells
from ..values import as_text
from .patterns import BETWEEN_CELLS, patterns
from .query import Clause


def matching(cells: Cells, names: Sequence[str], clauses: Sequence[Clause]) -> Bools:
    """The rows whose cells in those columns, taken together, meet all the clauses."""
    if not clauses:
        return np.zeros(len(cells), bool)
    if not names:
        return _meeting_all(pa.array([""]), clauses).repeat(len(cells))
    return np.concatenate([_meeting_all(_joined(each), clauses) for each in cells.blocks(names)])


def _joined(table: pa.Table) -> pa.Array:
    columns = [pa.array(as_text(each), pa.large_string()) for each in table.columns]
    if len(columns) == 1:
        return columns[0]
    return pc.binary_join_element_wise(*columns, pa.scalar(BETWEEN_CELLS, pa.large_string()))


def _meeting_all(texts: pa.Array, clauses: Sequence[Clause]) -> Bools:
    kept = np.ones(len(texts), bool)
    for clause in clauses:  # each reads only the rows that are left
        meets = _meeting(texts, clause)
        kept[kept] = meets
        if not meets.any():
            break
        texts = texts.filter(meets)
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
