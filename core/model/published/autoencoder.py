"""The papers' pretraining: one denoising layer at a time, then end to end."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from ...records import Arrays, Progress
from ..networks import Perceptron, to_tensor
from ..optimiser import Descent
from ..training import BATCH_ROWS, Training, draw_rows

WIDTHS = (500, 500, 2000, 10)
DROPPED_SHARE = 0.2
EMBEDDING_STAGE = "Learning the embedding"


@dataclass(frozen=True)
class PretrainingPlan:
    layer_steps: int  # for each layer
    layer_descent: Descent
    steps: int  # end to end
    descent: Descent
    widths: tuple[int, ...] = WIDTHS
    batch_rows: int = BATCH_ROWS
    dropped_share: float = DROPPED_SHARE
    weight_spread: float | None = None


class Pretraining:
    """Trains a fresh `encoder` and `decoder` on `x`. It can be saved whenever it reports."""

    def __init__(self, x: Tensor, plan: PretrainingPlan, rng: np.random.Generator) -> None:
        widths = [x.shape[1], *plan.widths]
        self.encoder = Perceptron.fresh(widths, rng, x.device, plan.weight_spread)
        self.decoder = Perceptron.fresh(widths[::-1], rng, x.device, plan.weight_spread)
        self._x, self._plan, self._rng = x, plan, rng
        self._layers = len(plan.widths)
        self._begin(0)

    def run(self, progress: Progress) -> None:
        for depth in range(self._depth, self._layers):
            stage = f"Pretraining layer {depth + 1} of {self._layers}"
            loss_at = partial(self._layer_loss, depth)
            self._training.run(loss_at, self._plan.layer_steps, stage, progress)
            self._begin(depth + 1)
        self._training.run(self._whole_loss, self._plan.steps, EMBEDDING_STAGE, progress)

    def arrays(self) -> Arrays:
        return {**self._training.arrays(), "depth": np.array([self._depth])}

    def restore(self, saved: Arrays) -> None:
        self._begin(saved["depth"].item())
        self._training.restore(saved)

    def _begin(self, depth: int) -> None:
        """Each layer, and then the whole, starts with a fresh optimiser."""
        descent = self._plan.layer_descent if depth < self._layers else self._plan.descent
        parameters: list[Tensor] = [*self.encoder.parameters(), *self.decoder.parameters()]
        self._depth, self._training = depth, Training(parameters, descent, [self._rng])

    def _layer_loss(self, depth: int, step: int) -> Tensor:
        with torch.no_grad():
            clean = self._batch()
            for below in range(depth):
                clean = self.encoder.layer(below, clean)
        hidden = self.encoder.layer(depth, self._corrupt(clean))
        # Dropping parts of a ten-number code leaves too little to decode.
        noisy = self._corrupt(hidden) if depth < self._layers - 1 else hidden
        return mse_loss(self.decoder.layer(self._layers - 1 - depth, noisy), clean)

    def _whole_loss(self, step: int) -> Tensor:
        rows = self._batch()
        return mse_loss(self.decoder(self.encoder(rows)), rows)

    def _batch(self) -> Tensor:
        return self._x[draw_rows(self._x, self._plan.batch_rows, self._rng)]

    def _corrupt(self, values: Tensor) -> Tensor:
        dropped = self._plan.dropped_share
        kept = self._rng.random(values.shape, np.float32) >= dropped
        return values * to_tensor(kept, values.device) / (1 - dropped)
