"""The standing assignments as arrays, so that thousands cost no more than a few."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..records import ASIDE, Assignment, Bools, Ints, Lines, person_code


@dataclass(frozen=True)
class AssignmentLines(Lines):
    """A line for each row of each assignment. `Assignment` says what the fields mean."""

    rows: Ints
    groups: Ints  # as they were named, before any later merge
    people: Ints  # each author's `person_code`
    sources: NDArray[np.str_]
    is_other: Bools
    names: NDArray[np.object_]

    @classmethod
    def of(cls, assignments: Sequence[Assignment]) -> Self:
        sizes = np.array([len(each.rows) for each in assignments], np.int64)

        def spread(values: list[Any], dtype: type) -> NDArray[Any]:
            return np.array(values, dtype).repeat(sizes)

        return cls(
            ids=spread([each.id for each in assignments], np.int64),
            rows=np.concatenate([sizes[:0], *(each.rows for each in assignments)]),
            groups=spread([each.cluster for each in assignments], np.int64),
            people=spread([person_code(each.by) for each in assignments], np.int64),
            sources=spread([each.source for each in assignments], str),
            is_other=spread([each.is_other for each in assignments], bool),
            names=spread([each.name for each in assignments], object),
        )

    @property
    def decided(self) -> Bools:
        return np.asarray(self.groups != ASIDE)

    @property
    def firsts(self) -> Ints:
        """The place of each assignment's first line."""
        return np.flatnonzero(np.diff(self.ids, prepend=-1))

    def each(self) -> Iterator[tuple[int, Ints, int]]:
        """Each assignment's id, rows and group."""
        firsts = self.firsts
        parts = np.split(self.rows, firsts[1:])[: len(firsts)]
        return zip(self.ids[firsts].tolist(), parts, self.groups[firsts].tolist(), strict=True)
