"""What either kind of method trains on, and what comes of that."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from ..grouping.descriptions import Descriptions
from ..records import Arrays, Floats, Ints, Progress, Settings
from .networks import ClusterNetwork
from .sample_grouping import SampleGrouping


@dataclass(frozen=True)
class TrainingSetup:
    x: Tensor  # of all rows
    described: Descriptions  # likewise
    grouping: SampleGrouping
    pretrained: Arrays
    resumed: Arrays  # the network to go on from: the last version's, or the pretrained one
    embedding: Floats | None  # of all rows by that network, if the last version has it
    answers_learned: int  # by that network, under the same settings
    settings: Settings
    rng: np.random.Generator
    progress: Progress


@dataclass(frozen=True)
class Trained:
    network: ClusterNetwork
    x: Tensor  # its inputs, of all rows
    ids: Ints  # of its centres. The labels may have gained or lost a cluster since.
    further: Arrays  # what else the next refinement needs, such as IDEC's decoder
    is_leading: bool  # the network's verdict became the labels, wherever they could change
