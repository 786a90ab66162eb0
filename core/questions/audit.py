"""Measures clusters without true labels, from a person's verdicts on random pairs.

Pairs come from three strata: inside a cluster, across two close clusters, and across any others.
Of pairs drawn evenly, nearly all would be of the last kind and plainly different.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..grouping.geometry import ClusterGeometry
from ..records import AuditPair, Floats
from .intervals import TAILS, UNKNOWN, Interval, clopper_pearson

INSIDE, CLOSE, FAR = range(3)
_IN_TEN = {INSIDE: 5, CLOSE: 3, FAR: 2}
_CLOSE_TO_INSIDE = 1.5  # the sizes of the two strata, in pairs
_DRAWS = 20_000
# The prior odds that far clusters share more than close ones. Verdicts can overturn them.
_FAR_OVER_CLOSE = 0.1


@dataclass(frozen=True)
class Tally:
    population: int
    judged: int
    same: int

    @property
    def rate(self) -> float:
        return self.same / self.judged if self.judged else 0.0


def populations(geometry: ClusterGeometry) -> Floats:
    """For each stratum and each two clusters, the pairs of rows."""
    sizes = geometry.sizes.astype(float)
    inside, across = np.diag(sizes * (sizes - 1) / 2), np.triu(np.outer(sizes, sizes), 1)
    order = np.argsort(-geometry.closeness, axis=None)
    closer = np.empty(across.size)
    closer[order] = np.cumsum(across.ravel()[order]) - across.ravel()[order]
    is_close = closer.reshape(across.shape) <= _CLOSE_TO_INSIDE * inside.sum()
    return np.array([inside, across * is_close, across * ~is_close])


def draw_pairs(
    geometry: ClusterGeometry, drawn: Sequence[AuditPair], rng: np.random.Generator
) -> Iterator[AuditPair]:
    """Further pairs, until there are none. Their order does not give their strata away."""
    weights = populations(geometry)
    totals = weights.sum((1, 2)).round().astype(np.int64)
    members = [np.flatnonzero(geometry.labels == cluster) for cluster in geometry.clusters]
    taken, counts = {pair[:2] for pair in drawn}, Counter(pair.stratum for pair in drawn)
    while strata := [each for each in _IN_TEN if counts[each] < totals[each]]:
        tens = 1 + min(counts[each] // _IN_TEN[each] for each in strata)
        due = np.array([max(tens * _IN_TEN[each] - counts[each], 0) for each in strata])
        stratum = int(rng.choice(strata, p=due / due.sum()))
        odds = weights[stratum].ravel() / weights[stratum].sum()
        while True:
            one, other = divmod(int(rng.choice(len(odds), p=odds)), len(members))
            if one == other:
                a, b = sorted(rng.choice(members[one], 2, replace=False).tolist())
            else:
                a, b = sorted(int(rng.choice(members[side])) for side in (one, other))
            if (a, b) not in taken:
                break
        taken.add((a, b))
        counts[stratum] += 1
        yield AuditPair(a, b, stratum, *totals.tolist())


def estimate_quality(pairs: Sequence[AuditPair]) -> tuple[Interval, Interval]:
    """Pairwise precision and recall."""
    verdicts = Counter((pair.stratum, pair.verdict) for pair in pairs)
    tallies = [
        Tally(population, verdicts[s, "same"] + verdicts[s, "different"], verdicts[s, "same"])
        for s, population in enumerate((pairs[0].inside, pairs[0].close, pairs[0].far))
    ]
    inside = tallies[INSIDE]
    return clopper_pearson(inside.same, inside.judged - inside.same), _recall(tallies)


def _recall(tallies: Sequence[Tally]) -> Interval:
    """The posterior's quantiles, with Jeffreys' prior on each stratum's rate."""
    is_each_judged = all(each.judged for each in tallies if each.population)
    if not (is_each_judged and any(each.same for each in tallies)):
        return UNKNOWN
    rng, sizes = np.random.default_rng(0), np.array([each.population for each in tallies], float)
    rates = np.array([rng.beta(t.same + 0.5, t.judged - t.same + 0.5, _DRAWS) for t in tallies])
    odds = np.where(rates[FAR] > rates[CLOSE], _FAR_OVER_CLOSE if sizes[FAR] else 1, 1)
    recalls = sizes[INSIDE] * rates[INSIDE] / (sizes @ rates)
    low, high = np.quantile(recalls, TAILS, weights=odds, method="inverted_cdf").tolist()
    together = sizes * [each.rate for each in tallies]
    estimate = float(together[INSIDE] / together.sum())
    return Interval(estimate, low, high).around(estimate)
