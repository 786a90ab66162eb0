"""A refinement by the default method: from the regions' groups to every row's cluster."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch

from ...grouping.keeping import keep_clusters
from ...grouping.pinning import Pins
from ...grouping.spreading import propagate_labels, row_membership
from ...records import ASIDE, Answers, Clustering, FixesToLearn, Floats, Ints, section
from ..networks import ClusterNetwork, Perceptron, chunks, to_array
from ..sample import TrainingSample
from ..training_setup import TrainingResult, TrainingSetup
from .training import train_guided

_MOST_ROUNDS_FOR_FIXES = 3


def refine_guided(
    whole: TrainingSetup, previous: Clustering | None, to_learn: FixesToLearn
) -> TrainingResult:
    sample = TrainingSample.on(whole.neighbours, whole.regions, whole.answers, whole.fixes)
    keep = None
    if previous and to_learn.are_all_news:
        new_fixes = [*map(sample.fix, to_learn.new)]
        keep = partial(keep_clusters, last=sample.clustering(previous), new_fixes=new_fixes)
    result, pins = _train(whole.within(sample), keep, to_learn.answers_learned)
    return result if sample.is_whole else _extended(result, whole, sample, pins)


def _train(
    setup: TrainingSetup, keep: Callable[[Floats], Floats] | None, answers_learned: int
) -> tuple[TrainingResult, Pins]:
    regions, answers, belief = setup.regions, setup.answers, setup.posterior.belief
    x, neighbours = setup.x, setup.neighbours
    membership = row_membership(regions, setup.posterior.consensus, neighbours)
    membership = propagate_labels(membership, regions, neighbours, answers, belief)
    membership, pins = setup.pinned(keep(membership) if keep else membership)
    encoder = Perceptron.load(section(setup.resumed, "encoder"), x.device)
    how = setup.settings.overrides, setup.rng, setup.progress, pins.aside, answers_learned
    # A fix can cut through a dense group. Half learned, that would drag the rest of it along.
    for _ in range(_MOST_ROUNDS_FOR_FIXES):
        network = train_guided(encoder, x, neighbours, membership, answers, belief, *how)
        embedding, q = network.assign(x)
        if not setup.fixes.placing or _is_learned(membership[~pins.aside], q[~pins.aside]):
            break
    clusters = _fill_empty(pins.decide(q, answers, belief), q, answers, pins)
    return TrainingResult.of(network.arrays(), embedding, clusters, q), pins


@torch.no_grad()
def _extended(
    result: TrainingResult, whole: TrainingSetup, sample: TrainingSample, pins: Pins
) -> TrainingResult:
    """The rows outside the sample go by the network alone, but stay out of locked clusters."""
    network, done, parts = ClusterNetwork.load(result.network, whole.x.device), 0, []
    true_size = {sample.fix(lock).size: lock.size for lock in whole.fixes.locks}
    closed = {cluster: true_size[size] for cluster, size in pins.locked.items()}
    for chunk in chunks(whole.x):
        whole.progress("Placing every row", done / sample.total)
        log_q = network.log_q(z := network.encoder(chunk))
        for cluster, newer in closed.items():
            log_q[: max(newer - done, 0), cluster] = -torch.inf
        parts.append((z, *log_q.max(1)))
        done += len(chunk)
    embedding, log_confidence, clusters = (to_array(torch.cat(p)) for p in zip(*parts, strict=True))
    confidence = np.exp(log_confidence)
    clusters[sample.rows], confidence[sample.rows] = result.clusters, result.confidence
    return TrainingResult(result.network, embedding, clusters, confidence)


def _is_learned(membership: Floats, q: Floats) -> bool:
    """Whether each cluster has most of the rows that are clearly meant for it."""
    sure = membership.max(1) >= 0.6
    meant, got = membership[sure].argmax(1), q[sure].argmax(1)
    return bool(np.all(np.bincount(meant, meant != got) <= 0.15 * np.bincount(meant) + 3))


def _fill_empty(clusters: Ints, q: Floats, answers: Answers, pins: Pins) -> Ints:
    """Give each empty cluster its likeliest row that nothing binds and no cluster needs."""
    while len(empty := np.setdiff1d(np.arange(q.shape[1]), clusters)):
        free = (np.bincount(clusters - ASIDE)[clusters - ASIDE] > 1) & ~pins.held
        must = answers[answers.kinds == "must"]
        free[must.a] = free[must.b] = False
        if not free.any():
            break
        clusters[np.where(free, q[:, empty[0]], -1).argmax()] = empty[0]
    return clusters
