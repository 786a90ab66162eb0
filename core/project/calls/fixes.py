"""The calls that fix many rows at once."""

from __future__ import annotations

import pandas as pd
from numpy.typing import ArrayLike

from ...docstrings import explained_by
from ...records import Ints
from .. import arguments, fixes
from ..fixes import Receipt
from ..glossary import GLOSSARY
from .base import Calls

_OF_FIXES = """
    exact: True to take just these rows. Otherwise a few strays among them are left out, and the
        rows that they surround come along.
    Receipt: A record with the fix's `id`, for `retract`, the `cluster` that its rows will have
        after the next `refine`, how many `rows` it took, those `left_out`, and the ids of the
        answers that it has `overruled`.
"""


@explained_by(GLOSSARY + _OF_FIXES)
class FixCalls(Calls):
    def group(
        self, rows: ArrayLike, *, exact: bool = False, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """Put rows together, in the cluster that holds most of them."""
        return fixes.place(self._state, "group", rows, None, exact, self._signed(by, key))

    def move(
        self,
        rows: ArrayLike,
        cluster: int | str,
        *,
        exact: bool = False,
        by: str | None = None,
        key: str | None = None,
    ) -> Receipt:
        """Put rows in a cluster."""
        return fixes.place(
            self._state, "move", rows, self._id(cluster), exact, self._signed(by, key)
        )

    def new_cluster(
        self, rows: ArrayLike, *, exact: bool = False, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """Make rows a cluster of their own."""
        return fixes.place(self._state, "new", rows, None, exact, self._signed(by, key))

    def set_aside(
        self, rows: ArrayLike, *, exact: bool = False, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """Set rows aside as junk. They get the label -1, and are not learned or asked about.

        Args:
            exact: True to take just these rows. Otherwise a few strays among them are left out.
        """
        return fixes.place(self._state, "aside", rows, None, exact, self._signed(by, key))

    def bring_back(
        self, rows: ArrayLike, *, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """Cluster again those of these rows that were set aside."""
        chosen = arguments.rows(rows, len(self))
        return fixes.add(
            self._state, lambda planner: planner.bring_back(chosen), self._signed(by, key)
        )

    def merge(
        self, cluster: int | str, other: int | str, *, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """Join two clusters. The first keeps its id and name, unless only the other is named."""
        kept, gone, named = self._id(cluster), self._id(other), self._state.groups().names
        if gone in named and kept not in named:
            kept, gone = gone, kept
        return fixes.add(
            self._state, lambda planner: planner.merge(kept, gone), self._signed(by, key)
        )

    def preview_split(self, cluster: int | str) -> Ints:
        """Return the numbers of the rows that `split` would take out. It changes nothing."""
        return fixes.preview_split(self._state, self._id(cluster))

    def split(
        self,
        cluster: int | str,
        rows: ArrayLike | None = None,
        *,
        by: str | None = None,
        key: str | None = None,
    ) -> Receipt:
        """Make a new cluster of some of a cluster's rows.

        Args:
            rows: Their numbers, or a mask. By default they are those of `preview_split`.
        """
        part = self.preview_split(cluster) if rows is None else arguments.rows(rows, len(self))
        return fixes.add(
            self._state,
            lambda planner: planner.split(self._id(cluster), part),
            self._signed(by, key),
        )

    def lock(self, cluster: int | str, *, by: str | None = None, key: str | None = None) -> Receipt:
        """Let no row leave or join a cluster, but for rows that are appended later."""
        return fixes.add(
            self._state,
            lambda planner: planner.lock(self._id(cluster), True),
            self._signed(by, key),
        )

    def unlock(
        self, cluster: int | str, *, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """Let rows leave and join a locked cluster again."""
        return fixes.add(
            self._state,
            lambda planner: planner.lock(self._id(cluster), False),
            self._signed(by, key),
        )

    def keep_whole(
        self, cluster: int | str, *, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """Say that a cluster is one thing, so that no refinement splits it."""
        return fixes.keep(self._state, [self._id(cluster)], self._signed(by, key))

    def keep_apart(
        self, cluster: int | str, other: int | str, *, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """Say that two clusters are different things, so that no refinement merges them."""
        return fixes.keep(self._state, [self._id(cluster), self._id(other)], self._signed(by, key))

    def fixes(self) -> pd.DataFrame:
        """Return the fixes in force: `id`, `kind`, `cluster`, the count of `rows`, `by`, `at`."""
        return fixes.fix_table(self._store.log.standing())
