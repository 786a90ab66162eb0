"""SDEC, SC-DEC, DEC and IDEC as a project runs them."""

import numpy as np
import pytest
from sklearn.datasets import load_digits

from linkwise.core.evidence.work import Work
from linkwise.core.grouping.descriptions import Descriptions
from linkwise.core.metrics import accuracy
from linkwise.core.model.prediction import predict
from linkwise.core.model.pretraining import pretrain
from linkwise.core.model.refinement import refine
from linkwise.core.records import Answers, Settings

DIGITS = load_digits()
TRUTH = DIGITS.target[DIGITS.target < 4][:160]
FEATURES = DIGITS.data[DIGITS.target < 4][:160].astype(np.float32)


def quiet(stage, fraction):
    pass


@pytest.fixture(scope="module")
def run():
    start = pretrain(FEATURES, Settings("sdec", seed=1), quiet)

    def run(method, answers=(), previous=None, **overrides):
        settings = Settings(method, 4, overrides=overrides)
        numbered = Answers.of((id, *answer) for id, answer in enumerate(answers))
        return refine(Descriptions(FEATURES), start, Work(numbered), settings, previous, quiet)

    return run


@pytest.fixture(scope="module", params=["sdec", "scdec"])
def first(request, run):
    return run(request.param, steps=60)


def test_the_start_finds_the_classes_and_predict_agrees(first):
    assert accuracy(TRUTH, first.labels) > 0.7
    assert np.array_equal(
        predict(first.network, FEATURES, np.full(len(FEATURES), -1))[0], first.labels
    )


@pytest.mark.parametrize("kind", ["must", "cannot", "should", "should-not"])
def test_one_answer_against_the_clusters_moves_its_rows(run, first, kind):
    together = kind in ("must", "should")
    b = np.flatnonzero((first.labels == first.labels[0]) != together)[-1]
    after = run(first.method, [(0, b, kind)], first)
    assert (after.labels[0] == after.labels[b]) == together
    assert np.mean(after.labels == first.labels) > 0.7


def test_contradictory_answers_at_huge_weights_do_not_diverge(run, first):
    kinds = ["must", "cannot", "should", "should-not"]
    answers = [(row % 7, 7 + row % 11, kinds[row % 4]) for row in range(200)]
    after = run(first.method, answers, first, steps=60, gamma=1e6, **{"lambda": 1e6})
    assert np.abs(after.embedding).max() < 1e3


@pytest.mark.parametrize("method", ["dec", "idec"])
def test_unsupervised_methods_ignore_answers(run, method):
    must, cannot = (run(method, [(0, 1, kind)], steps=10) for kind in ("must", "cannot"))
    assert np.array_equal(must.embedding, cannot.embedding)
    assert not np.array_equal(must.embedding, run(method, steps=1).embedding)
