"""Several people's answers: who gave them, and how well they agree."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..evidence.agreement import is_split, krippendorff_alpha, shared_verdicts
from ..grouping.posterior import Chains
from ..records import person_code
from ..store.store import Store


@dataclass(frozen=True)
class Agreement:
    alpha: float | None  # Krippendorff's. None until both verdicts occur among the pairs.
    pairs: int  # that two or more people have decided


def agreement(store: Store) -> Agreement:
    pairs = shared_verdicts(store.log.opinions())
    return Agreement(krippendorff_alpha(pairs), len(pairs))


def disagreements(store: Store) -> list[list[int]]:
    pairs = shared_verdicts(store.log.standing().records)
    return [[each.id for each in verdicts] for verdicts in pairs if is_split(verdicts)]


def people_table(store: Store) -> pd.DataFrame:
    standing, versions = store.log.standing(), store.versions
    answers = Counter(each.by for each in standing.records)
    fixes = Counter(each.by for each in standing.fixes)
    version = versions.sound(store.data().features_id)
    regions = versions.clustering(version).regions if version else None
    rates = Chains.load(regions).reliability.by_person if regions else {}
    authors = [by for by, _ in (answers + fixes).most_common()]
    return pd.DataFrame(
        {
            "by": pd.Series(authors, dtype=object),
            "answers": np.array([answers[by] for by in authors], int),
            "fixes": np.array([fixes[by] for by in authors], int),
            "error_rate": np.array([rates.get(person_code(by), np.nan) for by in authors]),
        }
    )
