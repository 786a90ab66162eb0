"""A project's refinement by one of the papers' methods, on a schedule short enough to wait for."""

import numpy as np
from torch import Tensor

from ...evidence.fixes import Fixes
from ...records import ASIDE, METHODS_WITHOUT_ANSWERS, Answers, Floats, Ints, prefixed, section
from ..networks import ClusterNetwork, Perceptron, to_tensor
from ..training import Descent
from ..training_setup import TrainingResult, TrainingSetup
from .pair_terms import few_answer_loss
from .self_training import (
    IDEC_KL_WEIGHT,
    SETTLED_SHARE,
    ClusteringPlan,
    Refresh,
    SelfTraining,
    start_centres,
)

_STEPS = 256
_REFRESH_EVERY = 128
_PAIRS_A_RELATION = 16


def refine_published(setup: TrainingSetup, before: Ints | None) -> TrainingResult:
    x, resumed, settings, rng = setup.x, setup.resumed, setup.settings, setup.rng
    encoder = Perceptron.load(section(resumed, "encoder"), x.device)
    count = setup.posterior.consensus.membership.shape[1]
    if setup.fixes.standing and before is not None and _count(before) in (settings.clusters, count):
        network = ClusterNetwork(encoder, _means(encoder.embed(x), before), 1.0)
    elif len(resumed.get("centres", ())) == count:
        network = ClusterNetwork.load(resumed, x.device)
    else:
        network = start_centres(encoder, x, count, int(rng.integers(2**31)))
    decoder = None
    if settings.method == "idec":
        decoder = Perceptron.load(section(resumed, "decoder"), x.device)
    pairs = _with_fix_pairs(setup.answers, setup.fixes, rng)
    _train(network, decoder, pairs, setup)
    embedding, q = network.assign(x)
    membership, pins = setup.pinned(q)
    clusters = pins.decide(membership, pairs[:0], np.empty(0))
    if pins.held.any():  # the fixes may have added or removed clusters
        used, clusters = np.unique(clusters, return_inverse=True)
        clusters -= used[0] == ASIDE
        network = ClusterNetwork(encoder, _means(encoder.embed(x), clusters), 1.0)
        q = network.assign(x)[1]
    kept = {} if decoder is None else prefixed("decoder", decoder.arrays())
    return TrainingResult.of({**kept, **network.arrays()}, embedding, clusters, q)


def _train(
    network: ClusterNetwork, decoder: Perceptron | None, answers: Answers, setup: TrainingSetup
) -> None:
    """In place. Only IDEC has a `decoder`."""
    method, overrides = setup.settings.method, setup.settings.overrides
    answers = answers[answers.decided & (method not in METHODS_WITHOUT_ANSWERS)]

    def is_done(refresh: Refresh, embedding: Floats) -> bool:
        return refresh.changed < SETTLED_SHARE and bool(answers.hold_in(refresh.labels).all())

    plan = ClusteringPlan(
        int(overrides.get("steps", _STEPS)),
        Descent("sgd", 0.01) if method in ("dec", "sdec") else Descent("adam", 1e-3),
        _REFRESH_EVERY,
        kl_weight=1.0 if decoder is None else IDEC_KL_WEIGHT,
    )
    pairs = few_answer_loss(setup.settings, answers, network, setup.rng) if len(answers) else None
    SelfTraining(network, decoder, pairs, setup.x, plan, is_done, setup.rng).run(setup.progress)


def _count(labels: Ints) -> int:
    return len(np.unique(labels[labels != ASIDE]))


def _means(z: Tensor, labels: Ints) -> Tensor:
    members = to_tensor(np.unique(labels[labels != ASIDE])[:, None] == labels, z.device).float()
    return members @ z / members.sum(1, keepdim=True)


def _with_fix_pairs(answers: Answers, fixes: Fixes, rng: np.random.Generator) -> Answers:
    """Each fix as a few pairs, which is all that the papers' terms can take."""
    drawn = []
    for fix in fixes.placing:
        like, unlike = (fix.rows, fix.peers) if fix.kind == "split" else (fix.peers, fix.rivals)
        for others, kind in ((like if len(like) else fix.rows, "must"), (unlike, "cannot")):
            count = min(len(fix.rows) * len(others), _PAIRS_A_RELATION)
            ends = zip(rng.choice(fix.rows, count), rng.choice(others, count), strict=True)
            drawn += [(fix.id, a, b, kind) for a, b in ends if a != b]
    return answers + Answers.of(drawn)
