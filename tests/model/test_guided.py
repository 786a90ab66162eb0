"""The default method at its full size, through `Project`, with simulated answers."""

import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, make_blobs

from linkwise import Project
from linkwise.core.experiments.simulation import SimulatedAnswerer
from linkwise.core.metrics import accuracy

from ..answering import review

pytestmark = [pytest.mark.slow, pytest.mark.full_size("networks", "sampler")]


DIGITS = load_digits()
KNOWN, HELD_OUT = slice(0, 1400), slice(1400, None)
TRUTH = DIGITS.target[KNOWN]


@pytest.fixture(scope="module")
def first_version(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guided") / "digits"
    Project.create(folder, DIGITS.images[KNOWN], clusters=10).refine()
    return folder


@pytest.fixture
def digits(first_version, tmp_path):
    return Project.open(shutil.copytree(first_version, tmp_path / "digits"))


def test_suggested_pairs_raise_accuracy(digits):
    before = accuracy(TRUTH, digits.labels())
    review(digits, TRUTH, 60)
    assert accuracy(TRUTH, digits.labels()) > max(before, 0.94)
    assert digits.answers()["holds"].all()


def test_the_network_learns_a_grouping_that_the_data_does_not_suggest(digits):
    def held_out_accuracy():
        return accuracy(DIGITS.target[HELD_OUT] % 2, digits.predict(DIGITS.images[HELD_OUT]))

    digits.configure(clusters=2)
    digits.refine()
    assert held_out_accuracy() < 0.8
    review(digits, TRUTH % 2, 60)
    assert held_out_accuracy() > 0.88


def test_pairs_that_the_user_picks_all_hold(digits):
    rng = np.random.default_rng(0)
    before = digits.labels()
    against = (before[:, None] == before) != (TRUTH[:, None] == TRUTH)
    for a, b in rng.choice(np.argwhere(np.triu(against)), 40, replace=False):
        digits.answer(a, b, SimulatedAnswerer(TRUTH).kind(a, b))
    assert not digits.answers()["holds"].any()
    digits.refine()
    assert digits.answers()["holds"].all()
    assert len(set(digits.labels())) == 10


def test_refining_without_news_keeps_the_ids_and_nearly_every_row(digits):
    before = digits.labels()
    digits.refine()
    assert np.mean(digits.labels() == before) > 0.98


def test_retracted_answers_leave_no_harm(digits):
    before = digits.labels()
    zeros, sixes = np.flatnonzero(TRUTH == 0), np.flatnonzero(TRUTH == 6)
    wrong = [digits.answer(a, b, "must") for a, b in zip(zeros[:10], sixes[:10], strict=True)]
    digits.refine()
    assert accuracy(before, digits.labels()) < 0.95
    for id in wrong:
        digits.retract(id)
    digits.refine()
    assert accuracy(before, digits.labels()) > 0.98


def test_one_wrong_answer_binds_its_rows_and_merges_no_classes(digits):
    zeros, sixes = np.flatnonzero(TRUTH == 0), np.flatnonzero(TRUTH == 6)
    digits.answer(zeros[0], sixes[0], "must")
    digits.refine()
    labels = digits.labels()
    assert labels[zeros[0]] == labels[sixes[0]]
    assert np.mean(labels[zeros][:, None] == labels[sixes]) < 0.1


def test_one_soft_answer_yields_to_the_data_and_many_outweigh_it(digits):
    zeros, sixes = np.flatnonzero(TRUTH == 0), np.flatnonzero(TRUTH == 6)
    digits.answer(zeros[0], sixes[0], "should")
    digits.refine()
    assert not digits.answers()["holds"].any()
    for a, b in zip(zeros[1:25], sixes[1:25], strict=True):
        digits.answer(a, b, "should")
    digits.refine()
    assert np.mean(digits.labels()[zeros][:, None] == digits.labels()[sixes]) > 0.8


def test_the_error_rate_follows_the_share_of_wrong_answers(digits):
    rng, rates = np.random.default_rng(0), []
    digits.configure(overrides={"steps": 5})  # the rate is inferred before training
    for wrong in (0, 0.4):
        a, b = rng.permutation(len(TRUTH)).reshape(2, -1)
        kinds = [*map(SimulatedAnswerer(TRUTH, wrong, rng).kind, a, b)]
        digits.import_answers(pd.DataFrame({"a": a, "b": b, "kind": kinds}))
        rates.append(digits.refine().error_rate)
    assert rates[0] < 0.04
    assert 0.13 < rates[1] < 0.27  # a fifth of them all


def test_several_questions_are_about_different_classes_and_change_nothing(digits):
    questions = digits.questions(10)
    assert len({frozenset(TRUTH[[q.a, q.b]]) for q in questions}) >= 5
    assert digits.questions(10) == questions


@pytest.mark.parametrize("seed", [0, 1])
def test_on_small_data_each_mistake_costs_about_one_row(tmp_path, seed):
    x, truth = make_blobs([150, 120, 70], n_features=4, center_box=(-6, 6), random_state=2)
    project = Project.create(tmp_path / "small", x, clusters=3, seed=seed)
    project.refine()
    misplaced_before = len(x) * (1 - accuracy(truth, project.labels()))
    for given in range(60):
        SimulatedAnswerer(truth, wrong=float(given % 10 == 5)).answer_next(project)
    project.refine()
    assert len(x) * (1 - accuracy(truth, project.labels())) <= misplaced_before + 2 * 6
    assert np.bincount(project.answers()[["a", "b"]].to_numpy().ravel()).max() <= 5


def test_a_move_trains_the_model_and_leaves_the_rest_of_its_cluster(tmp_path):
    x, _ = make_blobs([300] * 4, n_features=5, shuffle=False, random_state=3)
    x = x.reshape(4, -1, 5).swapaxes(0, 1).reshape(-1, 5)  # row `i` is of the group `i % 4`
    project = Project.create(tmp_path / "four", x, clusters=4)
    project.refine()
    before, others = project.labels(), np.arange(len(x)) % 4 > 0
    part = 4 * np.argsort(x[::4, 0])[:100]
    project.move(part, before[1])
    project.refine()
    assert np.sum(project.labels() == before[0]) > 100
    project.answer(3, 7, "should")  # so that every cluster is drawn anew
    project.refine()
    labels = project.labels()
    assert set(labels[part]) == {before[1]} and np.sum(labels == before[0]) > 100
    assert np.mean(project.predict(x[part]) == before[1]) > 0.7
    assert labels[others].tolist() == before[others].tolist()
