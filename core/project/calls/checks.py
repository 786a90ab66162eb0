"""The calls that check the groups by a spot check or an audit, and a team's answers."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ...docstrings import explained_by
from ...errors import LinkwiseError
from ...records import Question
from .. import accuracy, answering, arguments, audits, spot_checks, team
from ..accuracy import Accuracy
from ..audits import Quality
from ..glossary import GLOSSARY
from ..team import Agreement
from .base import Calls, count

_MOST_SAMPLED_AT_ONCE = 10_000


@explained_by(GLOSSARY)
class CheckCalls(Calls):
    def spot_check_rows(self, n: int = 1) -> list[int]:
        """Return the next random rows for `spot_check`. A row comes again until it has a verdict.

        After an `append`, the new rows that the sample lacks come first.

        Args:
            n: How many, up to 10,000.
        """
        return spot_checks.waiting_rows(self._state, count(n, _MOST_SAMPLED_AT_ONCE))

    def spot_check(self, row: int, group: int | str | None, *, by: str | None = None) -> None:
        """Give or correct the verdict on a row from `spot_check_rows`.

        It corrects that row in exports, and is never learned from.

        Args:
            row: The row's number.
            group: The id or name of the group that it belongs in. None skips the row.
        """
        said = None if group is None else arguments.group(group)
        spot_checks.judge(self._state, self._state.checked_row(row), said, self._signed(by))

    def accuracy(self) -> Accuracy:
        """Return the `estimate` of the share of rows that the current version has right.

        Its 95% interval goes from `low` to `high`, and rests on the rows that were `checked` with
        `spot_check`. Before any verdict the estimate is the model's own, and both ends are None.
        The record also has how many rows were `skipped`, how many are `due` since an append, the
        same figures for the `groups` that have enough verdicts, and the `confusions`.
        """
        return accuracy.accuracy(self._state, self._state.trained())

    def shares(self) -> pd.DataFrame:
        """Return each group's `cluster`, `name` and `rows`, and its `share` of all rows.

        The share is corrected by the spot check, with a 95% interval from `low` to `high`. Before
        any verdict it is the group's plain share, and both ends are NaN.
        """
        return accuracy.share_table(self._state, self._state.trained())

    @property
    def target(self) -> float | None:
        """The share of the rows that should be right, or None. Set it, and `advice` aims at it."""
        return accuracy.target(self._state)

    @target.setter
    def target(self, share: float | None) -> None:
        wanted = None if share is None else arguments.share(share, "The target")
        self._store.log.choose(self._author, {"target": wanted})

    def audit_questions(self, n: int = 1) -> list[Question]:
        """Return random pairs for `audit`, each with its rows as `a` and `b`.

        A pair comes again until it has a verdict.

        Args:
            n: How many, up to 10,000.
        """
        return audits.waiting_pairs(self._state, count(n, _MOST_SAMPLED_AT_ONCE))

    def audit(self, a: int, b: int, same: bool | None, *, by: str | None = None) -> None:
        """Give or correct the verdict on a pair from `audit_questions`. Verdicts never train.

        Args:
            same: Whether the two rows belong together. None skips the pair.
        """
        if same is not None and not isinstance(same, bool | np.bool_):
            raise LinkwiseError(f"`same` must be True, False or None, not {same!r}.")
        audits.judge(self._store, *arguments.pair(a, b, len(self)), same, self._signed(by))

    def quality(self) -> Quality | None:
        """Return what the latest audit has measured, or None without any.

        A newer audit takes the place of a larger one only from its 50th verdict.

        The record has `precision` and `recall`, each an `estimate` with a 95% interval from `low`
        to `high`. It also has the number of `pairs` judged, the `version` that was sampled, how
        many rows have `moved_since`, and whether it is therefore `out_of_date`.
        """
        return audits.latest_quality(self._store)

    # A team

    @property
    def overlap(self) -> float:
        """The share of each person's questions that another has answered. It can be set."""
        return self._store.overlap()

    @overlap.setter
    def overlap(self, share: float) -> None:
        self._store.log.choose(self._author, {"overlap": arguments.share(share, "The overlap")})

    def people(self) -> pd.DataFrame:
        """Return each author, as `by`, with their counts of `answers`, `fixes` and `assignments`.

        `error_rate` is the estimate that the current version weighed their answers by.
        """
        return team.people_table(self._store)

    def agreement(self) -> Agreement:
        """Return Krippendorff's `alpha`, over the `pairs` and `rows` that several have decided.

        An answer that someone else has retracted or changed still counts here.
        """
        return team.agreement(self._store)

    def disagreements(self) -> list[list[int]]:
        """Return, for each pair or row on which people differ, the ids of what they said."""
        return team.disagreements(self._store)

    def retract_all(
        self, person: str | None, *, by: str | None = None, key: str | None = None
    ) -> int:
        """Withdraw a person's answers, assignments and fixes at once. Return how many went.

        Args:
            person: That person's name, or None for what was given without a name.
        """
        whose = arguments.optional_text(person, "The person")
        return answering.retract_all(self._store.log, self._signed(by, key), whose)
