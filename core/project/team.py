"""Several people's answers: who gave them, and how well they agree."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..evidence.agreement import is_split, krippendorff_alpha, shared_verdicts
from ..grouping.posterior import Chains
from ..records import ASIDE, Answer, Assignment, Fix, person_code
from ..store.replay import Replay
from ..store.standing import Standing
from ..store.store import Store
from . import spot_checks
from .state import ProjectState


@dataclass(frozen=True)
class Agreement:
    alpha: float | None  # Krippendorff's. None until people have given differing values.
    pairs: int  # that two or more people have decided
    rows: int  # that two or more people have assigned


def agreement(store: Store) -> Agreement:
    """What others have overturned counts too, unless nothing of its author's stands."""
    standing, overturned = store.log.standing(), store.log.read(Replay.overturned)
    opinions = _opinions(standing)
    authors = {each.by for each in opinions}
    opinions += [each for each in overturned if each.by in authors and not isinstance(each, Fix)]
    shared = shared_verdicts(sorted(opinions, key=lambda each: each.id), standing.groups)
    rows = sum(verdicts[0].is_of_row for verdicts in shared)
    return Agreement(krippendorff_alpha(shared), len(shared) - rows, rows)


def disagreements(store: Store) -> list[list[int]]:
    """Two assignments that differ on many rows are listed once."""
    standing = store.log.standing()
    split = filter(is_split, shared_verdicts(_opinions(standing), standing.groups))
    return [[*ids] for ids in dict.fromkeys(tuple(v.id for v in verdicts) for verdicts in split)]


def assistants(standing: Standing) -> set[str | None]:
    """The names of those whose work stands."""
    return {each.by for each in standing.assignments if each.source == "assistant"}


def spot_checked(state: ProjectState) -> dict[str | None, tuple[int, int]]:
    """For each assistant, how many of its rows a spot check has found wrong, and has judged.

    Unlike the estimate, this also shows the mistakes that the model has learned from it.
    """
    standing = state.store.log.standing()
    names, data = assistants(standing), state.store.data(standing)
    if not names or state.store.versions.sound(data.features_id) is None:
        return {}
    said, lines = spot_checks.verdicts(state, state.trained()).groups, standing.work.assigned
    lines = lines[(lines.sources == "assistant") & lines.decided & (said[lines.rows] != ASIDE)]
    is_wrong = standing.groups.surviving(lines.groups) != said[lines.rows]
    own = {name: is_wrong[lines.people == person_code(name)] for name in names}
    return {name: (int(each.sum()), len(each)) for name, each in own.items() if len(each)}


def people_who_answered(standing: Standing) -> set[str | None]:
    return {each.by for each in _opinions(standing)} | {each.by for each in standing.fixes}


def people_table(store: Store) -> pd.DataFrame:
    standing, versions = store.log.standing(), store.versions
    answers = Counter(each.by for each in standing.records)
    fixes = Counter(each.by for each in standing.fixes)
    assigned: Counter[str | None] = Counter()
    for each in standing.assignments:
        assigned[each.by] += len(each.rows) * each.is_decided
    version = versions.sound(store.data().features_id)
    regions = versions.clustering(version).regions if version else None
    rates = Chains.load(regions).reliability.by_person if regions else {}
    models = assistants(standing)
    authors = [by for by, _ in (answers + fixes + assigned).most_common()]
    authors += sorted(models - {*authors}, key=str)  # one that was only ever unsure
    return pd.DataFrame(
        {
            "by": pd.Series(authors, dtype=object),
            "answers": np.array([answers[by] for by in authors], int),
            "fixes": np.array([fixes[by] for by in authors], int),
            "error_rate": np.array([rates.get(person_code(by), np.nan) for by in authors]),
            "assignments": np.array([assigned[by] for by in authors], int),
            "is_assistant": np.array([by in models for by in authors], bool),
        }
    )


def _opinions(standing: Standing) -> list[Answer | Assignment]:
    """Not an assistant's: a person's word always wins, so there is nothing to settle.

    People also check just its doubtful rows, which would make the team seem to disagree.
    """
    own = (each for each in standing.assignments if each.source != "assistant")
    return [*standing.records, *own]
