"""Encoders that are random, static, prompted or shared, as tiny networks in folders."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from PIL import Image
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import StaticEmbedding

from linkwise import LinkwiseError, Project, load_model
from linkwise.core.data.features import fitting
from linkwise.core.data.features.pretrained import TEXT_ENCODER
from linkwise.core.model import devices, encoder_networks, encoders
from linkwise.core.records import no_progress
from linkwise.core.store.store import Store

from ..in_memory import build, new_features
from ..tiny_encoders import WORDS, image_model, text_model, tokenizer

TEXTS = ["the bank card", "butter the pan", "onions"]
NOISE = np.random.default_rng(0).integers(256, size=(3, 32, 32, 3), dtype=np.uint8)


@pytest.fixture(autouse=True)
def single_precision(request, monkeypatch):
    """So that vectors can be compared exactly, but for the tests of low precision itself."""
    monkeypatch.setattr(devices, "has_bfloat16", lambda: "precision" in request.node.name)


def reader():
    return encoders.PretrainedEncoders("cpu", no_progress)


def texts(folder, given=TEXTS):
    return reader().texts(str(folder), given, len(given))


def images_after_a_restart(folder, given=NOISE):
    encoders._image_network.cache_clear()
    return reader().images(str(folder), map(Image.fromarray, given), len(given))


@pytest.mark.parametrize(
    ("kind", "config"),
    [("DeiTForImageClassification", "DeiTConfig"), ("ViTMAEModel", "ViTMAEConfig")],
)
def test_an_image_has_the_same_vector_after_a_restart_and_in_another_batch(tmp_path, kind, config):
    image_model(tmp_path, getattr(transformers, kind), getattr(transformers, config))
    first = images_after_a_restart(tmp_path)
    np.testing.assert_array_equal(images_after_a_restart(tmp_path), first)
    np.testing.assert_allclose(images_after_a_restart(tmp_path, NOISE[2:]), first[2:], atol=1e-6)
    assert np.abs(first[0] - first[1]).max() > 1e-4


def test_a_pooler_that_was_saved_is_still_used(tmp_path):
    image_model(tmp_path, transformers.DeiTModel, transformers.DeiTConfig)
    given = transformers.ViTImageProcessorPil.from_pretrained(tmp_path)(
        [*NOISE], return_tensors="pt"
    )
    pooled = transformers.DeiTModel.from_pretrained(tmp_path)(**given).pooler_output
    expected = torch.nn.functional.normalize(pooled).detach()
    np.testing.assert_allclose(images_after_a_restart(tmp_path), expected, atol=1e-5)


def test_an_encoder_that_lacks_weights_is_refused(tmp_path):
    image_model(tmp_path / "images", transformers.DeiTModel, transformers.DeiTConfig)
    text_model(tmp_path / "texts")
    for name, encode in (("images", images_after_a_restart), ("texts", texts)):
        config = transformers.AutoConfig.from_pretrained(tmp_path / name, num_hidden_layers=2)
        config.save_pretrained(tmp_path / name)
        with pytest.raises(LinkwiseError, match="other vectors each time"):
            encode(tmp_path / name)


def test_a_static_embedding_reads_a_text_of_any_length(tmp_path):
    (cutting := tokenizer()).enable_truncation(8)
    weights = np.eye(len(WORDS), dtype=np.float32)
    SentenceTransformer(modules=[StaticEmbedding(cutting, weights)], device="cpu").save(
        str(tmp_path)
    )
    (vector,) = texts(tmp_path, ["bank " * 600 + "pan " * 800])
    np.testing.assert_allclose(vector[[WORDS.index("bank"), WORDS.index("pan")]], [0.6, 0.8], 1e-5)


@pytest.mark.parametrize(
    ("prompts", "used"),
    [
        ({"query": "search ", "Clustering": "group "}, "group "),
        ({"query": "search ", "passage": "group "}, "search "),
    ],
)
def test_texts_get_the_prompt_that_suits_clustering(tmp_path, prompts, used):
    model = text_model(tmp_path, prompts=prompts)
    expected = model.encode(TEXTS, prompt=used, normalize_embeddings=True)
    np.testing.assert_allclose(texts(tmp_path), expected, atol=1e-6)


def test_a_project_from_before_prompts_goes_on_without_them(tmp_path, sentences, monkeypatch):
    def vectors():
        (found,) = Store(tmp_path / "p").data().encoded().values()
        return found

    model = text_model(tmp_path / "encoder", prompts={"query": "search "})
    with monkeypatch.context() as earlier:
        earlier.setattr(fitting, "replace", lambda step, prompted=0, **new: replace(step, **new))
        old = build(sentences, "topic", text_encoder=tmp_path / "encoder")
        Project.create(tmp_path / "p", sentences[["text"]], text_encoder=tmp_path / "encoder")
    np.testing.assert_allclose(new_features(old, sentences), old.features.values, atol=1e-3)
    Project.open(tmp_path / "p").append(sentences[["text"]][:2])
    plain = model.encode([*sentences["text"][:2]], normalize_embeddings=True)
    np.testing.assert_allclose(vectors()[[0, 1, -2, -1]], [*plain, *plain], atol=1e-5)


def test_one_tab_does_not_use_the_tokenizer_while_another_does(tmp_path, monkeypatch):
    """Each call sets where the tokenizer cuts a text short, and then tokenizes."""
    text_model(tmp_path)
    long = ["the bank " * 30 + "onions " * 30]
    expected, kind = texts(tmp_path, long), transformers.PreTrainedTokenizerFast
    configure, both = kind.set_truncation_and_padding, threading.Barrier(2, timeout=0.1)

    def wait_for_the_other(*given, **options):
        configure(*given, **options)
        with pytest.raises(threading.BrokenBarrierError):
            both.wait()

    monkeypatch.setattr(kind, "set_truncation_and_padding", wait_for_the_other)
    with ThreadPoolExecutor(2) as tabs:
        for found in tabs.map(texts, [tmp_path] * 2, [long] * 2):
            np.testing.assert_array_equal(found, expected)


@pytest.fixture
def on_a_gpu(monkeypatch):
    """Lists the batches sent to a made-up Apple GPU, which has room for `room[0]` texts."""
    sizes, room, encode = [], [99], encoder_networks.TextNetwork.encode

    def limited(network, given, prompt, device):
        if device.type == "mps":
            sizes.append(len(given))
            if len(given) > room[0]:
                raise RuntimeError("Invalid buffer size: 9.75 GB")
        return encode(network, given, prompt, torch.device("cpu"))

    monkeypatch.setenv("LINKWISE_DEVICE", "")
    monkeypatch.setattr(devices, "_gpus", lambda: [torch.device("mps", 0)])
    monkeypatch.setattr(devices, "_fault_of", lambda _gpu: None)
    monkeypatch.setattr(encoder_networks.TextNetwork, "encode", limited)
    return sizes, room


@pytest.mark.parametrize(("fits", "tried"), [(2, [34, *[2] * 17]), (0, [34, 2])])
def test_a_full_gpu_means_smaller_batches_and_then_the_cpu(tmp_path, on_a_gpu, fits, tried):
    text_model(tmp_path)
    (sizes, room), given = on_a_gpu, [f"{a} {b}" for a in WORDS for b in WORDS][-34:]
    room[0], automatic = fits, encoders.PretrainedEncoders("auto", no_progress)
    found = automatic.texts(str(tmp_path), given, 34)
    np.testing.assert_allclose(found, texts(tmp_path, given), atol=1e-5)
    assert (sizes, "ran on the CPU" in str(automatic.notes)) == (tried, not fits)


def test_labelling_new_rows_follows_the_chosen_device(tmp_path, sentences, on_a_gpu):
    text_model(tmp_path / "encoder")
    options = {"clusters": 2, "text_encoder": tmp_path / "encoder", "device": "cpu"}
    (project := Project.create(tmp_path / "p", sentences[["text"]], **options)).refine()
    project.save_model(tmp_path / "model")
    for model in (
        project,
        load_model(tmp_path / "p"),
        load_model(tmp_path / "model", device="cpu"),
    ):
        model.predict(TEXTS)
    assert on_a_gpu[0] == []
    load_model(tmp_path / "p", device="mps").predict(TEXTS)
    assert on_a_gpu[0] == [3]


def test_any_error_of_a_gpu_leaves_the_encoding_to_the_cpu(tmp_path, on_a_gpu, monkeypatch):
    text_model(tmp_path)
    monkeypatch.setattr(devices, "_failures", {})
    on_a_gpu[1][0] = None  # so that it raises a TypeError
    automatic = encoders.PretrainedEncoders("auto", no_progress)
    np.testing.assert_array_equal(automatic.texts(str(tmp_path), TEXTS, 3), texts(tmp_path))
    assert "the GPU failed" in automatic.notes[0]


def test_copies_are_encoded_once_however_far_apart(tmp_path, monkeypatch):
    text_model(tmp_path / "texts")
    image_model(tmp_path / "images", transformers.DeiTModel, transformers.DeiTConfig)
    monkeypatch.setattr(encoders, "TEXTS_A_BLOCK", 2)
    run, sizes = encoders.PretrainedEncoders._run, []
    monkeypatch.setattr(
        encoders.PretrainedEncoders,
        "_run",
        lambda *given: sizes.append(len(given[2])) or run(*given),
    )
    table, order = {"roles": {"text": "text"}, "verbatim": True}, [0, 1, 2, 2, 1, 0] * 3
    of_texts = build(
        pd.DataFrame({"text": TEXTS}).iloc[order], text_encoder=tmp_path / "texts", **table
    )
    of_images = build(NOISE[order], image_encoder=tmp_path / "images")
    assert sum(sizes) == 6
    for dataset, alone in [
        (of_texts, texts(tmp_path / "texts")),
        (of_images, images_after_a_restart(tmp_path / "images")),
    ]:
        np.testing.assert_allclose(*dataset.features.encoded.values(), alone[order], atol=1e-5)


def test_a_model_labels_alike_in_either_precision(tmp_path, sentences, monkeypatch):
    project = Project.create(tmp_path / "p", sentences[["text"]], clusters=4)
    project.refine()
    project.save_model(tmp_path / "model")
    low = texts(TEXT_ENCODER, [*sentences["text"]])
    monkeypatch.setattr(devices, "has_bfloat16", lambda: False)
    encoders._text_network.cache_clear()
    gaps = np.linalg.norm(texts(TEXT_ENCODER, [*sentences["text"]]) - low, axis=1)
    assert 1e-4 < gaps.max() < 0.02
    assert np.array_equal(load_model(tmp_path / "model").predict(sentences), project.labels())


def test_an_encoder_that_low_precision_would_change_keeps_its_own(tmp_path, monkeypatch):
    model = text_model(tmp_path)
    monkeypatch.setattr(encoder_networks, "_MOST_ROUNDING", 0)
    expected = model.encode(TEXTS, normalize_embeddings=True)
    np.testing.assert_allclose(texts(tmp_path), expected, atol=1e-6)
