"""Several people's answers: who gave them, and how well they agree."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..evidence.agreement import is_split, krippendorff_alpha, shared_verdicts
from ..grouping.posterior import Chains
from ..records import Answer, Assignment, Fix, person_code
from ..store.replay import Replay
from ..store.store import Store


@dataclass(frozen=True)
class Agreement:
    alpha: float | None  # Krippendorff's. None until people have given differing values.
    pairs: int  # that two or more people have decided
    rows: int  # that two or more people have assigned


def agreement(store: Store) -> Agreement:
    """What others have overturned counts too, unless nothing of its author's stands."""
    standing, overturned = store.log.standing(), store.log.read(Replay.overturned)
    opinions: list[Answer | Assignment] = [*standing.records, *standing.assignments]
    authors = {each.by for each in opinions}
    opinions += [each for each in overturned if each.by in authors and not isinstance(each, Fix)]
    shared = shared_verdicts(sorted(opinions, key=lambda each: each.id), standing.groups)
    rows = sum(verdicts[0].is_of_row for verdicts in shared)
    return Agreement(krippendorff_alpha(shared), len(shared) - rows, rows)


def disagreements(store: Store) -> list[list[int]]:
    """Two assignments that differ on many rows are listed once."""
    standing = store.log.standing()
    given: list[Answer | Assignment] = [*standing.records, *standing.assignments]
    split = filter(is_split, shared_verdicts(given, standing.groups))
    return [[*ids] for ids in dict.fromkeys(tuple(v.id for v in verdicts) for verdicts in split)]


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
    authors = [by for by, _ in (answers + fixes + assigned).most_common()]
    return pd.DataFrame(
        {
            "by": pd.Series(authors, dtype=object),
            "answers": np.array([answers[by] for by in authors], int),
            "fixes": np.array([fixes[by] for by in authors], int),
            "error_rate": np.array([rates.get(person_code(by), np.nan) for by in authors]),
            "assignments": np.array([assigned[by] for by in authors], int),
        }
    )
