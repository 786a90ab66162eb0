"""Which images get a pretrained encoder by default."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_digits, load_sample_images

from linkwise import Project
from linkwise.core.data.features.encoding_time import encoding_seconds
from linkwise.core.data.features.photographs import default_image_encoder
from linkwise.core.data.features.pretrained import IMAGE_ENCODER, PIXELS, TEXT_ENCODER
from linkwise.core.store.store import Store

from ..in_memory import look

RNG = np.random.default_rng(0)
PHOTOS = np.array(
    [
        scene[top : top + 160 : 5, left : left + 160 : 5]
        for scene in load_sample_images().images
        for top in range(0, 260, 60)
        for left in range(0, 480, 100)
    ]
)
DIGITS = np.pad(np.kron(load_digits().images[:50] * 15, np.ones((3, 3))), [(0, 0), (4, 4), (4, 4)])
ON_COLOURS = np.maximum(DIGITS[..., None], RNG.integers(128, size=(50, 1, 1, 3)))


def chosen(data):
    source, found = look(data)
    return default_image_encoder(source, [*found.learned])


@pytest.mark.parametrize(
    ("images", "encoder"),
    [
        (PHOTOS, IMAGE_ENCODER),
        (PHOTOS.mean(3), IMAGE_ENCODER),
        (PHOTOS[:, ::4, ::4], PIXELS),
        (DIGITS, PIXELS),
        (ON_COLOURS, PIXELS),
        ((200 - DIGITS / 2 + RNG.normal(0, 8, DIGITS.shape)).clip(0, 255), PIXELS),
        (RNG.integers(256, size=PHOTOS.shape), PIXELS),
    ],
    ids=["photos", "grey", "tiny", "digits", "digits on colours", "digits on paper", "noise"],
)
def test_what_images_show_decides_in_an_array_a_folder_or_a_table(tmp_path, images, encoder):
    paths = [tmp_path / f"{number}.jpg" for number in range(len(images))]
    for path, pixels in zip(paths, images, strict=True):
        Image.fromarray(pixels.astype(np.uint8)).save(path)
    table = pd.DataFrame({"image": map(str, paths)})
    assert [*map(chosen, (images / 255, tmp_path, table))] == [encoder] * 3


def test_a_project_keeps_its_encoder_whatever_is_appended(tmp_path):
    Project.create(tmp_path / "p", ON_COLOURS[:5]).append(PHOTOS)
    assert Store(tmp_path / "p").data().recipe.shape == [32, 32, 3]


def test_the_estimate_follows_the_amount_to_encode(monkeypatch):
    def seconds(data, encoder):
        source, found = look(data)
        return encoding_seconds(source, [*found.learned], encoder)

    monkeypatch.setattr("linkwise.core.data.features.encoding_time._operations_a_second", lambda: 1)
    texts = [f"this is text number {number} of a great many" for number in range(3000)]
    short = seconds(texts, TEXT_ENCODER)
    assert 8 * short < seconds([text * 10 for text in texts], TEXT_ENCODER) < 11 * short
    assert seconds(PHOTOS, IMAGE_ENCODER) == pytest.approx(5 * seconds(PHOTOS[:10], IMAGE_ENCODER))
    assert seconds(PHOTOS, PIXELS) is None
