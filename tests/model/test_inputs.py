"""What the default method's encoder is given."""

import numpy as np
import pytest
import torch
from scipy.spatial.distance import pdist
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

from linkwise.core.model.inputs import apply_inputs, fit_reduced_inputs

CPU = torch.device("cpu")


def reduce(features):
    features = np.asarray(features, np.float32)
    fitted = fit_reduced_inputs(features, 64, CPU, np.random.default_rng(0))
    return apply_inputs(fitted, features, CPU).numpy()


def share_with_a_like_neighbour(x, kinds):
    nearest = NearestNeighbors(n_neighbors=1).fit(x).kneighbors(return_distance=False)[:, 0]
    return np.mean(kinds[nearest] == kinds)


def test_images_are_alike_by_shape_rather_than_by_brightness():
    rng = np.random.default_rng(0)
    upright = np.arange(40) % 2 == 0
    images = np.zeros((40, 16, 16))
    for image, is_upright in zip(images, upright, strict=True):
        place = rng.integers(5, 9)
        (image.T if is_upright else image)[place : place + 2, 2:-2] = rng.uniform(0.2, 0.3)
        image += rng.uniform(0, 3)
    assert share_with_a_like_neighbour(images.reshape(40, -1), upright) < 0.9
    assert share_with_a_like_neighbour(reduce(images), upright) == 1


def test_images_of_one_shape_are_told_apart_by_colour():
    channel = np.arange(30) % 3
    images = np.random.default_rng(0).normal(0, 0.01, (30, 12, 12, 3))
    images[np.arange(30), 3:9, 3:9, channel] += 1
    assert share_with_a_like_neighbour(reduce(images), channel) == 1


@pytest.mark.parametrize("shape", [(1, 2), (2, 2), (3, 40), (150, 90, 3), (9, 9, 4)])
def test_images_of_any_size_give_inputs_of_unit_scale(shape):
    x = reduce(np.random.default_rng(0).random((20, *shape)))
    assert np.square(x).mean() == pytest.approx(1, abs=0.01)


def test_in_a_table_a_column_that_parts_groups_gains_on_those_that_only_vary():
    rng = np.random.default_rng(0)
    kinds = np.arange(600) % 2
    sizes = rng.normal(size=(600, 4))
    table = np.c_[np.repeat(sizes, 5, axis=1), kinds + rng.normal(0, 0.05, 600)]

    def gap_between_kinds(x):
        return np.square(x[kinds == 0].mean(0) - x[kinds == 1].mean(0)).sum() / x.var(0).sum()

    assert gap_between_kinds(reduce(scale(table))) > 1.5 * gap_between_kinds(scale(table))


def test_in_a_table_columns_of_noise_do_not_scatter_the_groups():
    rng = np.random.default_rng(0)
    kinds = np.arange(900) % 6
    telling = kinds[:, None] + rng.normal(0, 0.25, (900, 6))
    table = scale(np.c_[telling, rng.exponential(size=(900, 14))])
    assert share_with_a_like_neighbour(table, kinds) < 0.85
    assert share_with_a_like_neighbour(reduce(table), kinds) > 0.92


def test_an_embedding_keeps_its_own_distances():
    vectors = np.random.default_rng(0).normal(size=(200, 30)) / np.arange(1, 31)
    ratios = pdist(reduce(vectors)) / pdist(vectors)
    np.testing.assert_allclose(ratios, ratios.mean(), rtol=1e-3)
