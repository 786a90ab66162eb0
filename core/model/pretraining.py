"""The two ways to start an encoder, before there are clusters or answers."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from ..records import Ints, Progress
from .losses import neighbour_loss
from .neighbours import EdgeSampler
from .networks import Perceptron, to_tensor
from .training import BATCH_ROWS, adam, train

REPULSION = 5.0
MOST_STEPS = 2000
RATE = 3e-3
_NEIGHBOUR_WIDTHS = (256, 256, 256, 16)
_AUTOENCODER_WIDTHS = (500, 500, 2000, 10)
_DROPPED_SHARE = 0.2
_STAGE = "Learning the embedding"


def _steps(rows: int, epochs: int, least: int, most: int) -> int:
    return int(np.clip(epochs * rows // BATCH_ROWS, least, most))


def pretrain_on_neighbours(
    x: Tensor, neighbours: Ints, rng: np.random.Generator, progress: Progress
) -> Perceptron:
    """A small encoder that keeps each row near its neighbours."""
    encoder = Perceptron.fresh([x.shape[1], *_NEIGHBOUR_WIDTHS], rng, x.device)
    edges = EdgeSampler(neighbours)

    def loss_at(step: int) -> Tensor:
        ends = to_tensor(edges.draw(BATCH_ROWS, rng), x.device)
        z, z_neighbour = encoder(x[ends]).chunk(2)
        return neighbour_loss(z, z_neighbour, REPULSION)

    steps = _steps(len(x), epochs=150, least=300, most=MOST_STEPS)
    train(loss_at, adam([*encoder.parameters()], RATE), steps, _STAGE, progress, anneal=True)
    return encoder


def pretrain_autoencoder(
    x: Tensor, rng: np.random.Generator, progress: Progress
) -> tuple[Perceptron, Perceptron]:
    """The papers' encoder and decoder: one denoising layer at a time, then end to end."""
    widths = [x.shape[1], *_AUTOENCODER_WIDTHS]
    encoder = Perceptron.fresh(widths, rng, x.device)
    decoder = Perceptron.fresh(widths[::-1], rng, x.device)
    parameters: list[Tensor] = [*encoder.parameters(), *decoder.parameters()]
    layers = len(_AUTOENCODER_WIDTHS)
    steps = _steps(len(x), epochs=50, least=200, most=1500)

    def batch() -> Tensor:
        return x[to_tensor(rng.integers(len(x), size=min(BATCH_ROWS, len(x))), x.device)]

    def corrupt(values: Tensor) -> Tensor:
        kept = rng.random(values.shape, np.float32) >= _DROPPED_SHARE
        return values * to_tensor(kept, x.device) / (1 - _DROPPED_SHARE)

    for depth in range(layers):

        def layer_loss(step: int, depth: int = depth) -> Tensor:
            with torch.no_grad():
                clean = batch()
                for below in range(depth):
                    clean = encoder.layer(below, clean)
            hidden = encoder.layer(depth, corrupt(clean))
            # Dropping parts of a ten-number code leaves too little to decode.
            noisy = corrupt(hidden) if depth < layers - 1 else hidden
            return mse_loss(decoder.layer(layers - 1 - depth, noisy), clean)

        stage = f"Pretraining layer {depth + 1} of {layers}"
        train(layer_loss, adam(parameters, 1e-3), steps // 6, stage, progress)

    def loss_at(step: int) -> Tensor:
        rows = batch()
        return mse_loss(decoder(encoder(rows)), rows)

    train(loss_at, adam(parameters, 1e-3), steps, _STAGE, progress, anneal=True)
    return encoder, decoder
