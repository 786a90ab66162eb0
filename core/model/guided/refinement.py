"""A refinement by the default method: the rows are grouped first, and the network learns that."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from ...grouping.members import means_of, member_matrix
from ...grouping.regrouping import Regrouping
from ...grouping.revision import Proposal
from ...records import ASIDE, Arrays, Floats, Ints, prefixed
from ..hints import Hints, encoder_for
from ..networks import ClusterNetwork, Perceptron, to_array, to_tensor
from ..training_setup import Trained, TrainingSetup
from .training import MOST_OF_A_BATCH, train_guided

_MOST_ROUNDS_FOR_FIXES = 3
TARGET_POWER = 2.0
_DIVERGED = 300.0  # as a distance from the origin. Hundreds of clusters lie within a tenth of it.


def refine_guided(setup: TrainingSetup, on_regrouped: Callable[[], None]) -> Trained:
    regrouping, belief = setup.grouping.regrouping, setup.grouping.posterior.belief
    answers = regrouping.outset.answers
    unbound = setup.grouping.regroup()
    on_regrouped()

    described, sample = setup.described, setup.grouping.sample
    hints = Hints.of(regrouping.chances, described)
    every, known = setup.x, None if hints or Hints.load(setup.resumed) else setup.embedding
    if hints and described.words:
        further = hints.inputs(described.features, described.words)
        every = torch.cat([every, to_tensor(further, every.device)], 1)
    x = every if sample.is_whole else every[to_tensor(sample.rows, every.device)]
    target, ids, width = _target(setup, unbound), regrouping.ids, setup.x.shape[1]
    listed = np.array(regrouping.outset.groups.listed_ids)
    z = None if known is None else to_tensor(known[sample.rows], x.device)
    network = _trained(setup, encoder_for(hints, setup.resumed, width, listed), x, z, target)
    if _has_diverged(network, x):
        network = _trained(
            setup, encoder_for(hints, setup.pretrained, width, listed), x, None, target
        )
    if is_leading := _leaves_all_to_the_network(regrouping):
        regrouping.follow(learned := Proposal(network.assign(x)[1]))
        regrouping.settle(lambda: learned, answers, belief)
    return Trained(network, every, ids, prefixed("hints", vars(hints) if hints else {}), is_leading)


def _trained(
    setup: TrainingSetup, start: Arrays, x: Tensor, z: Tensor | None, target: Floats
) -> ClusterNetwork:
    """From the encoder `start`, whose embedding `z` of the sample's rows may be known."""
    grouping, encoder = setup.grouping, Perceptron.load(start, x.device)
    outset, aside = grouping.regrouping.outset, grouping.regrouping.labels == ASIDE
    neighbours, belief = grouping.neighbours, grouping.posterior.belief
    how = setup.settings.overrides, setup.rng, setup.progress, aside, setup.answers_learned
    z = encoder.embed(x) if z is None else z
    # A fix can cut through a dense group, which takes longer to learn.
    for _ in range(_MOST_ROUNDS_FOR_FIXES):
        network = train_guided(encoder, x, z, neighbours, target, outset.answers, belief, *how)
        if not outset.new.fixes:
            break
        z = encoder.embed(x)
        if _is_learned(target[~aside], to_array(network.log_q(z))[~aside]):
            break
    return network


def _has_diverged(network: ClusterNetwork, x: Tensor) -> bool:
    """A few wild rows may lie anywhere."""
    norms = network.encoder.embed(x[:: len(x) // 2048 + 1]).norm(dim=1)
    return bool((norms > _DIVERGED).float().mean() > MOST_OF_A_BATCH)


def _leaves_all_to_the_network(regrouping: Regrouping) -> bool:
    """It knows the borders a little better, but would shift them a little at every refinement."""
    return regrouping.outset.is_redraw and regrouping.chances is None


def _target(setup: TrainingSetup, unbound: Ints) -> Floats:
    """Sharpened as DEC's is, and certain for the rows that are pinned or that firm answers bind."""
    regrouping, answers = setup.grouping.regrouping, setup.grouping.regrouping.outset.answers
    labels, ids = regrouping.labels.copy(), regrouping.ids
    firm = answers.hard & answers.hold_in(labels)
    if np.sum(doubted := firm & (setup.grouping.posterior.belief < 0.5)) > 1 / MOST_OF_A_BATCH:
        rows = np.r_[answers.a[doubted], answers.b[doubted]]  # they would fill the batches
        labels[rows], firm = unbound[rows], firm & ~doubted
    target = regrouping.membership(lambda: setup.grouping.proposal, labels) ** TARGET_POWER
    is_certain = regrouping.outset.placements.is_pinned
    is_certain[answers.a[firm]] = is_certain[answers.b[firm]] = True
    is_certain &= np.isin(labels, ids)
    target[is_certain] = labels[is_certain, None] == ids
    # No network can part copies, so they share one target.
    sets, of_row = np.unique(setup.grouping.space.originals, return_inverse=True)
    target /= target.sum(1, keepdims=True)
    return means_of(member_matrix(of_row, np.arange(len(sets))), target)[of_row]


def _is_learned(target: Floats, log_q: Floats) -> bool:
    """Whether each cluster has most of the rows that are clearly meant for it."""
    sure = target.max(1) >= 0.6
    meant, got = target[sure].argmax(1), log_q[sure].argmax(1)
    return bool(np.all(np.bincount(meant, meant != got) <= 0.15 * np.bincount(meant) + 3))
