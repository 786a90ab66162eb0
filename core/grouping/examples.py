"""The rows whose groups are known, from whatever the user has done."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..evidence.assignments import AssignedRows
from ..records import Bools, Floats, Ints

# A kernel's cost is cubic in its rows. The graph and the clusters hear every example.
MOST_FITTED = 1500
_COLUMNS = ("rows", "groups", "worth", "is_bulk")


@dataclass(frozen=True, eq=False)
class Examples:
    rows: Ints
    groups: Ints
    worth: Floats  # how much each says of the views' weights. An example that was guessed has 0.
    is_bulk: Bools  # it came with others, from a selection or a column
    # The groups that their wording speaks for, even without an example.
    listed: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    most_fitted: int = MOST_FITTED

    @classmethod
    def single(cls, rows: Ints, groups: Ints, worth: Floats | float) -> Self:
        return cls(rows, groups, np.broadcast_to(worth, len(rows)), np.zeros(len(rows), bool))

    @classmethod
    def assigned(cls, lines: AssignedRows) -> Self:
        """The rows of a selection are alike by construction, so they count as their square root."""
        _, event, sizes = np.unique(lines.events, return_inverse=True, return_counts=True)
        is_selected = lines.sources == "selection"
        worth = np.where(is_selected, sizes[event] ** -0.5, 1)
        is_bulk = is_selected | (lines.sources == "column")
        return cls(lines.rows, lines.groups, worth, is_bulk)[lines.in_force]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Bools) -> Self:
        return replace(self, **{name: getattr(self, name)[which] for name in _COLUMNS})

    def __add__(self, other: Self) -> Self:
        """A row that is in both is as the first has it."""
        is_new = ~np.isin(other.rows, self.rows)
        both = {name: np.r_[getattr(self, name), getattr(other, name)[is_new]] for name in _COLUMNS}
        return replace(self, **both)

    @cached_property
    def ids(self) -> Ints:
        return np.union1d(self.groups, self.listed).astype(np.int64)

    @cached_property
    def is_listed(self) -> Bools:
        """For each of the `ids`."""
        return np.isin(self.ids, self.listed)

    @cached_property
    def places(self) -> Ints:
        """Of each example's group, among the `ids`."""
        return np.searchsorted(self.ids, self.groups)

    @cached_property
    def marks(self) -> Floats:
        """`(examples, ids + 1)`: 1 for its group. The last column is for none of the groups."""
        return np.asarray(self.places[:, None] == np.arange(len(self.ids) + 1), np.float32)

    @cached_property
    def is_alone(self) -> Bools:
        """In a group that it has founded. Without it, its row would be in none of the groups."""
        is_only = np.bincount(self.places)[self.places] == 1
        return np.asarray(is_only & ~self.is_listed[self.places])

    @cached_property
    def fitted(self) -> Ints:
        """The places of up to `most_fitted`: single answers first, and from each group in turn."""
        shuffled = np.lexsort((self.rows * 0.618034 % 1, self.is_bulk, self.places))
        turn = np.empty(len(self), int)
        turn[shuffled] = np.arange(len(self)) - np.searchsorted(
            self.places[shuffled], self.places[shuffled]
        )
        return np.sort(np.lexsort((turn, self.is_bulk & (turn > 1)))[: self.most_fitted])
