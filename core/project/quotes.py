"""The rows that stand for each group in the report: the user's choice, or else sure, typical ones.

A choice is logged as "quotes/ID". It has each row with its batch, because other rows can come to
have the same number.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import cosine_similarity

from ..data.sharing import shared_of
from ..data.writers.outline import groups_in
from ..errors import LinkwiseError
from ..grouping.geometry import typical_rows
from ..records import ASIDE, Bools, Ints
from ..store.log_writer import Author
from .shared_pages import branches_of, rows_by_label, shown_labels
from .state import ProjectState

SURE = 0.8  # the least confidence of a text that is quoted unasked
MOST_QUOTES = 12
_TEXTS, _PICTURES, _TABLE_ROWS = 3, 6, 2
_MOST_WEIGHED = 500
_FEW = 20  # a group of this size is weighed whole
_NEXT_BEST = 10
_READABLE = 30, 400  # characters
_INNER_CAPITAL = r"[\w,] *[A-Z][A-Za-z]"  # within a sentence, as of a name or a ward
_MOST_CHARACTERS = 1200  # of a group's quotes together, unless the first alone has more


class Quotes:
    """Of the current version. Take it once for one task."""

    def __init__(self, state: ProjectState) -> None:
        self._state, self.current = state, state.trained()
        self.final = shown_labels(state, self.current)
        self._members = rows_by_label(self.final.labels)
        geometry = state.geometry(self.current)
        self._points, self._neighbours = geometry.points, geometry.neighbours
        data = self.current.data
        self._shared = shared_of(data.source, data.survey, ())
        self._lineage = state.store.state_of(data)
        self._logged = state.store.log.read(lambda replay: replay.choices.values("quotes"))

    @cached_property
    def names(self) -> dict[int, str]:
        """Of the groups that have rows, as the report gives them."""
        tops = branches_of(self._state, self.current, self.final)
        return {each.ids[0]: each.name for each in groups_in(tops)}

    def of(self, cluster: int) -> list[int]:
        self._check(cluster)
        if not self.is_chosen(cluster):
            return self._automatic(self.members(cluster))
        return [row for row in self._chosen[cluster] if self.final.labels[row] == cluster]

    def is_chosen(self, cluster: int) -> bool:
        return cluster in self._chosen

    def lapsed(self, cluster: int) -> list[int]:
        """The chosen rows that are in another group by now."""
        return [row for row in self._chosen.get(cluster, ()) if self.final.labels[row] != cluster]

    def members(self, cluster: int) -> Ints:
        return self._members[cluster]

    def are_texts(self, rows: Ints) -> bool:
        return bool(2 * np.count_nonzero(self._lengths[rows]) > len(rows))

    def best_first(self, rows: Ints) -> Ints:
        """Without copies. Those that could be quoted unasked come first."""
        fit = self._fit_to_quote(rows)
        rest = self._surest(np.setdiff1d(rows, fit))[:_MOST_WEIGHED]
        return self._distinct(np.r_[fit, rest])

    def of_proposal(self, rows: Ints) -> list[int]:
        """Their confidence is in the groups that they would leave, so it does not count."""
        if not self.are_texts(rows):
            return typical_rows(self._points, rows, self._count)
        return self._varied(self._by_merit(rows[:: 1 + len(rows) // _MOST_WEIGHED], rows))

    def choose(self, cluster: int, rows: Sequence[int] | None, author: Author) -> None:
        """None leaves the choice to Linkwise again."""
        groups, labels = self._state.groups(), self.final.labels
        self._check(cluster)
        if rows and len(rows) > MOST_QUOTES:
            raise LinkwiseError(f"A group can have at most {MOST_QUOTES} quotes, not {len(rows)}.")
        for row in rows or ():
            if labels[row] != cluster:
                raise LinkwiseError(
                    f"Row {row} is in {groups[labels[row]].title}, so it cannot be a quote of "
                    f"{groups[cluster].title}. Assign it there and refine, or choose another."
                )
        merged = {f"quotes/{id}": None for id in self._logged if groups.heir(int(id)) == cluster}
        logged = None if rows is None else [[row, self._lineage.batch_of(row)] for row in rows]
        self._state.store.log.choose(author, merged | {f"quotes/{cluster}": logged})

    @cached_property
    def _chosen(self) -> dict[int, list[int]]:
        """A group also has those of the groups that were merged into it."""
        groups = self._state.groups()
        chosen: dict[int, list[int]] = {}
        for id, logged in self._logged.items():
            rows = chosen.setdefault(groups.heir(int(id)), [])
            present = (row for row, batch in logged if batch == self._lineage.batch_of(row))
            rows += [row for row in present if row not in rows]
        return chosen

    @cached_property
    def _texts(self) -> pd.Series:
        """Each row's together. They are empty where a picture speaks for the row."""
        source = self._shared.source
        texts = pd.Series("", range(len(source)), "str")
        for name, role in self._shared.learned.items():
            if role == "text" and not source.is_pictured:
                texts += source.column(name).text
        return texts

    @cached_property
    def _lengths(self) -> Ints:
        return self._texts.str.len().to_numpy(np.int64)

    @property
    def _count(self) -> int:
        return _PICTURES if self._shared.source.is_pictured else _TABLE_ROWS

    def _check(self, cluster: int) -> None:
        if cluster not in self._members or cluster == ASIDE:
            raise self._state.groups().missing(cluster)

    def _automatic(self, rows: Ints) -> list[int]:
        if self.are_texts(rows):
            return self._varied(self._fit_to_quote(rows))
        return typical_rows(self._points, self._surer_half(rows), self._count)

    def _fit_to_quote(self, rows: Ints) -> Ints:
        """The best first. A confirmed row may be an odd one, so it must also be typical to lead."""
        surer = self._surer_half(rows)
        is_sure = (self.final.confidence[surer] >= SURE) | self._is_confirmed[surer]
        return self._by_merit(surer[is_sure], rows)

    @cached_property
    def _is_confirmed(self) -> Bools:
        return np.asarray(self.final.labelled_by == "person")

    def _surest(self, rows: Ints) -> Ints:
        sureness = np.where(self._is_confirmed[rows], 1, self.final.confidence[rows])
        return rows[np.argsort(-sureness, kind="stable")]

    def _surer_half(self, rows: Ints) -> Ints:
        """Of a small group it is more than half, and of a large one a sample."""
        surer = self._surest(rows)[: max(len(rows) // 2, _FEW)]
        return surer[:: 1 + len(surer) // _MOST_WEIGHED]

    def _by_merit(self, rows: Ints, group: Ints) -> Ints:
        """Those that read well come first, and of those the most typical."""
        if not len(rows):
            return rows
        # By angle: the rows nearest the centre are those that say a little of everything.
        centre = self._points[group[:: 1 + len(group) // _MOST_WEIGHED]].mean(0)
        likeness = cosine_similarity(self._points[rows], centre[None])[:, 0]
        company = np.isin(self._neighbours[rows], group).mean(1)
        texts, (shortest, longest) = self._texts.iloc[rows], _READABLE
        lengths = self._lengths[rows]
        shortest = min(shortest, int(np.median(self._lengths[group])))
        misfits = np.abs(lengths - lengths.clip(shortest, longest))
        may_name_someone = texts.str.contains(_INNER_CAPITAL).to_numpy(bool)
        order = np.lexsort((-likeness - company, may_name_someone, misfits, lengths == 0))
        return self._distinct(rows[order])

    def _distinct(self, rows: Ints) -> Ints:
        return rows[np.sort(np.unique(self._points[rows], axis=0, return_index=True)[1])]

    def _varied(self, ranked: Ints) -> list[int]:
        """The best text, and then those of the next best that differ most from the ones taken."""
        ranked = ranked[self._lengths[ranked] > 0]
        shortlist = ranked[: np.clip(len(ranked) // 5, _TEXTS, _NEXT_BEST)]
        distances = cdist(self._points[shortlist], self._points[shortlist])
        taken = [0] if len(shortlist) else []
        while len(taken) < min(_TEXTS, len(shortlist)):
            further = int(distances[taken].min(0).argmax())
            if self._lengths[shortlist[[*taken, further]]].sum() > _MOST_CHARACTERS:
                break
            taken.append(further)
        return [*shortlist[taken].tolist()]
