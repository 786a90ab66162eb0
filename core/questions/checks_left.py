"""How many rows are yet to be checked, the likeliest errors first, until enough are right."""

import math

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit
from scipy.stats import entropy

from ..records import Bools, Floats
from .intervals import Interval
from .spot_check import Sample

_SUREST = 0.999
# How far the confidence may be off before any verdict: in its log-odds, and in their slope.
_PRIOR_WIDTHS = np.array([0.8, 0.25])
_MOST_WEIGHED = 20_000  # rows, which stand for all
_GROUPS_FOR_HALF = 22  # errors then fall as the root of the answers. Chosen on the benchmarks.


def checks_left(sample: Sample, target: float, answered: int) -> int:
    """To two digits. It is 0 just when the sample's estimate has reached the target.

    A check mends its own row, and the model learns from it: the other rows' errors fall as a power
    of the rows that are `answered`. The more groups there are, the more is left to learn.
    """
    if is_reached(target, sample.accuracy):
        return 0
    errors = np.sort(1 - _chances(sample))
    remaining = np.append(errors.cumsum()[::-1], 0) / len(errors)
    checks = np.linspace(0, sample.sizes.sum(), len(remaining))
    groups = math.exp(entropy(sample.sizes))  # as many of equal size are as hard to tell apart
    power = groups / (groups + _GROUPS_FOR_HALF)
    remaining *= ((answered + groups) / (answered + groups + checks)) ** power
    # The chances may be content where the verdicts are not.
    allowed = min(1 - target, remaining[0] - (target - sample.accuracy.estimate) / 2)
    left = checks[np.argmax(remaining <= max(allowed, 0))]
    return int(float(f"{left:.2g}"))


def is_reached(target: float, accuracy: Interval) -> bool:
    return accuracy.estimate >= target or math.isclose(accuracy.estimate, target)


def calibrated(confidence: Floats, of_sample: Floats, is_right: Bools) -> Floats:
    """Platt's scaling, with a prior that the confidence is right as it is."""

    def terms(chances: Floats) -> Floats:
        odds = logit(chances.astype(float).clip(1 - _SUREST, _SUREST))
        return np.column_stack([np.ones(len(odds)), odds])

    known, signs, as_it_is = terms(of_sample), np.where(is_right, 1, -1), np.array([0.0, 1.0])

    def loss(weights: Floats) -> tuple[float, Floats]:
        margins, off = signs * (known @ weights), (weights - as_it_is) / _PRIOR_WIDTHS
        slope = off / _PRIOR_WIDTHS - (signs * expit(-margins)) @ known
        return float(off @ off / 2 - log_expit(margins).sum()), slope

    return np.asarray(expit(terms(confidence) @ minimize(loss, as_it_is, jac=True).x))


def _chances(sample: Sample) -> Floats:
    """That each row is right, or each of so many as stand for all."""
    confidence = np.concatenate([each.confidence for each in sample.strata])
    is_drawn = np.concatenate([each.is_drawn for each in sample.strata])
    weighed = confidence[:: 1 + len(confidence) // _MOST_WEIGHED]
    return calibrated(weighed, confidence[is_drawn], sample.labels == sample.verdicts)
