"""The estimators compute what the papers print, and their pairs do the work."""

import numpy as np
import pytest
import torch
from sklearn.datasets import load_digits

from linkwise import LinkwiseError
from linkwise.core.estimators import DEC, SCDEC, SDEC, Autoencoder, ConstrainedKMeans
from linkwise.core.experiments.simulation import SimulatedAnswerer
from linkwise.core.metrics import accuracy
from linkwise.core.model import losses
from linkwise.core.model.networks import ClusterNetwork, Perceptron
from linkwise.core.model.optimiser import Descent
from linkwise.core.model.published.autoencoder import Pretraining, PretrainingPlan
from linkwise.core.model.published.pair_terms import DistanceTerm
from linkwise.core.records import Answers

SEED = 0
X, TRUTH = (values[:600] for values in load_digits(return_X_y=True))
SAME, DIFFERENT = SimulatedAnswerer(TRUTH).answer_random_pairs(3000, SEED).same_and_different()
KINDS = [
    (SDEC, "must_link", SAME),
    (SDEC, "cannot_link", DIFFERENT),
    (SCDEC, "should_link", SAME),
    (SCDEC, "should_not_link", DIFFERENT),
]


@pytest.fixture(scope="module")
def fit():
    shared = Autoencoder(widths=(64, 10), steps=300, random_state=SEED, device="cpu").fit(X)
    usual = {"autoencoder": shared, "max_steps": 10, "tol": 0, "n_init": 3, "device": "cpu"}

    def fit(method, pairs=None, **settings):
        return method(10, random_state=SEED, **{**usual, **settings}).fit(X, **(pairs or {}))

    return fit


def test_autograd_matches_both_of_sdecs_published_gradients():
    rng = np.random.default_rng(0)
    n, weight = 7, 0.25 * 7  # λ/n is then exact in single precision
    z = torch.tensor(rng.normal(size=(n, 3)), requires_grad=True)
    identity = Perceptron([(torch.eye(3).double(), torch.zeros(3).double())])
    network = ClusterNetwork(identity, torch.tensor(rng.normal(size=(4, 3))), 1.0)
    pairs = [(0, 1, "must"), (1, 2, "cannot"), (3, 6, "cannot"), (0, 5, "must")]
    answers = Answers.of((id, *pair) for id, pair in enumerate(pairs))
    pair_loss = DistanceTerm(weight, 64, margin=None).loss(answers, network, z, rng)[0]
    log_q = network.log_q(z)
    q = log_q.exp().detach()
    p = losses.target_distribution(q)
    # The paper's gradients are of KL summed over the rows.
    (n * losses.kl_divergence(p, log_q) + pair_loss.of_batch(identity, z)).backward()

    a = torch.zeros(n, n, dtype=torch.float64)
    for i, k, kind in pairs:
        a[i, k] = a[k, i] = 1 if kind == "must" else -1
    offset = (z[:, None] - network.centres).detach()
    force = 2 * ((p - q) / (1 + offset.square().sum(2)))[..., None] * offset
    pull = 2 * weight / n * (a[..., None] * (z[:, None] - z).detach()).sum(1)
    assert z.grad.dtype == torch.float64
    assert torch.allclose(z.grad, force.sum(1) + pull, rtol=0, atol=1e-12)
    assert torch.allclose(network.centres.grad, -force.sum(0), rtol=0, atol=1e-12)


def test_sdecs_loss_is_mean_kl_plus_its_pair_sum_over_the_rows(fit):
    pairs = {"must_link": SAME, "cannot_link": DIFFERENT}
    fitted = fit(SDEC, pairs, pair_weight=1e-3, margin=None, centres="gradient")
    z = fitted.transform(X).astype(float)
    q = 1 / (1 + ((z[:, None] - fitted.cluster_centers_) ** 2).sum(2))
    q /= q.sum(1, keepdims=True)
    p = q**2 / q.sum(0)
    p /= p.sum(1, keepdims=True)
    pulled, pushed = (((z[ends[:, 0]] - z[ends[:, 1]]) ** 2).sum() for ends in pairs.values())
    expected = ((p * np.log(p / q)).sum() + 1e-3 * (pulled - pushed)) / len(X)
    assert fitted.history_[-1].loss == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("threshold", [0, 0.3])
def test_scdecs_term_rewards_the_pairs_whose_rows_reach_the_threshold(fit, threshold):
    pairs = {"should_link": SAME, "should_not_link": DIFFERENT}
    fitted = fit(SCDEC, pairs, pair_weight=7, fuzzifier=1.5, min_membership=threshold)
    q = fitted.predict_membership(X).astype(float)
    sure = q.max(1) >= threshold
    assert 0.1 < np.mean(q.max(1) >= 0.3) < 0.9
    linked, parted = (
        sum((q[a] ** 1.5 * q[b] ** 1.5).sum() for a, b in ends if sure[a] and sure[b])
        for ends in pairs.values()
    )
    assert fitted.history_[-1].pair_loss == pytest.approx(7 * (parted - linked) / len(X), abs=1e-5)


@pytest.mark.parametrize(("method", "kind", "pairs"), KINDS)
def test_a_weight_of_zero_gives_dec_and_any_other_moves_the_encoder(fit, method, kind, pairs):
    as_dec = {"optimiser": "sgd", "learning_rate": 0.01}
    dec = fit(DEC).transform(X)
    assert np.array_equal(fit(method, {kind: pairs}, pair_weight=0, **as_dec).transform(X), dec)
    # After one step only the pair term's own gradient can have moved the encoder.
    dec, paired = fit(DEC, max_steps=1), fit(method, {kind: pairs}, max_steps=1, **as_dec)
    assert np.abs(paired.transform(X) - dec.transform(X)).max() > 1e-5


