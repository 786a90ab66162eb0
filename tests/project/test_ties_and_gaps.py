"""Ties, gaps, copies and empty rows do not bend the first clustering."""

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

from linkwise import Project, load_model
from linkwise.core.data.features.recipe import Recipe
from linkwise.core.model.neighbours import nearest_neighbours, neighbour_lists
from linkwise.core.records import no_progress
from linkwise.core.store.store import Store

from ..in_memory import build, new_features

TOPICS = [
    ["parcel", "courier", "depot", "address", "driver", "van"],
    ["bill", "refund", "card", "fee", "receipt", "tax"],
    ["screen", "login", "button", "menu", "update", "font"],
]


def ratings(gaps):
    rng, truth = np.random.default_rng(0), np.arange(450) % 3
    usual = np.array([[1, 5, 2, 4, 1], [5, 2, 1, 5, 3], [3, 2, 5, 1, 5]])
    values = np.rint(usual[truth] + 0.45 * rng.normal(size=(450, 5))).clip(1, 5)
    values[rng.random(values.shape) < gaps] = np.nan
    return pd.DataFrame(values, columns=[*"abcde"]), truth


def ticks():
    rng, truth = np.random.default_rng(0), np.arange(450) % 3
    values = (truth[:, None] == np.arange(9) // 3) ^ (rng.random((450, 9)) < 0.05)
    return pd.DataFrame(values.astype(int)).add_prefix("q"), truth


def complaints(*others):
    rng = np.random.default_rng(0)
    words = (" and ".join(rng.choice(TOPICS[row % 3], 3, replace=False)) for row in range(150))
    return pd.DataFrame({"answer": [*(f"my {each} went wrong" for each in words), *others]})


def commonest(labels, truth):
    """Each class's main cluster, which must hold nearly all of it."""
    shares = pd.crosstab(truth, labels, normalize="index")
    assert shares.max(axis=1).min() > 0.93
    return shares.idxmax(axis=1).tolist()


@pytest.mark.parametrize(
    "made", [ratings(0), ratings(0.15), ticks()], ids=["full", "gaps", "ticks"]
)
def test_short_scales_fall_into_their_groups(tmp_path, made):
    table, truth = made
    project = Project.create(tmp_path / "p", table, clusters=3)
    project.refine()
    assert len(set(commonest(project.labels(), truth))) == 3


def test_topics_stay_apart_from_each_other_and_from_stock_answers(tmp_path):
    table = complaints(*["No comment"] * 100, *["Nothing"] * 50)
    project = Project.create(tmp_path / "p", table, roles={"answer": "text"}, text_encoder="tfidf")
    project.refine()
    labels = project.labels()
    topics = set(commonest(labels[:150], np.arange(150) % 3))
    assert len(topics) == 3 and not set(labels[:150]) & set(labels[150:])


@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray])
def test_a_gap_gets_the_level_that_the_other_columns_suggest(form):
    table, whole = form(ratings(0.1)[0]), ratings(0)[0].to_numpy()
    dataset = build(table)
    values, recipe = dataset.features.values, dataset.features.recipe
    filled = values / recipe.scaling.weight + recipe.scaling.mean
    assert np.allclose(filled, filled.round(), atol=1e-4)
    assert np.abs(filled - whole)[np.isnan(np.asarray(table))].mean() < 0.5
    assert np.array_equal(new_features(dataset, table[:40]), values[:40])
    assert np.array_equal(Recipe.load(recipe.arrays()).filling.slopes, recipe.filling.slopes)


def test_a_copy_lists_its_original_first_and_no_row_twice():
    points = torch.from_numpy(np.random.default_rng(0).normal(size=(100, 3)).astype(np.float32))
    originals = np.repeat([3, 7, 9], [1, 4, 40])
    lists = neighbour_lists(torch.cat([points, points[originals]]), np.arange(145), no_progress)
    assert lists[100:, 0].tolist() == originals.tolist()
    assert lists[[3, 7, 9], 0].tolist() == [100, 101, 105]
    assert all(len({row, *listed}) == 1 + len(listed) for row, listed in enumerate(lists))
    plain = (
        find(points, np.arange(100), no_progress) for find in (neighbour_lists, nearest_neighbours)
    )
    assert np.array_equal(*plain)


def test_a_row_is_blank_only_if_every_learned_column_is_empty(tmp_path):
    Image.new("RGB", (8, 8), "red").save(tmp_path / "red.png")
    full = [[number, "ab"[number % 2], f"[{number}, 1]", "red.png", "x"] for number in range(1, 6)]
    sparse = [[3, "", "", "", ""], ["", "a", "", "", ""], ["", "", "", "red.png", ""]]
    empty = [["", "", "", "", "x"], ["lots", "n/a", "", "lost.png", "x"]]
    roles = {"n": "number", "c": "category", "v": "vector", "i": "image", "note": "ignored"}
    pd.DataFrame([*full, *sparse, *empty], columns=[*roles]).to_csv(tmp_path / "t.csv", index=False)
    Project.create(tmp_path / "p", tmp_path / "t.csv", roles=roles)
    data = Store.open(tmp_path / "p").data()
    assert np.flatnonzero(data.blank).tolist() == [8, 9]
    assert any(note.endswith("is empty: 2 rows.") for note in data.notes)


def test_an_array_s_row_is_blank_if_it_is_all_gaps():
    values = np.random.default_rng(0).normal(size=(20, 3))
    values[4] = values[6, 0] = np.nan
    assert np.flatnonzero(build(values).features.blank).tolist() == [4]


@pytest.fixture
def with_empty_texts(tmp_path):
    project = Project.create(
        tmp_path / "p", complaints(*[""] * 60), clusters=3, text_encoder="tfidf"
    )
    project.refine()
    return project


def test_a_model_puts_empty_rows_in_no_cluster(tmp_path, with_empty_texts):
    with_empty_texts.save_model(tmp_path / "model.safetensors")
    model, new = (
        load_model(tmp_path / "model.safetensors"),
        pd.DataFrame({"answer": ["van", "", None]}),
    )
    assert (model.predict(new) == -1).tolist() == [False, True, True]
    assert model.predict_table(new)["cluster_name"][1] == "Set aside"
    assert any(note.endswith("2 rows.") for note in model.apply(new, tmp_path / "out.csv"))


def test_empty_rows_are_in_no_topic(with_empty_texts):
    labels = with_empty_texts.labels()
    assert len(set(commonest(labels[:150], np.arange(150) % 3))) == 3
    assert set(labels[150:]) == {-1}
