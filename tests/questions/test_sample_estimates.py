"""The spot check's statistics, on made-up labels."""

import numpy as np
import pytest
from scipy.stats import binomtest

from linkwise.core.questions.checks_left import calibrated, checks_left
from linkwise.core.questions.intervals import of_population
from linkwise.core.questions.spot_check import Sample

ROWS, SHARES = 1500, [0.4, 0.25, 0.15, 0.1, 0.06, 0.025, 0.01, 0.005]
EACH = [[group] for group in range(len(SHARES))]


@pytest.fixture(scope="module")
def coded():
    """The model is overconfident, and most of its errors go to group 3."""
    rng = np.random.default_rng(0)
    truth, chance = rng.choice(len(SHARES), ROWS, p=SHARES), rng.beta(3, 1, ROWS)
    guesses = np.where(rng.random(ROWS) < 0.5, 3, rng.choice(len(SHARES), ROWS, p=SHARES))
    return truth, np.where(rng.random(ROWS) < chance, truth, guesses), np.sqrt(chance)


def sampled(coded, rows, strata=None):
    truth, labels, confidence = coded
    verdicts = np.full(ROWS, -1)
    verdicts[rows] = truth[rows]
    return Sample.of(labels, confidence, verdicts, strata)


def test_84_of_100_is_between_76_and_90():
    assert np.round(of_population(84, 100, 1500), 2).tolist() == [0.84, 0.76, 0.9]
    exact = binomtest(84, 100).proportion_ci()
    assert of_population(84, 100, 10**12)[1:] == pytest.approx(exact)


def test_intervals_cover_small_groups_too_and_beat_the_sample_alone(coded):
    truth, labels, _ = coded
    rng, true = np.random.default_rng(1), np.bincount(truth) / ROWS
    drawn = [rng.choice(ROWS, 100, replace=False) for _ in range(200)]
    samples = [sampled(coded, rows) for rows in drawn]
    _, low, high = np.transpose([each.accuracy for each in samples])
    assert np.mean((low <= np.mean(labels == truth)) & (np.mean(labels == truth) <= high)) >= 0.93

    estimate, low, high = np.moveaxis([each.shares(EACH) for each in samples], 2, 0)
    assert ((low <= true) & (true <= high)).mean(0).min() >= 0.93
    assert estimate.sum(1) == pytest.approx(1)
    wilson = np.array([binomtest(k, 100).proportion_ci(method="wilson") for k in range(101)])
    alone = np.ptp(wilson, axis=1)[[np.bincount(truth[rows], minlength=8) for rows in drawn]]
    assert ((high - low).mean(0) < alone.mean(0)).all()
    assert np.mean(labels == 3) > true[3] + 0.1
    assert estimate[:, 3].mean() == pytest.approx(true[3], abs=0.02)


def test_a_verdict_on_every_row_leaves_no_margin(coded):
    truth, labels, _ = coded
    sample = sampled(coded, np.arange(ROWS))
    assert sample.accuracy == pytest.approx([np.mean(labels == truth)] * 3)
    for members, found in zip([[3], [0, 7]], sample.shares([[3], [0, 7]]), strict=True):
        assert found == pytest.approx([np.isin(truth, members).mean()] * 3)


def test_one_verdict_on_a_new_batch_does_not_throw_the_estimate(coded):
    truth, labels, _ = coded
    strata, wrong = (np.arange(ROWS) >= 750).astype(int), np.flatnonzero(labels != truth)[-1]
    before = sampled(coded, np.arange(100), strata).accuracy
    after = sampled(coded, np.r_[:100, wrong], strata).accuracy
    right = sampled(coded, np.arange(100), strata).accuracy_in(0).estimate
    assert right == np.mean(truth[:100][labels[:100] == 0] == 0)
    assert before.high - before.low > 0.5
    assert after.estimate == pytest.approx(before.estimate, abs=0.03)


def test_verdicts_cure_overconfidence(coded):
    truth, labels, confidence = coded
    is_right = labels == truth
    assert calibrated(confidence, confidence[:0], is_right[:0]) == pytest.approx(confidence, 0.01)
    chances = calibrated(confidence, confidence[:500], is_right[:500])
    assert confidence.mean() > is_right.mean() + 0.04
    assert chances.mean() == pytest.approx(is_right.mean(), abs=0.025)


def test_the_checks_left_are_those_of_the_queue_less_what_the_model_learns(coded):
    truth, labels, confidence = coded
    errors = (labels != truth)[np.argsort(confidence)]
    needed = np.argmax(errors.sum() - errors.cumsum() <= 0.05 * ROWS) + 1
    sample = sampled(coded, np.arange(500))
    assert checks_left(sample, 0.95, answered=10**6) == pytest.approx(needed, rel=0.15)
    assert checks_left(sample, 0.95, answered=0) < checks_left(sample, 0.95, answered=10**6)
    assert checks_left(sample, sample.accuracy.estimate, 0) == 0
    assert checks_left(sample, sample.accuracy.estimate + 0.001, 0) > 0
