"""What either kind of method trains on, and what comes of that."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from torch import Tensor

from ..evidence.fixes import Fixes
from ..grouping.pinning import Pins, pin
from ..grouping.posterior import Posterior
from ..grouping.regions import Regions
from ..records import Answers, Arrays, Floats, Ints, Progress, Settings
from .networks import to_tensor
from .sample import TrainingSample


@dataclass(frozen=True)
class TrainingSetup:
    x: Tensor
    neighbours: Ints
    resumed: Arrays  # the network to go on from: the last version's, or the pretrained one
    regions: Regions
    posterior: Posterior
    answers: Answers
    fixes: Fixes
    settings: Settings
    rng: np.random.Generator
    progress: Progress

    def within(self, sample: TrainingSample) -> Self:
        if sample.is_whole:
            return self
        return replace(
            self,
            x=self.x[to_tensor(sample.rows, self.x.device)],
            neighbours=sample.neighbours(self.neighbours),
            regions=sample.regions(self.regions),
            answers=sample.answers(self.answers),
            fixes=Fixes([*map(sample.fix, self.fixes.standing)], len(sample.rows)),
        )

    def pinned(self, membership: Floats) -> tuple[Floats, Pins]:
        last_answer = int(self.answers.ids.max(initial=0))
        return pin(membership, self.fixes, self.regions, last_answer, self.settings.clusters)


@dataclass(frozen=True)
class TrainingResult:
    network: Arrays
    embedding: Floats
    clusters: Ints  # the network's centres, or `ASIDE`
    confidence: Floats

    @classmethod
    def of(cls, network: Arrays, embedding: Floats, clusters: Ints, q: Floats) -> Self:
        return cls(network, embedding, clusters, q[np.arange(len(q)), clusters])
