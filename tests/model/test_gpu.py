"""These skip where there is no GPU. Most name it, since under "auto" the CPU would step in."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from sklearn.datasets import load_digits, make_blobs

from linkwise import Project
from linkwise.core.data.features.fingerprint import are_alike
from linkwise.core.estimators import IDEC, SCDEC, SDEC, Autoencoder, GuidedClustering
from linkwise.core.jobs.refining import refine_holding_lock
from linkwise.core.metrics import accuracy
from linkwise.core.model.devices import product, resolve_device
from linkwise.core.model.encoders import PretrainedEncoders
from linkwise.core.model.neighbours import nearest_neighbours
from linkwise.core.model.networks import Perceptron, to_tensor
from linkwise.core.model.optimiser import Descent
from linkwise.core.model.training import Training
from linkwise.core.records import no_progress

from ..reports import PARTS, reports
from ..tiny_encoders import WORDS, image_model, text_model

DEVICE = resolve_device("auto").type

pytestmark = [
    pytest.mark.full_size("networks", "sampler"),
    pytest.mark.skipif(DEVICE == "cpu", reason="there is no GPU"),
]


@pytest.mark.parametrize("method", ["guided", "sdec", "scdec", "idec"])
def test_a_model_trains_on_the_gpu_and_predicts_on_the_cpu(tmp_path, blobs, method):
    project = Project.create(
        tmp_path / "blobs", blobs, clusters=3, label="kind", method=method, device=DEVICE
    )
    for a, b, kind in [(0, 3, "must"), (0, 1, "cannot"), (1, 4, "should"), (1, 2, "should-not")]:
        project.answer(a, b, kind)
    assert project.refine().scores["acc"] == 1
    assert project.predict(blobs).tolist() == project.labels().tolist()


@pytest.mark.parametrize(
    ("method", "pairs"),
    [(IDEC, {}), (SDEC, {"cannot_link": [(0, 1)]}), (SCDEC, {"should_link": [(0, 3)]})],
)
def test_an_estimator_trains_and_resumes_on_the_gpu(tmp_path, blobs, method, pairs):
    rows = blobs.drop(columns="kind")
    estimator = method(
        3, autoencoder=Autoencoder(epochs=25), random_state=0, device=DEVICE, checkpoint=tmp_path
    )
    labels = estimator.fit_predict(rows, **pairs)
    assert accuracy(blobs["kind"].factorize()[0], labels) > 0.9
    assert estimator.fit(rows, **pairs).predict(rows).tolist() == labels.tolist()


def test_the_gpu_finds_the_neighbours_that_the_cpu_does():
    x = torch.tensor(make_blobs(3000, n_features=8, random_state=0)[0]).float()
    here, there = (
        nearest_neighbours(x.to(d), np.arange(3000), no_progress) for d in ("cpu", DEVICE)
    )
    assert np.mean(here == there) > 0.98


def test_the_gpus_recorded_steps_train_as_the_cpus_do():
    def trained(device):
        rng = np.random.default_rng(0)
        encoder = Perceptron.fresh([6, 32, 3], rng, device)
        batches = to_tensor(rng.normal(size=(40, 16, 6)), device)
        training = Training(encoder.parameters(), Descent("adam", 0.01, anneal=True), [])
        how = iter(batches), len(batches), "", no_progress
        training.run_on_batches(lambda x: (encoder(x) - x[:, :3]).square().mean(), *how)
        return encoder.arrays()

    here, there = (trained(torch.device(each)) for each in ("cpu", DEVICE))
    for name, values in here.items():
        np.testing.assert_allclose(there[name], values, atol=2e-3)


def test_the_gpu_drafts_draws_and_goes_on_after_an_append(tmp_path):
    digits = load_digits()
    project = Project.create(tmp_path / "p", digits.images[:1650], clusters=10, device=DEVICE)
    refine_holding_lock(project._store)
    assert accuracy(digits.target[:1650], project._store.versions.labels(0)) > 0.75
    project.append(digits.images[1650:])
    project.refine()
    assert accuracy(digits.target, project.labels()) > 0.85
    assert np.array_equal(project.predict(digits.images), project.labels())


@pytest.mark.skipif(DEVICE != "cuda", reason="there is no CUDA device")
def test_a_refinement_waits_for_the_gpu_far_less_than_once_a_step():
    rows, waits = make_blobs(3000, n_features=8, random_state=0)[0], []
    estimator = GuidedClustering(3, random_state=0, device=DEVICE, warm_start=True).fit(rows)
    for steps in (100, 500):
        torch.cuda.set_sync_debug_mode("warn")
        try:
            with pytest.warns(UserWarning, match="synchronizing") as seen:
                estimator.set_params(max_steps=steps).fit(rows, must_link=[(0, 1)])
        finally:
            torch.cuda.set_sync_debug_mode("default")
        waits.append(len(seen))
    assert waits[1] - waits[0] < 400 / 4


@pytest.mark.skipif(DEVICE != "cuda", reason="there is no CUDA device")
def test_a_full_gpu_gives_way_to_the_cpu_with_a_notice(tmp_path, caplog):
    rows, truth = make_blobs(30_000, n_features=64, random_state=0)
    project = Project.create(tmp_path / "p", rows, clusters=3, label=truth)
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(1e-6)
    try:
        assert project.refine().scores["acc"] == 1
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert "ran on the CPU" in caplog.text


def test_the_gpu_learns_what_is_meant_from_rows_words_and_a_codebook(tmp_path):
    texts, part = reports(600, 1)
    options = {"text_encoder": "tfidf", "groups": PARTS, "closed": True, "device": DEVICE}
    project = Project.create(tmp_path / "p", texts, **options)
    project.assign(range(40), [PARTS[each] for each in part[:40]])
    project.refine()
    assert accuracy(part, project.labels()) > 0.97
    new_texts, new_part = reports(200, 2)
    assert accuracy(new_part, project.predict(new_texts)) > 0.95


def test_the_gpu_finds_the_centres_of_very_many_rows():
    shares, z = torch.rand(16, 70_000), torch.rand(70_000, 16)
    found = product(shares.to(DEVICE), z.to(DEVICE)).cpu()
    np.testing.assert_allclose(found, shares @ z, rtol=1e-3)


def test_the_gpu_encodes_texts_and_images_as_the_cpu_does(tmp_path):
    text_model(tmp_path / "texts")
    image_model(tmp_path / "images", transformers.DeiTModel, transformers.DeiTConfig)
    texts = [" ".join([a, b] * count) for a in WORDS[2:] for b in WORDS[2:] for count in (1, 20)]
    pixels = np.random.default_rng(0).integers(256, size=(20, 32, 32, 3), dtype=np.uint8)

    def vectors(device):
        encoders = PretrainedEncoders(device, no_progress)
        of_texts = encoders.texts(str(tmp_path / "texts"), texts, len(texts))
        of_images = encoders.images(str(tmp_path / "images"), map(Image.fromarray, pixels), 20)
        assert encoders.device_notice is None
        return np.r_[of_texts, of_images]

    assert are_alike(vectors(DEVICE), vectors("cpu")).all()


def test_threads_share_the_gpu(blobs):
    def labels(seed):
        return GuidedClustering(3, random_state=seed, device=DEVICE).fit_predict(blobs[[*"abcd"]])

    with ThreadPoolExecutor(3) as threads:
        for found in threads.map(labels, range(3)):
            assert accuracy(np.arange(120) % 3, found) == 1
