"""The default method's training: the papers' step, aimed at a target that the answers correct."""

from collections.abc import Iterator, Mapping

import numpy as np
import torch
from torch import Tensor

from ...records import Answers, Bools, Floats, Ints, Progress
from ..devices import product
from ..losses import distance_term, kl_divergence, membership_term, neighbour_loss
from ..neighbours import edge_sampler
from ..networks import ClusterNetwork, Perceptron, to_tensor
from ..optimiser import Descent
from ..pairs import BATCH_PAIRS, PairBatch, centre_spacing
from ..training import Training

DEFAULTS: Mapping[str, float] = {"lambda": 1.0, "gamma": 1.0, "fuzzifier": 1.5}
# With the papers' sharpness of 1, q gets near 1 only once a cluster has shrunk to a dot.
SHARPNESS = 3.0
NEIGHBOUR_WEIGHT = 0.5
RATE = 6e-3
WEIGHT_DECAY = 0.1  # each refinement goes on from the last, so the weights would only ever grow
PAIR_WEIGHT = 0.005
# The steps grow with how far the rows are from their targets, as a mean total variation.
_GAPS, _STEPS_AT_GAPS = (0.02, 0.05, 0.3, 0.45), (60, 150, 150, 400)
# Thousands of new pairs say more than the regions can, and take longer to learn.
_MOST_STEPS, _ANSWERS_A_STEP = 2000, 5
_ROWS = 192
_EDGES = 64
_LEAST_PAIRS = 48
_REFRESH_EVERY = 50
_WATCHED_ROWS = 8192
# For one row. A wrongly bound row that fills the batches takes its neighbours with it.
MOST_OF_A_BATCH = 0.01


def train_guided(
    encoder: Perceptron,
    x: Tensor,
    z: Tensor,
    neighbours: Ints,
    target: Floats,
    answers: Answers,
    belief: Floats,
    overrides: Mapping[str, float],
    rng: np.random.Generator,
    progress: Progress,
    aside: Bools,
    answers_learned: int,
) -> ClusterNetwork:
    """Train `encoder` in place, towards each row's `target` and the believable answers.

    `z` is its embedding so far. Batches go to the device fifty steps at a time.
    """
    device = x.device
    p, live = to_tensor(target, device), to_tensor(~aside, device)
    sure = p.pow(4) * live[:, None] + 1e-12
    network = ClusterNetwork(encoder, product((sure / sure.sum(0)).T, z), SHARPNESS)
    margin, sampler = centre_spacing(network.centres), _RowSampler(network, x, z, p, live)
    for_pairs = min((len(answers) - answers_learned) // _ANSWERS_A_STEP, _MOST_STEPS)
    steps = max(np.interp(sampler.mean_gap, _GAPS, _STEPS_AT_GAPS), for_pairs)
    chosen = {"steps": float(steps), **DEFAULTS, **overrides}
    pair_count = min(len(answers), int(np.clip(len(answers) // 8, _LEAST_PAIRS, BATCH_PAIRS)))
    weights = belief * min(PAIR_WEIGHT * len(answers), 1) / max(pair_count, 1)
    pairs, graph = PairBatch.of(answers, weights, device), edge_sampler(neighbours)
    ends = pairs.ends.view(2, len(answers))

    def batches() -> Iterator[Tensor]:
        while True:
            in_turn = np.resize(rng.permutation(len(answers)), (_REFRESH_EVERY, pair_count))
            picks = to_tensor(in_turn, device)
            edges = to_tensor(graph.draw(_REFRESH_EVERY, _EDGES, rng), device)
            yield from torch.cat([sampler.draw(rng), edges, *ends[:, picks], picks], 1)
            sampler.refresh()

    def loss_of(batch: Tensor) -> Tensor:
        rows, picked = batch.split_with_sizes([len(batch) - pair_count, pair_count])
        z, z_row, z_neighbour, z_pairs = torch.split(
            encoder.of_rows(x, rows), [_ROWS, _EDGES, _EDGES, 2 * pair_count]
        )
        loss = kl_divergence(p[rows[:_ROWS]], network.log_q(z))
        loss = loss + NEIGHBOUR_WEIGHT * neighbour_loss(z_row, z_neighbour)
        if not pair_count:
            return loss
        together = pairs.together[picked]
        z_a, z_b = z_pairs.chunk(2)
        terms = chosen["lambda"] * distance_term(z_a, z_b, together, margin)
        if has_soft:
            log_q_a, log_q_b = network.log_q(z_pairs).chunk(2)
            soft = membership_term(log_q_a, log_q_b, together, chosen["fuzzifier"])
            terms = torch.where(pairs.hard[picked], terms, chosen["gamma"] * soft)
        return loss + pairs.weight[picked] @ terms

    has_soft = not answers.hard.all()
    descent = Descent("adam", RATE, anneal=True, weight_decay=WEIGHT_DECAY)
    training = Training(network.parameters(), descent, [rng])
    training.run_on_batches(loss_of, batches(), int(chosen["steps"]), "Training", progress)
    return network


class _RowSampler:
    """Up to half of each batch goes to the rows that are furthest from their target."""

    def __init__(
        self, network: ClusterNetwork, x: Tensor, z: Tensor, p: Tensor, live: Tensor
    ) -> None:
        self._network, self._x, self._p, self._live = network, x, p, live
        self._gap = self._gaps(z, slice(None))
        self.mean_gap = self._gap.mean().item()
        self._watched = self._gap.topk(min(len(x), _WATCHED_ROWS)).indices

    def refresh(self) -> None:
        z = self._network.encoder.embed(self._x[self._watched])
        self._gap[self._watched] = self._gaps(z, self._watched)

    def draw(self, rng: np.random.Generator) -> Tensor:
        need = self._gap.square() + 1e-10
        odds = (need / need.sum()).clamp(max=MOST_OF_A_BATCH) + self._live / len(need)
        cumulative = odds.cumsum(0)
        spots = to_tensor(rng.random((_REFRESH_EVERY, _ROWS)), odds.device) * cumulative[-1]
        return torch.searchsorted(cumulative, spots).clamp(max=len(odds) - 1)

    @torch.no_grad()
    def _gaps(self, z: Tensor, rows: Tensor | slice) -> Tensor:
        return (self._network.log_q(z).exp() - self._p[rows]).abs().sum(1) / 2 * self._live[rows]
