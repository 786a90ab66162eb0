"""SDEC's and SC-DEC's pair terms, in two weightings.

The paper weighting is a `PairTerm`, for the estimators and Experiments. KL is a mean over the n
rows, and a pair term is a sum over its pairs, divided by n, so it needs thousands of pairs.

The few-answer weighting is `few_answer_loss`, for a project's methods `sdec` and `scdec`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from ...records import Answers, Settings
from ..losses import distance_term, kl_divergence, membership_term, target_distribution
from ..networks import ClusterNetwork
from ..pairs import PairLoss, centre_spacing

# The size of each term at the start, as a multiple of KL, under the rule for its weight.
_DISTANCE_TO_KL = 5.0  # SDEC reports KL = 0.013 and a weighted pair term of -0.067 on MNIST
_MEMBERSHIP_TO_KL = 1.0  # this term grows as q sharpens, and a larger one empties clusters

_FEW_ANSWER_DEFAULTS = {"lambda": 0.5, "gamma": 1.0, "fuzzifier": 1.5}
_SOFT_WEIGHT = 0.3
# Two rows can be a whole margin apart and still be nearest to one centre.
_REACH_IN_ONE_CLUSTER = 4.0


@dataclass(frozen=True)
class PairTerm(ABC):
    weight: float | None  # `None` asks for the rule.
    batch_pairs: int

    def loss(
        self, answers: Answers, network: ClusterNetwork, x: Tensor, rng: np.random.Generator
    ) -> tuple[PairLoss | None, float]:
        """The loss, if there are any pairs, and the weight that it has."""
        if not len(answers):
            return None, self.weight or 0.0
        with torch.no_grad():
            z = network.encoder.embed(x)
            log_q = network.log_q(z)
        typical, weight = self._typical(z, log_q) or 1.0, self.weight
        if weight is None:
            kl = kl_divergence(target_distribution(log_q.exp()), log_q).item()
            weight = max(kl, 0) / typical * len(x) * self._share(answers, len(network.centres))
        weights = np.full(len(answers), weight / len(x))
        terms = partial(self._terms, network, typical)
        return PairLoss(answers, weights, terms, rng, self.batch_pairs), weight

    @abstractmethod
    def _typical(self, z: Tensor, log_q: Tensor) -> float:
        """The usual size of one pair's term. It comes from all rows: a few pairs would mislead."""

    @abstractmethod
    def _share(self, answers: Answers, clusters: int) -> float:
        """What a pair of the usual size may add to the loss, as a multiple of KL."""

    @abstractmethod
    def _terms(
        self, network: ClusterNetwork, typical: float, z: Tensor, together: Tensor
    ) -> Tensor:
        """Each pair's unweighted term."""


@dataclass(frozen=True)
class DistanceTerm(PairTerm):
    margin: float | None  # in typical distances

    def _typical(self, z: Tensor, log_q: Tensor) -> float:
        """The mean squared distance between two rows."""
        return 2 * z.var(0, correction=0).sum().item()

    def _share(self, answers: Answers, clusters: int) -> float:
        return _DISTANCE_TO_KL / len(answers)

    def _terms(
        self, network: ClusterNetwork, typical: float, z: Tensor, together: Tensor
    ) -> Tensor:
        z_a, z_b = z.chunk(2)
        reach = None if self.margin is None else self.margin * typical**0.5
        return distance_term(z_a, z_b, together, 1.0, reach)


@dataclass(frozen=True)
class MembershipTerm(PairTerm):
    fuzzifier: float
    min_membership: float

    def _typical(self, z: Tensor, log_q: Tensor) -> float:
        """The mean reward of a row paired with itself."""
        return (2 * self.fuzzifier * log_q).exp().sum(1).mean().item()

    def _share(self, answers: Answers, clusters: int) -> float:
        """Two random rows share a cluster by chance, so a should-not-link counts for that much."""
        return _MEMBERSHIP_TO_KL / float(np.where(answers.together, 1, 1 / clusters).sum())

    def _terms(
        self, network: ClusterNetwork, typical: float, z: Tensor, together: Tensor
    ) -> Tensor:
        log_q_a, log_q_b = network.log_q(z).chunk(2)
        counted = torch.minimum(log_q_a.amax(1), log_q_b.amax(1)).exp() >= self.min_membership
        return counted * membership_term(log_q_a, log_q_b, together, self.fuzzifier)


def few_answer_loss(
    settings: Settings, answers: Answers, network: ClusterNetwork, rng: np.random.Generator
) -> PairLoss:
    """Divided by the root of their number, one answer is felt and a thousand do not drown KL."""
    chosen, margin = {**_FEW_ANSWER_DEFAULTS, **settings.overrides}, centre_spacing(network.centres)

    def terms(z: Tensor, together: Tensor) -> Tensor:
        if settings.method == "sdec":
            z_a, z_b = z.chunk(2)
            cluster_a, cluster_b = network.log_q(z).argmax(1).chunk(2)
            reach = torch.where(cluster_a == cluster_b, _REACH_IN_ONE_CLUSTER, 1.0)
            return chosen["lambda"] * distance_term(z_a, z_b, together, margin, reach)
        log_q_a, log_q_b = network.log_q(z).chunk(2)
        return chosen["gamma"] * membership_term(log_q_a, log_q_b, together, chosen["fuzzifier"])

    weights = np.where(answers.hard, 1.0, _SOFT_WEIGHT) / len(answers) ** 0.5
    return PairLoss(answers, weights, terms, rng)
