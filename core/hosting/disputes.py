"""The disagreements that the Team screen lists, each with the rows that it is about."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..records import Assignment, Ints
from ..store.standing import Standing


class Dispute(NamedTuple):
    ids: list[int]  # of answers about one pair, or of assignments
    rows: Ints | None  # on which the assignments differ. None for a pair.


def open_disputes(standing: Standing, disagreements: Sequence[list[int]]) -> Iterator[Dispute]:
    assignments = {each.id: each for each in standing.assignments if each.is_decided}
    for ids in disagreements:
        if not all(each in assignments for each in ids):
            yield Dispute(ids, None)
        elif len(rows := _open_rows([assignments[e] for e in ids], [*assignments.values()])):
            yield Dispute(ids, rows)


def _open_rows(differing: list[Assignment], assignments: list[Assignment]) -> Ints:
    """An assignment of many rows is not retracted for the sake of a few, so it would differ for
    good. Those rows count as settled once the newest verdict has been given twice.
    """
    rows = reduce(np.intersect1d, (each.rows for each in differing))
    newest = max(differing, key=lambda each: each.id)
    later = [each.rows for each in assignments if each.id > newest.id]
    rows = np.setdiff1d(rows, np.concatenate([rows[:0], *later]))
    if all(len(each.rows) > len(rows) for each in differing if each.cluster != newest.cluster):
        alike = [e.rows for e in assignments if e.cluster == newest.cluster and e is not newest]
        return np.setdiff1d(rows, np.concatenate([rows[:0], *alike]))
    return rows
