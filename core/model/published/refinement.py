"""A project's refinement by one of the papers' methods, on a schedule short enough to wait for."""

from operator import itemgetter

import numpy as np

from ...grouping.cluster_ids import matching_ids
from ...grouping.outset import Outset
from ...grouping.revision import Proposal
from ...records import ASIDE, METHODS_WITHOUT_ANSWERS, Answers, Floats, prefixed, section
from ..networks import ClusterNetwork, Perceptron, group_means, to_tensor
from ..optimiser import Descent
from ..training_setup import Trained, TrainingSetup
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
_PAIRS_A_ROW, _MOST_PAIRS_AN_ACTION = 2, 32


def refine_published(setup: TrainingSetup) -> Trained:
    """The network's clusters become the labels, as far as the user's own groups allow."""
    x, resumed, regrouping, rng = setup.x, setup.resumed, setup.grouping.regrouping, setup.rng
    outset, rows = regrouping.outset, to_tensor(setup.grouping.sample.rows, setup.x.device)
    encoder = Perceptron.load(section(resumed, "encoder"), x.device)
    count, ids = setup.grouping.posterior.consensus.membership.shape[1], regrouping.ids
    may_recount = outset.is_redraw or (outset.has_news_of_pairs and not outset.held)
    if may_recount and len(resumed.get("centres", ())) != count:
        network = start_centres(encoder, x, count, int(rng.integers(2**31)))
    elif may_recount or (np.array_equal(resumed.get("ids", ()), ids) and not len(outset.new.ids)):
        network = ClusterNetwork.load(resumed, x.device)
    else:
        means = group_means(encoder.embed(x[rows]), regrouping.labels, ids)
        network = ClusterNetwork(encoder, means, 1.0)
    decoder = None
    if setup.settings.method == "idec":
        decoder = Perceptron.load(section(resumed, "decoder"), x.device)
    _train(
        network,
        decoder,
        setup.grouping.whole.answers + _pairs_of_actions(setup.grouping.whole, rng),
        setup,
    )

    learned = Proposal(network.assign(x[rows])[1])
    if is_leading := outset.is_redraw or outset.has_news_of_pairs or not outset.appended.any():
        regrouping.follow(learned)
    regrouping.learn(setup.grouping.described)
    regrouping.settle(lambda: learned, outset.answers[:0], np.empty(0))
    is_live = regrouping.labels != ASIDE
    verdicts = learned.membership.argmax(1)[is_live]
    ids = matching_ids(verdicts, len(network.centres), regrouping.labels[is_live])
    kept = {} if decoder is None else prefixed("decoder", decoder.arrays())
    return Trained(network, x, ids, kept, is_leading)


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


def _pairs_of_actions(outset: Outset, rng: np.random.Generator) -> Answers:
    """Each fix and assignment as a few pairs, which is all that the papers' terms can take.

    Its rows are must-linked to their group, and cannot-linked to the rest of the user's groups.
    """
    labels, drawn = outset.labels, []
    held = np.flatnonzero(np.isin(labels, [*outset.held]))
    work = outset.placements.work
    actions = [*work.assigned.each(), *((each.id, each.rows, each.cluster) for each in work.fixes)]
    for id, placed, group in sorted(actions, key=itemgetter(0)):
        cluster = outset.groups.heir(group)
        if cluster == ASIDE or not len(rows := placed[labels[placed] == cluster]):
            continue
        is_own = labels[held] == cluster
        for others, kind in ((held[is_own], "must"), (held[~is_own], "cannot")):
            count = min(_PAIRS_A_ROW * len(rows), _MOST_PAIRS_AN_ACTION) if len(others) else 0
            ends = zip(rng.choice(rows, count), rng.choice(others, count), strict=True)
            drawn += [(id, a, b, kind) for a, b in ends if a != b]
    return Answers.of(drawn)