@pytest.mark.parametrize(
    ("method", "pairs", "settings"),
    [
        (SDEC, {"must_link": SAME, "cannot_link": DIFFERENT}, {"learning_rate": 0.03}),
        (SCDEC, {"should_link": SAME, "should_not_link": DIFFERENT}, {"learning_rate": 0.01}),
    ],
)
def test_true_pairs_beat_no_pairs_and_shuffled_ones(fit, method, pairs, settings):
    order = np.random.default_rng(SEED).permutation(len(X))
    shuffled = {kind: order[ends] for kind, ends in pairs.items()}
    true, *others = (
        accuracy(TRUTH, fit(method, given, max_steps=400, refresh_every=200, **settings).labels_)
        for given in (pairs, None, shuffled)
    )
    assert true > max(others) + 0.02


def test_sdecs_centres_follow_its_embedding_unless_the_printed_form_is_named(fit):
    pairs = {"must_link": SAME, "cannot_link": DIFFERENT}
    schedule = {"max_steps": 100, "refresh_every": 25, "learning_rate": 0.03}
    default = fit(SDEC, pairs, **schedule)
    printed = fit(SDEC, pairs, centres=SDEC.from_preset("sdec").centres, **schedule)
    z = default.transform(X)
    assert np.array_equal(z, printed.transform(X))

    def furthest_from_its_rows(fitted):
        means = [z[fitted.labels_ == each].mean(0) for each in np.unique(fitted.labels_)]
        offsets = means - fitted.cluster_centers_[np.unique(fitted.labels_)]
        return np.linalg.norm(offsets, axis=1).max() / z.std()

    assert furthest_from_its_rows(default) < 0.05 < 0.5 < furthest_from_its_rows(printed)
    start = default.history_[0].labels
    others = accuracy(TRUTH, start), accuracy(TRUTH, printed.labels_)
    assert accuracy(TRUTH, default.labels_) > max(others) + 0.02
    assert np.array_equal(default.predict(X), default.labels_)
    assert np.mean(default.labels_ == start) > 0.5  # the clusters keep their numbers


def test_the_rule_sets_each_pair_term_to_its_multiple_of_kl(fit):
    sdec = fit(SDEC, {"must_link": np.r_[SAME, DIFFERENT]}, max_steps=0).history_[0]
    assert sdec.pair_loss == pytest.approx(5 * sdec.kl, rel=0.1)
    scdec = fit(SCDEC, {"should_link": SAME}, max_steps=0)
    own_reward = (scdec.predict_membership(X) ** 4).sum(1).mean()
    assert scdec.pair_weight_ * own_reward * len(SAME) / len(X) == pytest.approx(
        scdec.history_[0].kl, rel=1e-3
    )


def test_the_printed_cannot_link_term_diverges_where_the_margin_holds(fit):
    pairs, settings = {"cannot_link": DIFFERENT}, {"pair_weight": 0.1, "max_steps": 200}
    assert np.abs(fit(SDEC, pairs, **settings).transform(X)).max() < 1e3
    with pytest.raises(LinkwiseError, match="diverged"):
        fit(SDEC, pairs, margin=None, **settings)


def test_greedy_pretraining_moves_one_layer_and_its_mirror_at_a_time():
    sgd, x = Descent("sgd", 0.1), torch.tensor(X, dtype=torch.float32) / 8
    plan = PretrainingPlan(3, sgd, 3, sgd, widths=(8, 6, 4))
    pretraining, states = Pretraining(x, plan, np.random.default_rng(SEED)), []

    def note(*place):
        layers = [*pretraining.encoder.weights, *pretraining.decoder.weights]
        states.append([weights.detach().clone() for weights in layers])

    pretraining.run(note)
    note()
    moved = [
        [layer for layer in range(6) if not states[at][layer].equal(states[at + 1][layer])]
        for at in range(4)
    ]
    assert moved == [[0, 5], [1, 4], [2, 3], [0, 1, 2, 3, 4, 5]]


def test_the_published_rate_falls_to_a_tenth_at_each_interval():
    descent = Descent("sgd", 0.1, decay_every=20)
    rates = [descent.rate_at(step, 50) for step in (0, 19, 20, 40)]
    assert rates == pytest.approx([0.1, 0.1, 0.01, 0.001])


@pytest.mark.parametrize(("weight", "moves"), [(10, False), (30, True)])
@pytest.mark.parametrize("pairs", [{"must_link": [(3, 4)]}, {"cannot_link": [(3, 0)]}])
def test_constrained_kmeans_moves_a_row_when_its_pair_outweighs_the_distance(pairs, weight, moves):
    # Row 3 is 3² from its centre at 1, and 6² from the other: moving it costs 27.
    rows = np.array([[0.0], [0], [0], [4], [10], [10], [10]])
    fitted = ConstrainedKMeans(2, pair_weight=weight, random_state=0).fit(rows, **pairs)
    assert (fitted.labels_[3] == fitted.labels_[4]) == moves
    assert np.sort(fitted.cluster_centers_[:, 0]).tolist() == ([0, 8.5] if moves else [1, 10])


def test_simulated_pairs_tell_the_truth_about_two_different_rows():
    assert len(SAME) + len(DIFFERENT) == 3000
    assert (TRUTH[SAME[:, 0]] == TRUTH[SAME[:, 1]]).all()
    assert (TRUTH[DIFFERENT[:, 0]] != TRUTH[DIFFERENT[:, 1]]).all()
    assert (SAME[:, 0] != SAME[:, 1]).all()
