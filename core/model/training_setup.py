"""What either kind of method trains on, and what comes of that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from torch import Tensor

from ..grouping.outset import Outset
from ..grouping.posterior import Posterior
from ..grouping.regrouping import Regrouping
from ..grouping.revision import Proposal
from ..grouping.spreading import propagate_labels, row_membership
from ..records import Arrays, Ints, Progress, Settings
from .networks import ClusterNetwork
from .sample import TrainingSample


@dataclass(frozen=True)
class TrainingSetup:
    x: Tensor  # of all rows
    whole: Outset
    nearest: Ints  # each row's nearest neighbour, which is of the sample
    sample: TrainingSample
    # These three are of the sample's rows.
    neighbours: Ints
    posterior: Posterior
    regrouping: Regrouping
    resumed: Arrays  # the network to go on from: the last version's, or the pretrained one
    answers_learned: int  # by that network, under the same settings
    settings: Settings
    rng: np.random.Generator
    progress: Progress

    @cached_property
    def proposal(self) -> Proposal:
        """The sampler's grouping, row by row."""
        posterior, answers = self.posterior, self.regrouping.outset.answers
        regions, neighbours = posterior.chains.regions, self.neighbours
        membership = row_membership(regions, posterior.consensus, neighbours)
        membership = propagate_labels(membership, regions, neighbours, answers, posterior.belief)
        return Proposal(membership, regions.of_row, posterior.drawn)


@dataclass(frozen=True)
class Trained:
    network: ClusterNetwork
    ids: Ints  # of its centres. The labels may have gained or lost a cluster since.
    further: Arrays  # what else the next refinement needs, such as IDEC's decoder
    is_leading: bool  # the network's verdict became the labels, wherever they could change
