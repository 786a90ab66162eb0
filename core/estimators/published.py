"""DEC, IDEC, SDEC and SC-DEC."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Literal

from ..docstrings import explained_by
from ..model.published.pair_terms import DistanceTerm, MembershipTerm, PairTerm
from ..model.published.self_training import IDEC_KL_WEIGHT, ClusteringPlan
from ..project.arguments import choice, integer
from . import checks, presets
from .glossary import GLOSSARY
from .self_training import SelfTrainedClustering

_BATCH_PAIRS = 64


@explained_by(GLOSSARY)
@dataclass(kw_only=True, repr=False, eq=False)
class DEC(SelfTrainedClustering):
    """Deep embedded clustering (Xie, Girshick and Farhadi 2016). It takes no pairs.

    It pretrains an autoencoder, or copies a fitted one, and starts the centres with k-means. It
    then minimises KL(P‖Q) until the labels settle.
    """


@explained_by(GLOSSARY)
@dataclass(kw_only=True, repr=False, eq=False)
class IDEC(SelfTrainedClustering):
    """Improved DEC (Guo, Gao, Liu and Yin 2017), which also reconstructs. It takes no pairs.

    Args:
        kl_weight: The weight of KL beside the reconstruction.
    """

    kl_weight: float = IDEC_KL_WEIGHT
    optimiser: Literal["sgd", "adam"] = "adam"
    learning_rate: float = 1e-3

    _TRAINS_DECODER = True

    def _plan(self) -> ClusteringPlan:
        return replace(super()._plan(), kl_weight=checks.number(self.kl_weight, "kl_weight", 0))


@explained_by(GLOSSARY)
@dataclass(kw_only=True, repr=False, eq=False)
class SDEC(SelfTrainedClustering):
    """Semi-supervised DEC (Ren et al. 2019), from `must_link` and `cannot_link`.

    Args:
        pair_weight: Lambda, as a number, or "auto" to set it from the data. `pair_weight_` is the
            value used.
        margin: A cannot-link stops pushing at this many times the usual distance between rows. None
            is the paper's printed form, which can diverge.
        centres: The pairs stretch the embedding, so "kmeans" places the centres in it anew at each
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


@explained_by(GLOSSARY)
@dataclass(kw_only=True, repr=False, eq=False)
class SCDEC(SelfTrainedClustering):
    """Soft constrained DEC (AlZuhair, Ben Ismail and Bchir 2023), from `should_link`.

    Beyond the paper, it takes `should_not_link` and `min_membership`.

    Args:
        pair_weight: Gamma, which rewards a link when positive, or "auto" to set it from the data.
            `pair_weight_` is the value used.
        fuzzifier: The exponent m of the memberships.
        min_membership: A pair counts only while both rows have a membership this high.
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
