"""How right a version is, by the spot check, and the groups' shares as that corrects them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import LinkwiseError
from ..questions.checks_left import checks_left
from ..questions.intervals import Interval
from ..questions.next_step import Outlook, verdicts_needed
from ..questions.spot_check import ENOUGH_VERDICTS, Sample
from ..records import ASIDE, ids_in
from . import spot_checks
from .final_labels import final_labels
from .state import CurrentVersion, ProjectState

ENOUGH_IN_A_GROUP = 10  # verdicts


class GroupAccuracy(NamedTuple):
    """The share of one group's rows that are right."""

    estimate: float
    low: float
    high: float
    checked: int


class Confusion(NamedTuple):
    """So many sampled `rows` are in `cluster`, and belong in the group `verdict`."""

    cluster: int
    verdict: int
    rows: int


@dataclass(frozen=True)
class Accuracy:
    """The share of the rows that are right, before the verdicts correct their own."""

    estimate: float
    low: float | None  # None without any verdict, when the estimate is the model's own
    high: float | None
    checked: int
    skipped: int = 0
    due: int = 0  # appended rows that the sample needs, to measure those as well as the others
    groups: dict[int, GroupAccuracy] = field(default_factory=dict, repr=False)
    confusions: list[Confusion] = field(default_factory=list, repr=False)


class Measurement:
    """One version beside the verdicts, as they are when this is made."""

    def __init__(self, state: ProjectState, current: CurrentVersion) -> None:
        self._state, self._current = state, current
        self._labels = state.groups().surviving(current.clustering.labels)
        self._counts = self._labels != ASIDE
        if not self._counts.any():
            raise LinkwiseError("Every row is set aside, so there is nothing to measure.")
        self.verdicts = spot_checks.verdicts(state, current)
        self._strata, self._is_lacking = spot_checks.lagging(
            state, current, self.verdicts.is_judged
        )
        confidence = current.clustering.confidence
        self.sample = Sample.of(self._labels, confidence, self.verdicts.groups, self._strata)

    def accuracy(self) -> Accuracy:
        sample, skipped = self.sample, self.verdicts.skipped
        overall = sample.accuracy
        if not sample.checked:
            return Accuracy(overall.estimate, None, None, 0, skipped)
        sampled = np.bincount(sample.labels)
        groups = {
            id: GroupAccuracy(*sample.accuracy_in(id), int(sampled[id]))
            for id in np.flatnonzero(sampled >= ENOUGH_IN_A_GROUP).tolist()
        }
        commonest = sample.confusions().most_common()
        confusions = [Confusion(label, verdict, rows) for (label, verdict), rows in commonest]
        return Accuracy(*overall, sample.checked, skipped, self._due(), groups, confusions)

    def outlook(self) -> Outlook:
        placements = self._state.outset(self._state.store.log.standing()).placements
        answered = int(placements.is_pinned.sum() + placements.work.answers.decided.sum())
        goal, due, said = target(self._state), self._due(), self.verdicts.groups
        waiting = int(np.sum(self._counts & ~self.verdicts.is_judged))
        is_confirmed = placements.sources[: len(said)] == "person"
        unchecked = int(np.sum(self._counts & ~is_confirmed))
        left = None if goal is None else checks_left(self.sample, goal, answered)
        is_disputed = (said != ASIDE) & (said != placements.pinned.group[: len(said)])
        needed = verdicts_needed(self.sample.accuracy, self.sample.checked, goal)
        return Outlook(
            accuracy=self.sample.accuracy,
            checked=self.sample.checked,
            wanted=min(max(needed - self.sample.checked, due), waiting),
            due=due,
            disputed=int(np.sum(is_disputed & is_confirmed)),
            answered=answered,
            groups=int(np.count_nonzero(self.sample.sizes)),
            target=goal,
            checks_left=left and min(left, unchecked),
        )

    def shares_of(self, sets: Sequence[Collection[int]]) -> list[Interval] | None:
        """The corrected share of each set of groups. None without any verdict."""
        heir = self._state.groups().heir
        merged = [{heir(id) for id in each} for each in sets]
        return self.sample.shares(merged) if self.sample.checked else None

    def share_table(self) -> pd.DataFrame:
        groups, final = self._state.groups(), final_labels(self._state, self._current)
        labels = groups.surviving(final.labels)
        used = np.union1d(ids_in(self._labels), self.sample.verdicts)
        ids = sorted({*used.tolist(), *groups.listed_ids})
        rows = np.bincount(labels[self._counts], minlength=ids[-1] + 1)[ids]
        names = [self.verdicts.names.get(id, groups[id].shown_name) for id in ids]
        table = pd.DataFrame({"cluster": ids, "name": names, "rows": rows})
        if (corrected := self.shares_of([[id] for id in ids])) is None:
            table = table.assign(share=rows / rows.sum(), low=np.nan, high=np.nan)
        else:
            table[["share", "low", "high"]] = corrected
        return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)

    def _due(self) -> int:
        """A large batch needs no more verdicts than any spot check."""
        lacking = np.bincount(self._strata[self._is_lacking])
        given = np.bincount(self._strata[self.verdicts.groups != ASIDE], minlength=len(lacking))
        return int(np.minimum(lacking, ENOUGH_VERDICTS - given[: len(lacking)]).clip(min=0).sum())


def accuracy(state: ProjectState, current: CurrentVersion) -> Accuracy:
    return Measurement(state, current).accuracy()


def share_table(state: ProjectState, current: CurrentVersion) -> pd.DataFrame:
    return Measurement(state, current).share_table()


def has_named_groups(state: ProjectState, current: CurrentVersion) -> bool:
    """Whether most rows are in one, so that a person can say where a row belongs."""
    groups = state.groups()
    labels = groups.surviving(current.clustering.labels)
    return bool(2 * np.isin(labels, [*groups.names]).sum() > np.sum(labels != ASIDE))


def target(state: ProjectState) -> float | None:
    found: float | None = state.store.log.read(lambda replay: replay.choices.value("target"))
    return found
