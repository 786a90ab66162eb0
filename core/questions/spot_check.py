"""What verdicts on random rows say of the labels of all rows.

The verdicts are never learned from, so the sample is independent of any version's labels. The
intervals rest on that alone, and not on the model's confidence.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..records import ASIDE, Bools, Floats, Ints
from .intervals import Interval, independent_sum, of_population, weighted_mean

ENOUGH_VERDICTS = 100  # for a margin of about 8 points
_FEW = 20  # verdicts. The model's own estimate stands in for those that a stratum lacks.
_CHANCE_ERRORS = 2  # a correction that rests on so many errors counts half


@dataclass(frozen=True)
class Stratum:
    """Rows that had the same chance of being drawn."""

    sizes: Ints  # by group id
    confidence: Floats
    is_drawn: Bools
    labels: Ints  # of the rows that were drawn
    verdicts: Ints

    def __len__(self) -> int:
        return len(self.confidence)

    def accuracy(self) -> Interval:
        drawn, hits = len(self.labels), int(np.sum(self.labels == self.verdicts))
        found, weight = of_population(hits, drawn, len(self)), min(drawn / min(_FEW, len(self)), 1)
        own = float(self.confidence.mean(dtype=float))
        return found.around(weight * found.estimate + (1 - weight) * own)

    def accuracy_in(self, group: int) -> Interval:
        said = self.verdicts[self.labels == group]
        return of_population(int(np.sum(said == group)), len(said), int(self.sizes[group]))

    def share(self, ids: Ints) -> Interval:
        """Those of these groups' rows that belong in them, plus those of the other rows that do.

        That is post-stratification by the label. A single error would move a small group by a
        whole point, mostly the wrong way, so the estimate follows a few errors only in part.
        """
        size, inside, drawn = len(self), int(self.sizes[ids].sum()), len(self.labels)
        counted = inside / size
        if not drawn:
            return Interval(counted, 0.0, 1.0)
        is_inside, belongs = np.isin(self.labels, ids), np.isin(self.verdicts, ids)
        kept, gained = (
            of_population(int(belongs[part].sum()), int(part.sum()), rows, exact=False)
            for part, rows in [(is_inside, inside), (~is_inside, size - inside)]
        )
        if not is_inside.any():
            kept = kept.around(float(np.mean(self.labels == self.verdicts)))
        if is_inside.all():
            gained = gained.around(0.0)
        found = independent_sum([kept, gained], [counted, 1 - counted])
        errors = int(np.sum(is_inside != belongs))
        weight = errors / (errors + _CHANCE_ERRORS * (1 - drawn / size)) if errors else 0.0
        steady = counted + weight * (found.estimate - counted)
        return found._replace(estimate=min(max(steady, found.low), found.high))


@dataclass(frozen=True)
class Sample:
    """One version's labels beside the verdicts. Rows that are set aside count in nothing."""

    strata: Sequence[Stratum]

    @classmethod
    def of(
        cls, labels: Ints, confidence: Floats, verdicts: Ints, strata: Ints | None = None
    ) -> Self:
        """Each has an entry a row. `verdicts` is `ASIDE` where there is none."""
        ids = int(max(labels.max(), verdicts.max())) + 1
        strata = np.zeros(len(labels), int) if strata is None else strata

        def stratum(is_in: Bools) -> Stratum:
            own, said = labels[is_in], verdicts[is_in]
            is_drawn, sizes = said != ASIDE, np.bincount(own, minlength=ids)
            return Stratum(sizes, confidence[is_in], is_drawn, own[is_drawn], said[is_drawn])

        counts = labels != ASIDE
        present = np.flatnonzero(np.bincount(strata[counts]))
        return cls([stratum(counts & (strata == each)) for each in present])

    @cached_property
    def sizes(self) -> Ints:
        return np.asarray(np.sum([each.sizes for each in self.strata], axis=0))

    @cached_property
    def labels(self) -> Ints:
        return np.concatenate([each.labels for each in self.strata])

    @cached_property
    def verdicts(self) -> Ints:
        return np.concatenate([each.verdicts for each in self.strata])

    @property
    def checked(self) -> int:
        return len(self.verdicts)

    @cached_property
    def accuracy(self) -> Interval:
        return weighted_mean([each.accuracy() for each in self.strata], [*map(len, self.strata)])

    def accuracy_in(self, group: int) -> Interval:
        """The share of its rows that is right. Some of them must have a verdict."""
        parts = [each.accuracy_in(group) for each in self.strata]
        found = weighted_mean(parts, [int(each.sizes[group]) for each in self.strata])
        return found.around(float(np.mean(self.verdicts[self.labels == group] == group)))

    def confusions(self) -> Counter[tuple[int, int]]:
        """By label and verdict."""
        pairs = zip(self.labels.tolist(), self.verdicts.tolist(), strict=True)
        return Counter((label, verdict) for label, verdict in pairs if label != verdict)

    def shares(self, sets: Sequence[Collection[int]]) -> list[Interval]:
        """The share of the rows that truly belong to each set of groups.

        The estimates of single groups add up to 1, and that of a set is the sum of its groups'.
        """
        ids = np.union1d(np.flatnonzero(self.sizes), self.verdicts).tolist()
        singles = {id: self._share([id]) for id in ids}
        total = sum(each.estimate for each in singles.values())
        found = []
        for members in sets:
            used = [id for id in members if id in singles]
            interval = singles[used[0]] if len(used) == 1 else self._share(used)
            found.append(interval.around(sum(singles[id].estimate for id in used) / total))
        return found

    def _share(self, ids: Sequence[int]) -> Interval:
        parts = [each.share(np.array(ids, int)) for each in self.strata]
        return weighted_mean(parts, [*map(len, self.strata)])
