"""The estimators as scikit-learn's users meet them."""

import os
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits, make_blobs
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from linkwise import LinkwiseError
from linkwise.core.estimators import (
    DEC,
    IDEC,
    SCDEC,
    SDEC,
    Autoencoder,
    ConstrainedKMeans,
    GuidedClustering,
    checkpoints,
)
from linkwise.core.metrics import accuracy

X, TRUTH = make_blobs([30] * 3, 5, centers=8 * np.eye(3, 5), shuffle=False, random_state=0)
LINKS, SPLITS = [(0, 1), (30, 31), (60, 61)], [(0, 30), (31, 60)]
PAIRS = {
    DEC: {},
    IDEC: {},
    SDEC: {"must_link": LINKS, "cannot_link": SPLITS},
    SCDEC: {"should_link": LINKS, "should_not_link": SPLITS},
}
small_autoencoder = partial(Autoencoder, widths=(32, 4), layer_steps=2, steps=5)


def small(method, **settings):
    quick = {"autoencoder": small_autoencoder(), "n_init": 3, "max_steps": 5, "random_state": 0}
    return method(**{"n_clusters": 3, "device": "cpu", **quick, **settings})


@pytest.fixture
def short_guided_pretraining(monkeypatch):
    monkeypatch.setattr("linkwise.core.model.pretraining.MOST_STEPS", 10)


@pytest.mark.parametrize(
    "estimator",
    [
        *map(small, PAIRS),
        small_autoencoder(),
        ConstrainedKMeans(3, n_init=3),
        GuidedClustering(3, max_steps=10),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks_pass(estimator, short_guided_pretraining):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 30
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@pytest.mark.slow
def test_a_fit_needs_none_of_the_apps_libraries_and_repeats_on_many_threads():
    script = """
import sys
sys.modules.update(streamlit=None, plotly=None, umap=None)
import numpy as np
from linkwise import DEC, Autoencoder
rows = np.random.default_rng(0).normal(size=(3000, 4))
shared = Autoencoder(widths=(4,), layer_steps=0, steps=0).fit(rows)
dec = DEC(autoencoder=shared, n_init=1, max_steps=0, random_state=0, device="cpu")
print(len({dec.fit(rows).cluster_centers_.tobytes() for _ in range(5)}))
"""
    threads = {**os.environ, "OMP_NUM_THREADS": "4", "OMP_WAIT_POLICY": "passive"}
    assert subprocess.check_output([sys.executable, "-c", script], env=threads).strip() == b"1"


def test_a_pipeline_passes_pairs_on_and_predicts():
    pipeline = make_pipeline(
        StandardScaler(), small(SDEC, autoencoder=small_autoencoder(steps=200))
    )
    labels = pipeline.fit_predict(X, sdec__must_link=LINKS)
    assert accuracy(TRUTH, labels) > 0.9
    assert np.array_equal(pipeline.predict(X), labels)
    assert pipeline[-1].history_[0].pair_loss > 0
    assert pipeline.get_feature_names_out().tolist() == ["sdec0", "sdec1", "sdec2", "sdec3"]


def test_sparse_term_weights_are_clustered():
    texts = ["engine wheel brake", "cipher key secret", "pixel image render"] * 5
    labels = make_pipeline(TfidfVectorizer(), small(DEC)).fit_predict(texts)
    assert accuracy(np.arange(15) % 3, labels) == 1


@pytest.mark.parametrize("method", PAIRS)
def test_a_seed_repeats_exactly_and_another_differs(method):
    first, again, other = (
        small(method, random_state=seed).fit_transform(X, **PAIRS[method]) for seed in (0, 0, 1)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("method", "kind"),
    [
        (DEC, "must_link"),
        (IDEC, "should_link"),
        (SDEC, "should_link"),
        (SDEC, "should_not_link"),
        (SCDEC, "must_link"),
        (SCDEC, "cannot_link"),
        (ConstrainedKMeans, "should_link"),
    ],
)
def test_a_kind_of_pair_without_a_term_is_refused(method, kind):
    with pytest.raises(LinkwiseError, match=f"{method.__name__} has no term for {kind}"):
        method(3).fit(X, **{kind: LINKS})


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        ([(0, 90)], "names row 90"),
        ([(-1, 2)], "names row -1"),
        ([(4, 4)], "row 4 with itself"),
        ([(0.5, 1)], "whole row numbers"),
        ([0, 1], r"shape \(2,\)"),
        ([(0, 1), (2,)], "differ in length"),
    ],
)
def test_bad_pairs_are_named(pairs, cause):
    with pytest.raises(LinkwiseError, match=cause):
        small(SDEC).fit(X, must_link=pairs)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"n_clusters": 91}, "n_clusters=91"),
        ({"pair_weight": -1}, "pair_weight is -1"),
        ({"margin": 0}, "margin must be above 0"),
        ({"optimiser": "rmsprop"}, "optimiser must be one of"),
        ({"device": "abacus"}, "Unknown device"),
        ({"autoencoder": StandardScaler()}, "must be an Autoencoder"),
        ({"autoencoder": Autoencoder(dropout=1)}, "dropout is 1"),
        ({"checkpoint": "saved", "random_state": None}, "whole random_state"),
    ],
)
def test_bad_settings_raise_one_error_for_both_kinds_of_caller(settings, cause):
    with pytest.raises(LinkwiseError, match=cause) as raised:
        small(SDEC, **settings).fit(X)
    assert isinstance(raised.value, ValueError)


