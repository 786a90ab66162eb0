"""An encoder that changes under its name, in a folder or on the hub, after rows were encoded."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import constants

from linkwise import LinkwiseError, Project, load_model
from linkwise.core.data.features.pretrained import Pretrained
from linkwise.core.model import encoders
from linkwise.core.store.store import Store

from .test_encoders import TEXTS, WORDS, image_model, text_model

CHANGED = "is no longer the one that was used"
ROWS = {
    "text": [f"{one} the {other}" for one in WORDS[2:6] for other in WORDS[6:]],
    "image": np.random.default_rng(0).integers(256, size=(16, 32, 32, 3), dtype=np.uint8),
}


def put_encoder(folder, seed, role="text"):
    shutil.rmtree(folder, ignore_errors=True)
    torch.manual_seed(seed)
    if role == "text":
        text_model(folder)
    else:
        image_model(folder, transformers.ViTModel, transformers.ViTConfig)


def create(folder, encoder, role="text"):
    return Project.create(folder, ROWS[role], clusters=2, **{f"{role}_encoder": encoder})


def create_without_fingerprint(folder, encoder, role):
    """As earlier releases did."""
    take = Pretrained.with_fingerprint
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            Pretrained,
            "with_fingerprint",
            lambda step, by: replace(step, width=take(step, by).width),
        )
        return create(folder, encoder, role)


def vectors(folder):
    data = Store(folder).data()
    return data.encoded()[data.recipe.steps[0].key]


@pytest.mark.parametrize("role", ["text", "image"])
@pytest.mark.parametrize("make", [create, create_without_fingerprint])
def test_a_swapped_folder_is_refused_until_it_is_put_back(tmp_path, role, make):
    put_encoder(tmp_path / "encoder", 0, role)
    project, new = make(tmp_path / "p", tmp_path / "encoder", role), ROWS[role][:2]
    project.refine()
    project.save_model(tmp_path / "model")
    expected = project.predict(new).tolist()

    put_encoder(tmp_path / "encoder", 1, role)
    project = Project.open(tmp_path / "p")
    uses = [project.append, project.predict, load_model(tmp_path / "model").predict]
    if role == "text":
        uses.append(lambda rows: project.similar(rows[0]))
    for use in uses:
        with pytest.raises(LinkwiseError, match=CHANGED):
            use(new)
    assert len(project) == 16

    put_encoder(tmp_path / "encoder", 0, role)
    assert load_model(tmp_path / "model").predict(new).tolist() == expected
    project.append(new)
    np.testing.assert_allclose(vectors(tmp_path / "p")[16:], vectors(tmp_path / "p")[:2], atol=1e-5)
    assert Store(tmp_path / "p").data().recipe.steps[0].fingerprint


def test_the_same_encoder_in_bfloat16_is_accepted(tmp_path):
    model = text_model(tmp_path / "encoder")
    project = create(tmp_path / "p", tmp_path / "encoder")
    model.to(torch.bfloat16).save(str(tmp_path / "rounded"))
    shutil.rmtree(tmp_path / "encoder")
    (tmp_path / "rounded").rename(tmp_path / "encoder")
    project.append(ROWS["text"][:2])
    found = vectors(tmp_path / "p")
    assert 1e-4 < np.abs(found[16:] - found[:2]).max() < 0.02


def test_choosing_a_changed_encoder_again_encodes_every_row_with_it(tmp_path):
    put_encoder(tmp_path / "encoder", 0)
    project = create(tmp_path / "p", tmp_path / "encoder")
    put_encoder(tmp_path / "encoder", 1)
    project.revise(text_encoder="tfidf")
    project.revise(text_encoder=tmp_path / "encoder")
    create(tmp_path / "fresh", tmp_path / "encoder")
    np.testing.assert_array_equal(vectors(tmp_path / "p"), vectors(tmp_path / "fresh"))


def test_a_project_keeps_its_revision_when_the_hub_moves_on(tmp_path, monkeypatch):
    def publish(commit, seed):
        put_encoder(downloads / "snapshots" / commit, seed)
        (downloads / "refs" / "main").write_text(commit)
        encoders._text_network.cache_clear()

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    downloads = tmp_path / "models--someone--tiny"
    (downloads / "refs").mkdir(parents=True)
    publish("a" * 40, 0)
    project = create(tmp_path / "p", "someone/tiny")

    publish("b" * 40, 1)
    project.append(ROWS["text"][:2])
    np.testing.assert_allclose(vectors(tmp_path / "p")[16:], vectors(tmp_path / "p")[:2], atol=1e-5)
    create(tmp_path / "later", "someone/tiny")
    assert Store(tmp_path / "later").data().recipe.steps[0].revision == "b" * 40

    shutil.rmtree(downloads / "snapshots" / ("a" * 40))
    with pytest.raises(LinkwiseError, match=CHANGED):
        project.append(TEXTS)
    publish("c" * 40, 0)  # the first weights again, as after an edit of the model's card
    project.append(TEXTS)
