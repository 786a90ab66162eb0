"""DEC, IDEC, SDEC and SC-DEC. docs/reference.md lists their settings."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from ..model.published.pair_terms import DistanceTerm, MembershipTerm, PairTerm
from ..model.published.self_training import IDEC_KL_WEIGHT, ClusteringPlan
from ..project.arguments import choice, integer
from . import checks, presets
from .self_training import SelfTrainedClustering

_BATCH_PAIRS = 64


@dataclass(kw_only=True, repr=False, eq=False)
class DEC(SelfTrainedClustering):
    """Deep embedded clustering (Xie, Girshick and Farhadi 2016). It takes no pairs.

    It pretrains an `autoencoder`, or copies a fitted one, and starts the centres with k-means.
    It then minimises KL(P‖Q) until under `tol` of the labels change, or for `max_steps`.
    `fit` sets `labels_`, `cluster_centers_`, `history_`, `n_iter_` and `autoencoder_`.
    """


@dataclass(kw_only=True, repr=False, eq=False)
class IDEC(SelfTrainedClustering):
    """Improved DEC (Guo, Gao, Liu and Yin 2017): reconstruction + `kl_weight` · KL. No pairs."""

    kl_weight: float = IDEC_KL_WEIGHT
    optimiser: Literal["sgd", "adam"] = "adam"
    learning_rate: float = 1e-3

    _TRAINS_DECODER = True

    def _plan(self) -> ClusteringPlan:
        return replace(super()._plan(), kl_weight=checks.number(self.kl_weight, "kl_weight", 0))


@dataclass(kw_only=True, repr=False, eq=False)
class SDEC(SelfTrainedClustering):
    """Semi-supervised DEC (Ren et al. 2019), from `must_link` and `cannot_link`.

    `pair_weight` is λ, and `pair_weight_` the value used. A cannot-link stops pushing at `margin`
    times the usual distance between rows; `None` is the printed form, which can diverge.

    The pairs stretch the embedding, so by default k-means places the `centres` in it anew at each
    refresh. "gradient" is the printed form, in which only the gradient of KL moves them.
    """

    pair_weight: float | Literal["auto"] = "auto"
    margin: float | None = 2.0
    centres: Literal["kmeans", "gradient"] = "kmeans"
    pair_batch_size: int = _BATCH_PAIRS

    _PRESETS = presets.SDEC
    _KINDS = ("must", "cannot")

    def _pair_term(self) -> PairTerm:
        return DistanceTerm(
            checks.weight(self.pair_weight),
            integer(self.pair_batch_size, "pair_batch_size", 1),
            None if self.margin is None else checks.positive(self.margin, "margin"),
        )

    def _refits_centres(self) -> bool:
        return choice(self.centres, "centres", ("kmeans", "gradient")) == "kmeans"


@dataclass(kw_only=True, repr=False, eq=False)
class SCDEC(SelfTrainedClustering):
    """Soft constrained DEC (AlZuhair, Ben Ismail and Bchir 2023), from `should_link`.

    `pair_weight` is gamma, which rewards a link when positive, and `pair_weight_` the value used.
    `fuzzifier` is m. Beyond the paper, it takes `should_not_link`, and leaves out a pair while
    either row's highest membership is under `min_membership`.
    """

    pair_weight: float | Literal["auto"] = "auto"
    fuzzifier: float = 2.0
    min_membership: float = 0.0
    pair_batch_size: int = _BATCH_PAIRS
    optimiser: Literal["sgd", "adam"] = "adam"
    learning_rate: float = 1e-3

    _PRESETS = presets.SCDEC
    _KINDS = ("should", "should-not")

    def _pair_term(self) -> PairTerm:
        return MembershipTerm(
            checks.weight(self.pair_weight, lowest=-math.inf),
            integer(self.pair_batch_size, "pair_batch_size", 1),
            checks.number(self.fuzzifier, "fuzzifier", 1),
            checks.number(self.min_membership, "min_membership", 0, 1),
        )