def test_predicting_before_fitting_says_to_fit():
    with pytest.raises(LinkwiseError, match="Call fit first") as raised:
        DEC().predict(X)
    assert isinstance(raised.value, NotFittedError)


def test_one_pretraining_serves_several_methods_and_is_left_unchanged():
    shared = small_autoencoder(random_state=0, device="cpu").fit(X)
    embedding, stages = shared.transform(X), set()
    for method, pairs in PAIRS.items():
        frozen = FrozenEstimator(shared)
        sharing = small(method, autoencoder=frozen, progress=lambda stage, _: stages.add(stage))
        alone = small(method).fit_transform(X, **pairs)
        assert np.array_equal(clone(sharing).fit_transform(X, **pairs), alone)
    assert stages == {"Training"}
    assert np.array_equal(shared.transform(X), embedding)
    with pytest.raises(LinkwiseError, match="fitted on 5 features, but X has 4"):
        small(DEC, autoencoder=shared).fit(X[:, :4])


def test_progress_shows_only_on_request(capsys):
    small(DEC).fit(X)
    assert capsys.readouterr() == ("", "")
    small(DEC, progress=True).fit(X)
    shown = capsys.readouterr().err
    assert all(stage in shown for stage in ("Pretraining layer 2 of 2", "Training"))


def test_the_callback_sees_each_refresh_and_can_stop_the_fit():
    seen = []

    def callback(refresh, embedding):
        seen.append((refresh, embedding))
        return refresh.step >= 20

    fitted = small(IDEC, max_steps=100, refresh_every=10, tol=0, callback=callback).fit(X)
    assert [refresh.step for refresh in fitted.history_] == [0, 10, 20]
    last, embedding = seen[-1]
    assert last is fitted.history_[-1]
    assert np.array_equal(last.labels, fitted.labels_)
    assert np.array_equal(embedding, fitted.transform(X))
    assert last.loss == pytest.approx(last.reconstruction + 0.1 * last.kl)
    assert last.reconstruction < fitted.history_[0].reconstruction


def test_training_stops_once_the_labels_settle():
    fitted = small(DEC, max_steps=1000, refresh_every=5).fit(X)
    assert fitted.n_iter_ < 1000
    assert [refresh.changed < 0.001 for refresh in fitted.history_].index(True) == (
        len(fitted.history_) - 1
    )


def test_a_warm_start_goes_on_from_the_last_fit_with_new_pairs():
    fitted = small(SDEC, warm_start=True).fit(X)
    kl = fitted.history_[-1].kl
    fitted.fit(X, cannot_link=[(0, 1)])
    assert fitted.history_[0].kl == kl
    assert fitted.history_[0].pair_loss > 0
    assert fitted.n_iter_ == 10


@pytest.mark.parametrize(
    ("method", "stage"),
    [
        (DEC, "Pretraining layer 2 of 2"),
        (DEC, "Learning the embedding"),
        (IDEC, "Training"),
        (SDEC, "Training"),
    ],
)
def test_an_interrupted_fit_resumes_to_the_same_result(tmp_path, monkeypatch, method, stage):
    monkeypatch.setattr(checkpoints, "SAVE_EVERY_SECONDS", 0)
    autoencoder = small_autoencoder(layer_steps=40, steps=40)
    whole = small(method, autoencoder=autoencoder, max_steps=40, refresh_every=15, tol=0)
    pairs = {"must_link": [(row, row + 1) for row in range(89)]} if method is SDEC else {}
    whole.fit(X, **pairs)

    def interrupt(*place):
        if place == (stage, 0.5):
            raise KeyboardInterrupt

    resumed, places = clone(whole).set_params(checkpoint=tmp_path, progress=interrupt), []
    with pytest.raises(KeyboardInterrupt):
        resumed.fit(X, **pairs)
    resumed.set_params(progress=lambda *place: places.append(place)).fit(X, **pairs)
    assert places[0] == (stage, 0.5)
    assert np.array_equal(resumed.transform(X), whole.transform(X))
    assert [seen.loss for seen in resumed.history_] == [seen.loss for seen in whole.history_]

    places.clear()
    assert np.array_equal(resumed.fit_transform(X, **pairs), whole.transform(X))
    assert places == []


