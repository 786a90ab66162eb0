"""The slow part of a method, done once for a project's features.

It depends on neither the answers nor the number of clusters.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ..grouping.regions import Regions
from ..records import Arrays, Floats, Method, Progress, Settings, prefixed, section
from .devices import run_on
from .inputs import apply_inputs, fit_plain_inputs
from .losses import neighbour_loss
from .neighbours import edge_sampler
from .networks import Perceptron, resident, to_tensor
from .optimiser import Descent
from .published.autoencoder import EMBEDDING_STAGE, Pretraining, PretrainingPlan
from .row_graph import REGIONS, RowGraph, regions_needed
from .training import BATCH_ROWS, Training

MOST_STEPS = 2000
RATE = 1e-2
_NEIGHBOUR_WIDTHS = (192, 128, 64, 16)
_LEAST_FURTHER_STEPS = 60
_PROBED_EDGES = 2048


@dataclass(frozen=True)
class PretrainedModel:
    """The papers' methods share one, with an autoencoder. `guided` has its own."""

    graph: RowGraph
    inputs: Arrays  # the encoder's, which are the graph's under `guided` alone
    encoder: Arrays
    decoder: Arrays  # empty for `guided`
    regions: Regions

    @classmethod
    def learn(
        cls,
        features: Floats,
        graph: RowGraph,
        earlier: Arrays | None,
        method: Method,
        device: torch.device,
        rng: np.random.Generator,
        progress: Progress,
    ) -> Self:
        """`earlier` is the model from before an append, which `guided` can go on from."""
        if method == "guided":
            inputs, x = graph.inputs, resident(graph.reduced, device)
            encoder, decoder = _pretrain_on_neighbours(x, graph, earlier, rng, progress), None
        else:
            inputs = fit_plain_inputs(features, rng)
            x = apply_inputs(inputs, features, device)
            encoder, decoder = _pretrain_autoencoder(x, rng, progress)
        progress("Cutting regions", 0)
        regions = graph.regions(encoder.embed(x), rng)
        if method != "guided":  # the papers' methods read every pair as the papers do
            regions = replace(regions, is_blurred=np.zeros(1, bool))
        weights = encoder.arrays(), decoder.arrays() if decoder else {}
        return cls(graph, inputs, *weights, regions)

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        inputs, encoder, decoder, regions = (
            section(arrays, part) for part in ("inputs", "encoder", "decoder", "regions")
        )
        return cls(RowGraph.load(arrays), inputs, encoder, decoder, Regions.load(regions))

    def arrays(self) -> Arrays:
        return {
            **replace(self.graph, inputs=self.inputs, to_earlier=None).arrays(),
            **prefixed("encoder", self.encoder),
            **prefixed("decoder", self.decoder),
            **prefixed("regions", self.regions.arrays()),
        }

    def regions_for(
        self, clusters: int | None, x: Tensor, seed: int, last: Arrays | None
    ) -> Regions:
        """Its own regions, or finer ones where so many clusters need them.

        The `last` version's, if that had the same settings, save cutting those again.
        """
        if (needed := regions_needed(clusters)) <= max(REGIONS, len(self.regions)):
            return self.regions
        if last is not None and len(last["share"]) > 0.8 * needed:
            return replace(Regions.load(last), share=np.bincount(last["of_row"]) / len(x))
        z = Perceptron.load(self.encoder, x.device).embed(x)
        finer = self.graph.cut(z, needed, np.random.default_rng(seed))
        return replace(finer, is_blurred=self.regions.is_blurred)


def build_graph(
    features: Floats, settings: Settings, progress: Progress, earlier: Arrays | None = None
) -> Arrays:
    """A `RowGraph` as arrays. `earlier` is the pretrained model from before an append."""
    before = RowGraph.load(earlier) if earlier else None

    def build(device: torch.device) -> RowGraph:
        rng = np.random.default_rng(settings.seed)
        return RowGraph.build(features, before, device, rng, progress)

    return run_on(settings.device, build)[0].arrays()


def pretrain(
    features: Floats,
    settings: Settings,
    progress: Progress,
    graph: Arrays | None = None,
    earlier: Arrays | None = None,
) -> Arrays:
    """A `PretrainedModel` as arrays, to store. They can also be loaded as its `RowGraph`."""
    built = RowGraph.load(graph or build_graph(features, settings, progress))

    def learn(device: torch.device) -> PretrainedModel:
        how = settings.method, device, np.random.default_rng([settings.seed, 1]), progress
        return PretrainedModel.learn(features, built, earlier, *how)

    return run_on(settings.device, learn)[0].arrays()


def _steps(rows: int, epochs: int, least: int, most: int) -> int:
    return int(np.clip(epochs * rows // BATCH_ROWS, least, most))


def _pretrain_on_neighbours(
    x: Tensor, graph: RowGraph, earlier: Arrays | None, rng: np.random.Generator, progress: Progress
) -> Perceptron:
    """A small encoder that keeps each row near its neighbours."""
    sample, device = graph.sample, x.device
    x = x if sample.is_whole else x[to_tensor(sample.rows, device)]
    edges = edge_sampler(sample.neighbours(graph.neighbours))
    steps, first_new = _steps(len(x), epochs=150, least=300, most=MOST_STEPS), 0
    if earlier is None or graph.to_earlier is None:
        encoder = Perceptron.fresh([x.shape[1], *_NEIGHBOUR_WIDTHS], rng, device)
    else:
        encoder = Perceptron.load(_preceded(section(earlier, "encoder"), graph.to_earlier), device)
        first_new = min(int(np.searchsorted(sample.rows, len(earlier["reduced"]))), len(x) - 1)
        steps = max(steps * (len(x) - first_new) // first_new, _LEAST_FURTHER_STEPS)

    def batches() -> Iterator[Tensor]:
        while True:
            yield from to_tensor(edges.draw(100, BATCH_ROWS, rng, first_new), device)

    def loss_of(ends: Tensor) -> Tensor:
        return neighbour_loss(*encoder.of_rows(x, ends, may_be_rough=True).chunk(2))

    probe = partial(loss_of, to_tensor(edges.draw(1, _PROBED_EDGES, rng, first_new)[0], device))
    training = Training(encoder.parameters(), Descent("adam", RATE, anneal=True), [rng])
    training.run_on_batches(loss_of, batches(), steps, EMBEDDING_STAGE, progress, probe)
    return encoder


def _preceded(encoder: Arrays, linear: Floats) -> Arrays:
    """With a linear map, whose last row is its offsets, folded into the first layer."""
    folded = encoder["weights.0"] @ linear.T
    first = {"weights.0": folded[:, :-1], "biases.0": encoder["biases.0"] + folded[:, -1]}
    return {**encoder, **{name: np.ascontiguousarray(each) for name, each in first.items()}}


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
