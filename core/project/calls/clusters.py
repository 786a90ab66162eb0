"""The calls that name and describe the clusters, find rows, and sort a new batch."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ...docstrings import explained_by
from ...errors import report
from ...records import Ints
from .. import arguments, clusters, group_names, inbox, meaning, parents, single_cells
from ..clusters import Profile
from ..glossary import GLOSSARY
from ..inbox import Proposal
from .base import Calls, count


@explained_by(GLOSSARY)
class ClusterCalls(Calls):
    def names(self) -> dict[int, str]:
        """Return each cluster's name, by its id."""
        return self._state.cluster_names(self._state.current())

    def rename(self, cluster: int | str, name: str | None) -> None:
        """Name a cluster. The name follows it from now on.

        Args:
            name: The new name, or None to take its name away.
        """
        new = {self._id(cluster): arguments.typed_name(name, "A cluster's name")}
        group_names.rename(self._state, new, self._author)
        if shared := group_names.shared_name(self._state, new):
            report([f'Another group is called "{shared}" too. Merge the two, or rename one.'])

    def set_parent(self, groups: Iterable[int | str] | int | str, parent: str | None) -> None:
        """Put groups or parents under a parent, which is made if it is new.

        Args:
            groups: A group's id or name, or a parent's name or path, or a list of these.
            parent: A name, or a path such as "Banking > Cards". None moves them to the top.
        """
        name = arguments.parent(parent)
        parents.place(self._state, dict.fromkeys(arguments.nodes(groups), name), self._author)

    def parents(self) -> dict[int | str, str]:
        """Return the parent's name, by the id of each group and the name of each parent in one.

        A parent whose name another shares goes by its path.
        """
        return parents.present_parents(self._state)

    def suggested_parents(self) -> dict[int | str, str]:
        """Return `parents`, with one proposed for related groups that have none.

        It changes nothing.
        """
        return parents.suggested_parents(self._state).by_name()

    def clusters(self) -> pd.DataFrame:
        """Return each `cluster`'s `name`, `size`, `nearest` other, and whether it is `locked`."""
        return clusters.cluster_table(self._state)

    def describe(self, cluster: int | str) -> Profile:
        """Return what a cluster holds, and what sets it apart. True labels play no part.

        The record has its `size`, its `typical` and `borderline` rows, the `nearest` clusters, and
        the columns (`traits`) and words (`terms`) in which it differs. `learned_from` says in plain
        words why rows are put in it.
        """
        return clusters.profile(self._state, self._id(cluster))

    def markers(self, cluster: int | str, other: int | str | None = None) -> pd.DataFrame:
        """For single cells, return a table of every `gene`, the most raised in a cluster first.

        It has its `score`, `log2_fold_change`, `share_inside`, `share_outside` and `p_adjusted`.

        Args:
            other: The cluster to compare it with. By default it is compared with all other cells.
        """
        against = None if other is None else self._id(other)
        return single_cells.markers(self._state, self._id(cluster), against)

    def suggested_names(self) -> dict[int, str]:
        """Return a name for each cluster by its id, unlike the others and all that you gave."""
        return clusters.suggested_names(self._state)

    def search(self, text: str) -> Ints:
        """Return the numbers of the rows that hold some words.

        Args:
            text: The words, all of which a row must hold, whatever their case and accents. A plain
                word may be part of a longer one. `"left ear"` matches whole words in that order,
                `burn*` the start of a word, `cut OR burn` either, and `-knee` the rows without it.
                A row with that number or id comes first.
        """
        query = arguments.optional_text(text, "The text to find") or ""
        return self._state.facets(self._store.data()).search(query)

    def similar(self, text: str, n: int = 10) -> Ints:
        """Return the numbers of the rows that are closest in meaning to a text, closest first.

        Args:
            text: Any text. It is compared with the texts that the project learns from.
        """
        query = arguments.optional_text(text, "The text to find") or ""
        return meaning.closest_rows(self._state, query, count(n))

    def filter(
        self, column: str, values: object = None, *, low: object = None, high: object = None
    ) -> Ints:
        """Return the numbers of the rows that have certain values in a column.

        Args:
            column: The name of a column or a gene, or after `append`, "Batch".
            values: A value, or a list of values.
            low: The lowest number or date to include.
            high: The highest number or date to include.
        """
        facets = self._state.facets(self._store.data())
        return np.flatnonzero(facets.filter(str(column), values, low, high))

    def neighbours(self, row: int, n: int = 10) -> Ints:
        """Return the numbers of the rows that are most like one row, the nearest first.

        Args:
            row: That row's number, from 0.
        """
        geometry = self._state.geometry(self._state.current())
        return geometry.nearest_rows(self._state.checked_row(row))[: count(n)]

    def outliers(self, n: int = 10) -> Ints:
        """Return the numbers of the rows that lie furthest from their neighbours.

        It leaves out rows that you have dealt with.
        """
        isolation = self._state.geometry(self._state.current()).isolation
        return clusters.rows_not_dealt_with(self._state, -isolation)[: count(n)]

    def least_certain(self, n: int = 10) -> Ints:
        """Return the numbers of the rows of lowest confidence.

        It leaves out rows that you have dealt with.
        """
        confidence = self._state.current().clustering.confidence
        return clusters.rows_not_dealt_with(self._state, confidence)[: count(n)]

    # The latest batch

    def inbox(self) -> pd.DataFrame:
        """Return a line for each `row` of the latest batch, after `append` and `refine`.

        It has the row's `cluster` and `confidence`, whether it is `unusual`, and `candidate`: the
        number of the new group that it is proposed for, or -1.
        """
        return inbox.inbox_table(self._state, self._proposals())

    def proposals(self) -> pd.DataFrame:
        """Return a line for each proposed group that waits, from any batch or from Other.

        It has its number as `candidate`, a suggested `name`, its `size` and `origin`, the id of the
        `nearest` cluster, and its `rows`, the most typical first.
        """
        return clusters.proposal_table(self._state, self._proposals())

    def accept(self, candidate: int, name: int | str) -> int:
        """Make a proposed group a real one, and return an id for `retract`.

        Args:
            candidate: The proposal's number, from `proposals` or `inbox`.
            name: The new group's name. With a name that is in use, or an id, the rows join that
                group.
        """
        number, group = arguments.proposal(candidate), arguments.group(name)
        return inbox.accept(self._state, number, group, self._author)

    def _proposals(self) -> list[Proposal]:
        waiting = inbox.proposals(self._state)
        report(inbox.warnings(self._state, waiting))
        return waiting
