import numpy as np
from scipy.special import expit, logsumexp

from benchmarks.fit_prior import cases_of, fit, log_loss
from linkwise.core.grouping.prior import WEIGHTS
from linkwise.core.model.pretraining import PretrainedModel
from linkwise.core.store.store import Store


def test_the_fit_finds_the_weights_that_made_the_cases():
    rng = np.random.default_rng(0)
    measures = np.r_[np.ones((1, 40_000)), rng.normal(size=(5, 40_000))]
    true = np.array([[-1, 2, 0, 0, -1, 0], [-2, 0, -2, 1, 0, 0]], float)
    same = rng.random(40_000) < expit(logsumexp(true @ measures, axis=0))
    np.testing.assert_allclose(fit([(measures, same)], true / 3), true, atol=0.15)


def test_the_weights_in_use_fit_true_classes_better_than_shuffled_ones(refined_once):
    store, truth = Store(refined_once), np.arange(120) % 3
    model = PretrainedModel.load(store.pretrained.get(store.data().features_id, "guided"))
    true = cases_of(model, truth, WEIGHTS)
    shuffled = cases_of(model, np.random.default_rng(0).permutation(truth), WEIGHTS)
    assert len(true[1]) == 120 * 119 // 2
    assert log_loss(WEIGHTS, true)[0] < log_loss(WEIGHTS, shuffled)[0]
