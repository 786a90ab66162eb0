"""95% intervals for a share of some rows, and for sums of such shares."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

TAILS = 0.025, 0.975


class Interval(NamedTuple):
    """An estimate, and the ends of its 95% interval."""

    estimate: float
    low: float
    high: float

    def around(self, estimate: float) -> "Interval":
        """With another estimate, and wide enough to hold it."""
        return Interval(estimate, min(self.low, estimate), max(self.high, estimate))


UNKNOWN = Interval(0.5, 0.0, 1.0)  # of a measure that no verdict supports


def clopper_pearson(hits: float, misses: float) -> Interval:
    """It covers the truth at least 95% of the time, whatever that is."""
    return _beta_interval(hits, misses, 0.0)


def of_population(hits: int, drawn: int, population: int, *, exact: bool = True) -> Interval:
    """For rows drawn without replacement. It shrinks to a point once all are drawn.

    If it need not be `exact`, its upper end lies halfway between Clopper and Pearson's and
    Jeffreys'. That suits the parts of a sum. A higher lower end would miss groups of a single row.
    """
    if not drawn:
        return UNKNOWN
    if drawn == population:
        return Interval(hits / drawn, hits / drawn, hits / drawn)
    worth = population / (population - drawn)  # of one drawn row, in rows drawn with replacement
    found = _beta_interval(worth * hits, worth * (drawn - hits), 0.0 if exact else 0.25)
    least, most = hits / population, 1 - (drawn - hits) / population
    return Interval(hits / drawn, max(found.low, least), min(found.high, most))


def independent_sum(parts: Sequence[Interval], weights: Sequence[float]) -> Interval:
    """The margins on each side add in squares (the MOVER method), so skewed ones stay so."""
    estimates, lows, highs = np.array(parts).T * weights
    total = float(estimates.sum())
    below, above = np.linalg.norm([estimates - lows, highs - estimates], axis=1).tolist()
    return Interval(total, total - below, total + above)


def weighted_mean(parts: Sequence[Interval], weights: Sequence[int]) -> Interval:
    """The margins simply add up, so it also holds with a part of which nothing is known."""
    shares = np.divide(weights, sum(weights))
    return Interval(*(shares @ np.array(parts)).clip(0, 1).tolist())


def _beta_interval(hits: float, misses: float, prior: float) -> Interval:
    if not hits + misses:
        return UNKNOWN
    low = betaincinv(hits, misses + 1, TAILS[0]) if hits else 0.0
    high = betaincinv(hits + 1 - prior, misses + prior, TAILS[1]) if misses else 1.0
    return Interval(hits / (hits + misses), float(low), float(high))
