"""The checking queue as Review shows it: one row with what spoke for its group, or a grid."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data import display
from ..data.features.words import row_texts
from ..project.batches import latest_rows
from ..project.state import ProjectState
from ..project.telling_words import keywords_met, marked_texts, telling_words
from ..records import ASIDE

_GRID_PICTURES, _GRID_TEXTS = 24, 12  # as many as a laptop's screen shows at once
_SHORT_TEXT = 140  # characters
_SAMPLE_ROWS = 200
# A row is not worth a glance if it is less likely to be wrong, while others are far likelier.
_LEAST_DOUBT, _LEAST_SHARE = 0.05, 0.25


@dataclass(frozen=True)
class Check:
    labelled_by: str
    instead: int | None  # the group that the model would choose, if another has placed the row
    # By column: its text in pieces, by turns plain and marked. The marked words spoke for the
    # group `instead` if there is one, or else for the row's own.
    marks: dict[str, list[str]]


class Checking:
    """A project at one moment."""

    def __init__(self, state: ProjectState) -> None:
        self._state, self._current = state, state.current()
        self._standing = state.store.log.standing()
        self._outset = state.outset(self._standing)
        self._source = self._current.data.source
        self._columns = self._current.data.recipe.text_columns

    @property
    def is_pictured(self) -> bool:
        return self._source.is_pictured

    @cached_property
    def grid_size(self) -> int:
        """It is 0 for rows that cannot be judged at a glance."""
        if self.is_pictured:
            return _GRID_PICTURES
        sample = range(0, len(self._source), 1 + len(self._source) // _SAMPLE_ROWS)
        lengths = [*map(len, row_texts(self._source, self._columns, np.array(sample)))]
        return _GRID_TEXTS if lengths and np.median(lengths) <= _SHORT_TEXT else 0

    def labelled_by(self, row: int) -> str:
        return str(self._outset.placements.sources[row])

    def check(self, row: int, offered: list[int]) -> Check:
        """`offered` has the row's own group, and then its likeliest others."""
        group, *others = offered
        is_placed = self._outset.placements.is_pinned[row]
        questions = self._state.row_questions(self._current)
        is_disputed = is_placed and questions.disagrees(np.array([row]), np.array([group]))[0]
        if not is_disputed:
            return Check(self.labelled_by(row), None, self._marks(row, group))
        # Any of its words would speak for its own group, only because the model was taught it.
        if not others:
            return Check(self.labelled_by(row), None, {})
        return Check(self.labelled_by(row), others[0], self._marks(row, others[0]))

    def grid_around(self, row: int, only_batch: bool) -> list[int]:
        """This row of the queue, and after it the most doubtful others of its group."""
        checks, labels = self._state.checks(self._current, self._standing), self._outset.labels
        queue = checks.queue([row], latest_rows(self._state).start if only_batch else 0)
        is_alike = (labels[queue] == labels[row]) & (labels[queue] != ASIDE)
        is_alike &= checks.wrong[queue] >= min(_LEAST_DOUBT, _LEAST_SHARE * checks.wrong[row])
        return [row, *queue[is_alike][: self.grid_size - 1].tolist()]

    def _marks(self, row: int, group: int) -> dict[str, list[str]]:
        if not self._columns:
            return {}
        (learned,) = row_texts(self._source, self._columns, np.array([row]))
        words = telling_words(self._current.clustering.network, learned, group)
        wording = self._standing.groups.wordings.get(group)
        clauses = keywords_met(wording.keywords, learned) if wording else []
        shown = display.fields(self._source, row, dict.fromkeys(self._columns, "text"), {})
        return marked_texts({each.name: each.text for each in shown}, words, clauses)