def test_a_fit_that_its_callback_stopped_resumes(tmp_path):
    whole = small(SCDEC, refresh_every=2, tol=0).fit(X, should_link=LINKS)
    parted = clone(whole).set_params(checkpoint=tmp_path, callback=lambda seen, _: seen.step == 2)
    assert parted.fit(X, should_link=LINKS).n_iter_ == 2
    parted.set_params(callback=None).fit(X, should_link=LINKS)
    assert np.array_equal(parted.transform(X), whole.transform(X))


def test_a_checkpoint_serves_only_the_fit_that_wrote_it(tmp_path):
    small(SDEC, checkpoint=tmp_path).fit(X, must_link=LINKS)
    for rows, pairs, settings in [(X[::-1], LINKS, {}), (X, SPLITS, {}), (X, LINKS, {"margin": 1})]:
        plain, saving = (
            small(SDEC, checkpoint=folder, **settings).fit_transform(rows, cannot_link=pairs)
            for folder in (None, tmp_path)
        )
        assert np.array_equal(plain, saving)
    assert len([*tmp_path.glob("pretraining-*")]) == 2


def test_presets_hold_the_published_settings():
    sdec = SDEC.from_preset("sdec", n_clusters=10)
    assert (sdec.n_clusters, sdec.pair_weight, sdec.margin) == (10, 1e-5, None)
    assert (sdec.autoencoder.layer_steps, sdec.autoencoder.steps) == (50_000, 100_000)
    scdec = SCDEC.from_preset("scdec-usps")
    assert (scdec.pair_weight, scdec.fuzzifier, scdec.autoencoder.epochs) == (100, 1.5, 50)
    with pytest.raises(LinkwiseError, match="one of scdec-mnist, scdec-usps, scdec-stl10"):
        SCDEC.from_preset("sdec")


def test_guided_clusters_images_and_repeats_for_a_seed(short_guided_pretraining):
    digits = load_digits(n_class=2)
    first, again = (
        GuidedClustering(2, max_steps=30, random_state=0, device="cpu").fit(digits.images[:100])
        for _ in range(2)
    )
    assert accuracy(digits.target[100:], first.predict(digits.images[100:])) > 0.8
    assert np.array_equal(first.transform(digits.images), again.transform(digits.images))


def test_guided_goes_on_from_its_start_and_binds_new_pairs(short_guided_pretraining):
    stages = set()
    guided = GuidedClustering(3, max_steps=30, random_state=0, warm_start=True).fit(X)
    before = guided.labels_
    assert accuracy(TRUTH, before) > 0.9
    guided.set_params(progress=lambda stage, _: stages.add(stage))
    after = guided.fit_predict(
        X, must_link=[(0, 30)], cannot_link=[(60, 61)], should_link=LINKS[:2]
    )
    assert after[0] == after[30]
    assert after[60] != after[61]
    assert stages == {"Weighing the answers", "Training"}
    with pytest.raises(LinkwiseError, match="the rows of the last fit"):
        guided.fit(X[::-1])


def test_guided_refuses_rows_that_are_all_alike():
    with pytest.raises(LinkwiseError, match="Every row is the same"):
        GuidedClustering(2).fit(np.ones((10, 3)))


def test_known_rows_keep_their_groups_and_teach_the_rest():
    points = make_blobs(300, 4, centers=3, random_state=0)[0]
    points = np.c_[points, height := np.random.default_rng(0).normal(0, 3, 300)]
    truth = np.where(height > 0, 7, 2)
    known = np.where(np.arange(300) < 60, truth, -1)
    fitted = GuidedClustering(random_state=0).fit(points, known=known)
    assert fitted.groups_ == {2: 2, 7: 7}
    assert np.array_equal(fitted.labels_[:60], truth[:60])
    assert np.mean(fitted.labels_ == truth) > 0.9
    assert np.array_equal(fitted.predict(points), fitted.labels_)

    names = [{7: "tall", 2: "short", -1: None}[each] for each in known]
    named = GuidedClustering(random_state=0).fit(points, known=names)
    assert [named.groups_[each] for each in named.labels_[:60]] == names[:60]
    with pytest.raises(ValueError, match="one entry for each of the 300 rows"):
        GuidedClustering().fit(points, known=known[:60])
