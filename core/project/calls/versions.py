"""The calls that refine, give the results, and move between versions."""

from __future__ import annotations

import pandas as pd

from ...docstrings import explained_by
from ...errors import report
from ...jobs import refining
from ...metrics import LEARNED_FROM_LABELS, score
from ...questions.stopping import Advice
from ...records import Floats, Ints, Progress, no_progress
from ...store.versions import Version
from .. import advice, arguments, intake, versions
from ..glossary import GLOSSARY
from .base import Calls


@explained_by(GLOSSARY)
class VersionCalls(Calls):
    def refine(self, *, progress: Progress | None = None) -> Version:
        """Train on every answer in force, after any refinement that is already under way."""
        report(intake.encode_rest(self._store, progress or no_progress))
        return refining.refine(self._store, progress)

    def labels(self) -> Ints:
        """Return each row's cluster id, or -1 for a row that is set aside or empty.

        Ids are stable between versions, so they may have gaps.
        """
        return self._state.trained().clustering.labels.copy()

    def coordinates(self) -> Floats:
        """Return the map, as an array of shape `(rows, 2)`. It is drawn when first asked for."""
        return self._state.coordinates(self._state.trained()).copy()

    def scores(self) -> dict[str, float] | None:
        """Return `acc`, `nmi` and `ari` over the rows with a true label, or None without any.

        It logs a warning if the version has learned from the true labels.
        """
        current = self._state.trained()
        if (truth := current.data.truth) and current.version.learned_from_labels:
            report([LEARNED_FROM_LABELS])
        return truth and score(truth.codes, current.clustering.labels)

    def history(self) -> pd.DataFrame:
        """Return a line for each `version`, oldest first, with its counts and scores.

        `return_to` takes one that is `restorable`.
        """
        return versions.history_table(self._store)

    def moved_between(self, first: int, second: int) -> pd.DataFrame:
        """Return each `row` whose cluster differs, with its cluster `before` and `after`.

        Args:
            first: A version's number.
            second: The number of the version to compare it with.
        """
        return versions.moved_table(
            self._store, arguments.version(first), arguments.version(second)
        )

    def return_to(self, version: int, *, by: str | None = None) -> Version:
        """Make a copy of a version the current one, with its data, settings and answers.

        Later rows, roles, answers and fixes are withdrawn in one event, which `undo` takes back.
        """
        return versions.return_to(self._store, arguments.version(version), self._signed(by))

    def pin(self, version: int, pinned: bool = True) -> None:
        """Keep a version whole, however old it gets, so that you can return to it.

        Args:
            pinned: False takes the pin away.
        """
        versions.pin(self._store, arguments.version(version), bool(pinned), self._author)

    def advice(self) -> Advice:
        """Return the next `step`, whether to `stop` answering, and the `reason`.

        The step is "answer", "check", "spot-check" or "stop". With a `target`, the record has about
        how many `checks_left` there are. It also has the share of rows in `doubt`, and the share
        `recently_moved` by the last `recent_answers`.
        """
        return advice.advice(self._state)
