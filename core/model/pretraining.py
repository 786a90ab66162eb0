"""The slow part of a method, done once for a project's features.

It depends on neither the answers nor the number of clusters.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ..grouping.counting import needs_finer_regions
from ..grouping.regions import Regions, cut_regions
from ..records import Arrays, Floats, Ints, Method, Progress, Settings, prefixed, section
from .copies import Copies
from .devices import run_on
from .inputs import apply_inputs, are_hollow, fit_plain_inputs, fit_reduced_inputs, sample_rows
from .kmeans import repeatable_sums
from .losses import neighbour_loss, squared_distances
from .neighbours import edge_sampler, neighbour_lists
from .networks import Perceptron, chunks, resident, to_array, to_tensor
from .published.autoencoder import EMBEDDING_STAGE, Pretraining, PretrainingPlan
from .sample import SAMPLE_ROWS, TrainingSample
from .training import BATCH_ROWS, Descent, Training

COMPONENTS = 64
REGIONS = 320
_MOST_DOUBLINGS = 3
_LEAST_REGIONS_A_CLUSTER = 3
MOST_STEPS = 2000
RATE = 3e-3
_NEIGHBOUR_WIDTHS = (256, 256, 256, 16)


@dataclass(frozen=True)
class PretrainedModel:
    """The papers' methods share one, with an autoencoder. `guided` has its own."""

    inputs: Arrays
    reduced: Floats  # each row's inputs under `guided`: they are small, and slow to compute
    encoder: Arrays
    decoder: Arrays  # empty for `guided`
    neighbours: Ints
    regions: Regions

    @classmethod
    def learn(
        cls,
        features: Floats,
        method: Method,
        device: torch.device,
        rng: np.random.Generator,
        progress: Progress,
    ) -> Self:
        inputs = fit_reduced_inputs(features, COMPONENTS, device, rng)
        reduced = apply_inputs(inputs, features, device)
        sample = TrainingSample(sample_rows(features, SAMPLE_ROWS, rng), len(features))
        sampled = reduced[to_tensor(sample.rows, device)]
        neighbours = neighbour_lists(reduced, sample.rows, progress)
        # Rows without features lie amid all the groups, and would join them up.
        hollow = np.flatnonzero(are_hollow(features))
        neighbours[hollow] = np.roll(hollow, 1)[:, None]
        if method == "guided":
            encoder = _pretrain_on_neighbours(sampled, sample.neighbours(neighbours), rng, progress)
            decoder, z = None, encoder.embed(reduced)
        else:
            inputs = fit_plain_inputs(features, rng)
            x = apply_inputs(inputs, features, device)
            encoder, decoder = _pretrain_autoencoder(x, rng, progress)
            z = encoder.embed(x)
        progress("Cutting regions", 0)
        for count in REGIONS * 2 ** np.arange(_MOST_DOUBLINGS + 1):
            regions = _cut(reduced, z, neighbours, sample, int(count), rng)
            if len(regions) < 0.9 * count or not needs_finer_regions(regions):
                break
        weights = encoder.arrays(), decoder.arrays() if decoder else {}
        return cls(inputs, to_array(reduced), *weights, neighbours, regions)

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(
            section(arrays, "inputs"),
            arrays["reduced"],
            section(arrays, "encoder"),
            section(arrays, "decoder"),
            arrays["neighbours"],
            Regions.load(section(arrays, "regions")),
        )

    def arrays(self) -> Arrays:
        return {
            **prefixed("inputs", self.inputs),
            **prefixed("encoder", self.encoder),
            **prefixed("decoder", self.decoder),
            **prefixed("regions", self.regions.arrays()),
            "reduced": self.reduced,
            "neighbours": self.neighbours,
        }

    def regions_for(self, clusters: int | None, x: Tensor, seed: int) -> Regions:
        """Its own regions, or finer ones where so many clusters need them."""
        needed = _LEAST_REGIONS_A_CLUSTER * (clusters or 0)
        if needed <= max(REGIONS, len(self.regions)):
            return self.regions
        z = Perceptron.load(self.encoder, x.device).embed(x)
        reduced = resident(self.reduced, x.device)
        sample = TrainingSample.on(self.neighbours, self.regions)
        return _cut(reduced, z, self.neighbours, sample, needed, np.random.default_rng(seed))


def pretrain(features: Floats, settings: Settings, progress: Progress) -> Arrays:
    """A `PretrainedModel` as arrays, to store."""

    def learn(device: torch.device) -> PretrainedModel:
        rng = np.random.default_rng(settings.seed)
        return PretrainedModel.learn(features, settings.method, device, rng, progress)

    return run_on(settings.device, learn)[0].arrays()


def _cut(
    x: Tensor,
    z: Tensor,
    neighbours: Ints,
    sample: TrainingSample,
    count: int,
    rng: np.random.Generator,
) -> Regions:
    """Regions of the sample's rows. Every other row joins the nearest."""
    rows = to_tensor(sample.rows, x.device)
    sampled = to_array(x[rows]), to_array(z[rows]), sample.neighbours(neighbours)
    with repeatable_sums():
        regions = cut_regions(*sampled, Copies.among(x[rows]).originals, count, rng)
    if sample.is_whole:
        return regions
    centres = to_tensor(regions.centres, z.device)
    nearest = torch.cat([squared_distances(chunk, centres).argmin(1) for chunk in chunks(z)])
    of_row = to_array(nearest.int())
    of_row[sample.rows] = regions.of_row
    return replace(regions, of_row=of_row, typical=sample.rows[regions.typical])


def _steps(rows: int, epochs: int, least: int, most: int) -> int:
    return int(np.clip(epochs * rows // BATCH_ROWS, least, most))


def _pretrain_on_neighbours(
    x: Tensor, neighbours: Ints, rng: np.random.Generator, progress: Progress
) -> Perceptron:
    """A small encoder that keeps each row near its neighbours."""
    encoder = Perceptron.fresh([x.shape[1], *_NEIGHBOUR_WIDTHS], rng, x.device)
    steps = _steps(len(x), epochs=150, least=300, most=MOST_STEPS)
    ends = to_tensor(edge_sampler(neighbours).draw(steps, BATCH_ROWS, rng), x.device)

    def loss_at(step: int) -> Tensor:
        z, z_neighbour = encoder.of_rows(x, ends[step]).chunk(2)
        return neighbour_loss(z, z_neighbour)

    training = Training([*encoder.parameters()], Descent("adam", RATE, anneal=True), [rng])
    training.run(loss_at, steps, EMBEDDING_STAGE, progress)
    return encoder


def _pretrain_autoencoder(
    x: Tensor, rng: np.random.Generator, progress: Progress
) -> tuple[Perceptron, Perceptron]:
    """The papers' encoder and decoder, on a schedule short enough to wait for."""
    steps = _steps(len(x), epochs=50, least=200, most=1500)
    plan = PretrainingPlan(
        steps // 6, Descent("adam", 1e-3), steps, Descent("adam", 1e-3, anneal=True)
    )
    pretraining = Pretraining(x, plan, rng)
    pretraining.run(progress)
    return pretraining.encoder, pretraining.decoder
