"""The calls that fix many rows at once."""

from __future__ import annotations

from collections.abc import Callable

import pandas as pd
from numpy.typing import ArrayLike

from ...docstrings import explained_by
from ...grouping.fix_plans import Planner
from ...records import Fix, Ints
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
        return self._fix(lambda now: now.place("group", self._rows(rows), None, exact), by, key)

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
        return self._fix(
            lambda now: now.place("move", self._rows(rows), self._id(cluster), exact), by, key
        )

    def new_cluster(
        self, rows: ArrayLike, *, exact: bool = False, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """Make rows a cluster of their own."""
        return self._fix(lambda now: now.place("new", self._rows(rows), None, exact), by, key)

    def set_aside(
        self, rows: ArrayLike, *, exact: bool = False, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """Set rows aside as junk. They get the label -1, and are not learned or asked about.

        Args:
            exact: True to take just these rows. Otherwise a few strays among them are left out.
        """
        return self._fix(lambda now: now.place("aside", self._rows(rows), None, exact), by, key)

    def bring_back(
        self, rows: ArrayLike, *, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """Cluster again those of these rows that were set aside."""
        return self._fix(lambda now: now.bring_back(self._rows(rows)), by, key)

    def merge(
        self, cluster: int | str, other: int | str, *, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """Join two clusters. The first keeps its id and name, unless only the other is named."""
        return self._fix(lambda now: now.merge(self._id(cluster), self._id(other)), by, key)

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

        def plan(now: Planner) -> Fix:
            part = self.preview_split(cluster) if rows is None else self._rows(rows)
            return now.split(self._id(cluster), part)

        return self._fix(plan, by, key)

    def lock(self, cluster: int | str, *, by: str | None = None, key: str | None = None) -> Receipt:
        """Let no row leave or join a cluster, but for rows that are appended later."""
        return self._fix(lambda now: now.lock(self._id(cluster), True), by, key)

    def unlock(
        self, cluster: int | str, *, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """Let rows leave and join a locked cluster again."""
        return self._fix(lambda now: now.lock(self._id(cluster), False), by, key)

    def keep_whole(
        self, cluster: int | str, *, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """Say that a cluster is one thing, so that no refinement splits it."""
        return self._fix(lambda now: now.keep(self._id(cluster)), by, key)

    def keep_apart(
        self, cluster: int | str, other: int | str, *, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """Say that two clusters are different things, so that no refinement merges them."""
        return self._fix(lambda now: now.keep(self._id(cluster), self._id(other)), by, key)

    def fixes(self) -> pd.DataFrame:
        """Return the fixes in force: `id`, `kind`, `cluster`, the count of `rows`, `by`, `at`."""
        return fixes.fix_table(self._store.log.standing())

    def _fix(self, plan: Callable[[Planner], Fix], by: object, key: object) -> Receipt:
        """A resent fix is not planned again, so it is no matter that its group has since ended."""
        return fixes.add(self._state, plan, self._signed(by, key))

    def _rows(self, rows: ArrayLike) -> Ints:
        return arguments.rows(rows, len(self))
