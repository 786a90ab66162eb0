"""DEC's clustering phase, which IDEC, SDEC and SC-DEC each extend by one term."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor
from torch.nn.functional import mse_loss

from ...records import Arrays, Floats, Ints, Progress
from ..kmeans import RESTARTS, fit_kmeans
from ..losses import kl_divergence, log_assignment, target_distribution
from ..networks import ClusterNetwork, Perceptron, chunks, to_array, to_tensor
from ..optimiser import Descent
from ..pairs import PairLoss
from ..training import BATCH_ROWS, Training, check_finite, draw_rows

SETTLED_SHARE = 0.001
IDEC_KL_WEIGHT = 0.1


@dataclass(frozen=True)
class ClusteringPlan:
    steps: int
    descent: Descent
    refresh_every: int
    batch_rows: int = BATCH_ROWS
    kl_weight: float = 1.0


@dataclass(frozen=True)
class Recentring:
    """Labels come from k-means on the embedding, since a pair term may leave the centres behind.

    The target still comes from the trained centres. Sharpening k-means' early clusters would set
    them before the pairs have done their work.
    """

    seed: int
    restarts: int

    def centres(self, z: Tensor, clusters: int, labels_before: Ints) -> Tensor:
        """In the order that keeps most rows in their cluster."""
        kmeans = fit_kmeans(to_array(z), clusters, self.seed, self.restarts)
        shared = np.zeros((clusters, clusters))
        np.add.at(shared, (labels_before, kmeans.labels_), 1)
        order = linear_sum_assignment(shared, maximize=True)[1]
        return to_tensor(kmeans.cluster_centers_[order], z.device)


@dataclass(frozen=True)
class Refresh:
    """The state after `step` steps. The losses are over all rows and pairs, with a fresh target."""

    step: int
    changed: float  # the share of labels that differ from the last refresh's
    loss: float  # the weighted sum of the three terms below
    kl: float
    pair_loss: float  # with its weight and sign
    reconstruction: float
    labels: Ints


def start_centres(
    encoder: Perceptron, x: Tensor, clusters: int, seed: int, restarts: int = RESTARTS
) -> ClusterNetwork:
    centres = fit_kmeans(to_array(encoder.embed(x)), clusters, seed, restarts).cluster_centers_
    return ClusterNetwork(encoder, to_tensor(centres, x.device), sharpness=1.0)


class SelfTraining:
    """Trains `network`, and any `decoder`, in place. It can be saved whenever it reports.

    `is_done` sees each refresh with its embedding, the last included.
    """

    def __init__(
        self,
        network: ClusterNetwork,
        decoder: Perceptron | None,
        pairs: PairLoss | None,
        x: Tensor,
        plan: ClusteringPlan,
        is_done: Callable[[Refresh, Floats], bool],
        rng: np.random.Generator,
        recentring: Recentring | None = None,
    ) -> None:
        self.history: list[Refresh] = []
        self.centres = network.centres  # those that gave the last refresh's labels
        self._recentring = recentring
        self._network, self._decoder, self._pairs = network, decoder, pairs
        self._x, self._plan, self._is_done, self._rng = x, plan, is_done, rng
        self._target = torch.empty(0)
        parameters = network.parameters() + ([] if decoder is None else [*decoder.parameters()])
        generators = [rng] if pairs is None else [rng, pairs.rng]
        self._training = Training(parameters, plan.descent, generators)

    def run(self, progress: Progress) -> None:
        self._training.run(self._loss_at, self._plan.steps, "Training", progress)
        if self._training.step == self._plan.steps:
            self._refresh()

    def arrays(self) -> Arrays:
        # A refresh at this very step is made again, so that `is_done` decides again.
        past = [seen for seen in self.history if seen.step < self._training.step]
        return {
            **self._training.arrays(),
            "target": to_array(self._target),
            "labels": np.array([seen.labels for seen in past], np.int32),
            "steps": np.array([seen.step for seen in past]),
            "figures": np.array(
                [(s.changed, s.loss, s.kl, s.pair_loss, s.reconstruction) for s in past]
            ),
        }

    def restore(self, saved: Arrays) -> None:
        self._training.restore(saved)
        self._target = to_tensor(saved["target"], self._x.device)
        refreshes = zip(
            saved["steps"].tolist(), saved["figures"].tolist(), saved["labels"], strict=True
        )
        self.history = [
            Refresh(step, changed, loss, kl, pair_loss, reconstruction, labels)
            for step, (changed, loss, kl, pair_loss, reconstruction), labels in refreshes
        ]

    def _loss_at(self, step: int) -> Tensor | None:
        if step % self._plan.refresh_every == 0 and self._refresh():
            return None
        rows = draw_rows(self._x, self._plan.batch_rows, self._rng)
        x = self._x[rows]
        z = self._network.encoder(x)
        loss = self._plan.kl_weight * kl_divergence(self._target[rows], self._network.log_q(z))
        if self._decoder is not None:
            loss = mse_loss(self._decoder(z), x) + loss
        if self._pairs is not None:
            loss = loss + self._pairs.of_batch(self._network.encoder, self._x)
        return loss

    @torch.no_grad()
    def _refresh(self) -> bool:
        """Recompute the target, record the state, and say whether to stop."""
        z = self._network.encoder.embed(self._x)
        log_q = self._network.log_q(z)
        check_finite(log_q)
        q = log_q.exp()
        self._target = target_distribution(q)
        labels = to_array(q).argmax(1).astype(np.int32)
        if self._recentring is not None and self.history:
            self.centres = self._recentring.centres(z, len(self.centres), self.history[-1].labels)
            labels = to_array(log_assignment(z, self.centres).exp()).argmax(1).astype(np.int32)
        changed = float(np.mean(labels != self.history[-1].labels)) if self.history else 1.0
        kl = kl_divergence(self._target, log_q).item()
        pair_loss = 0.0 if self._pairs is None else self._pairs.of_all(z).item()
        reconstruction = self._reconstruction_error(z)
        loss = self._plan.kl_weight * kl + pair_loss + reconstruction
        self.history.append(
            Refresh(self._training.step, changed, loss, kl, pair_loss, reconstruction, labels)
        )
        return self._is_done(self.history[-1], to_array(z))

    def _reconstruction_error(self, z: Tensor) -> float:
        if self._decoder is None:
            return 0.0
        parts = zip(chunks(z), chunks(self._x), strict=True)
        squares = sum(mse_loss(self._decoder(z), x, reduction="sum").item() for z, x in parts)
        return squares / self._x.numel()
