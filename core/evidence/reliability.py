"""How much an answer says about the regions of its rows, and how often each person is wrong.

Throughout, `joined` has one entry for each answer: the chance that the regions of its two rows
share a group, as the sampler's groupings estimate it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.special import softmax

from ..records import Answers, Floats, Ints

# A row is not always of its region's group, so even a right answer is finite evidence.
LOYALTY = 0.98
# "Probably" is taken as this much more often wrong than a firm answer.
_SOFT_DOUBT = 0.15
PRIOR_ERROR_RATE = 0.05
PRIOR_ANSWERS = 20
# With fewer firm answers than this, an estimate of the mistakes is only the prior.
_ANSWERS_TO_REPORT = 20
_ERROR_RATES = np.linspace(0.005, 0.4, 80)


def yes_rates(error_rate: Floats | float, clusters: int) -> tuple[Floats, Floats]:
    """How often the answer is "same": for regions of one group, and for regions of two."""
    wrong = np.asarray(error_rate)
    if_joined = LOYALTY**2
    if_apart = (1 - if_joined) / max(clusters - 1, 3)
    return wrong + if_joined * (1 - 2 * wrong), wrong + if_apart * (1 - 2 * wrong)


def _error_rates(answers: Answers, error_rate: Floats | float) -> Floats:
    return np.where(answers.hard, error_rate, error_rate + _SOFT_DOUBT * (1 - 2 * error_rate))


def _likelihoods(
    answers: Answers, error_rate: Floats | float, clusters: int
) -> tuple[Floats, Floats]:
    joined, apart = yes_rates(_error_rates(answers, error_rate), clusters)
    yes = answers.together
    return np.where(yes, joined, 1 - joined), np.where(yes, apart, 1 - apart)


def log_odds(answers: Answers, error_rate: Floats | float, clusters: int) -> Floats:
    """What each answer adds to the log odds that the regions of its two rows share a group."""
    joined, apart = _likelihoods(answers, error_rate, clusters)
    return np.asarray(np.log(joined / apart))


def estimate_error_rate(answers: Answers, joined: Floats, clusters: int) -> float:
    """The posterior mean, from how often firm answers go against the groupings drawn."""
    return float(_estimates(answers, joined, clusters, np.zeros(len(answers), int), 1)[0])


def _estimates(
    answers: Answers, joined: Floats, clusters: int, author: Ints, authors: int
) -> Floats:
    joined, yes, author = joined[answers.hard], answers.together[answers.hard], author[answers.hard]
    log_posterior = np.tile((PRIOR_ANSWERS - 1) * np.log1p(-_ERROR_RATES), (authors, 1))
    for weight, rate in zip((joined, 1 - joined), yes_rates(_ERROR_RATES, clusters), strict=True):
        for said, chance in ((yes, rate), (~yes, 1 - rate)):
            log_posterior += np.outer(np.bincount(author, weight * said, authors), np.log(chance))
    return np.asarray(softmax(log_posterior, axis=1) @ _ERROR_RATES)


@dataclass(frozen=True)
class Reliability:
    """How often each person's firm answers are wrong."""

    overall: float = PRIOR_ERROR_RATE
    by_person: Mapping[int, float] = field(default_factory=dict)

    @classmethod
    def estimate(cls, answers: Answers, joined: Floats, clusters: int) -> Self:
        people, author = np.unique(answers.people, return_inverse=True)
        rates = _estimates(answers, joined, clusters, author, len(people))
        by_person = dict(zip(people.tolist(), rates.tolist(), strict=True))
        return cls(estimate_error_rate(answers, joined, clusters), by_person)

    def with_rows(self, rates: Mapping[int, float], of_pairs: Ints, of_rows: Ints) -> Self:
        """With the `rates` of their assignments. Each kind counts by how many they gave of it."""
        by_person = {**self.by_person}
        for person, rate in rates.items():
            given = np.sum(of_pairs == person), np.sum(of_rows == person)
            by_person[person] = float(np.average([by_person.get(person, 0), rate], weights=given))
        return replace(self, by_person=by_person)

    def of_people(self, codes: Ints) -> Floats:
        """Someone new is taken to be like the rest."""
        people, author = np.unique(codes, return_inverse=True)
        rates = [self.by_person.get(each, self.overall) for each in people.tolist()]
        return np.array(rates)[author]


def estimate_mistakes(
    typical_rows: Ints, answers: Answers, joined: Floats, clusters: int
) -> float | None:
    """The error rate to show the person, from answers about typical rows alone.

    People pick rows that look misplaced. A right answer about one goes against its region too.
    """
    fair = answers.hard & np.isin([answers.a, answers.b], typical_rows).all(0)
    if fair.sum() < _ANSWERS_TO_REPORT:
        return None
    return estimate_error_rate(answers[fair], joined[fair], clusters)


def belief(answers: Answers, joined: Floats, error_rate: Floats | float, clusters: int) -> Floats:
    """The chance that each answer is right about its own two rows, given all the answers."""
    right = 1 - _error_rates(answers, error_rate)
    true_if = _likelihoods(answers, 0.0, clusters)
    heard_if = _likelihoods(answers, error_rate, clusters)
    chance = joined * true_if[0] / heard_if[0] + (1 - joined) * true_if[1] / heard_if[1]
    return np.asarray(np.minimum(right * chance, 1))
