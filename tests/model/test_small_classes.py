"""Classes with fewer rows than a list of neighbours has places, far from one large class."""

import numpy as np
import pytest

from linkwise import Project
from linkwise.core.grouping.nearest import nearest
from linkwise.core.grouping.regions import cut_regions
from linkwise.core.metrics import accuracy


def classes(sizes):
    truth = np.repeat(range(len(sizes)), sizes)
    return 10 * np.eye(5)[truth] + np.random.default_rng(0).normal(size=(len(truth), 5)), truth


def regions_of(x):
    return cut_regions(
        x, x, nearest(x, x, 16)[:, 1:], np.arange(len(x)), 320, np.random.default_rng(0)
    )


def test_the_tree_parts_small_far_classes_before_it_cuts_the_large_one():
    x, truth = classes([300, 9, 5])
    regions = regions_of(x)
    assert accuracy(truth, regions.branches(3)[regions.of_row]) == 1


def test_a_far_row_or_two_weigh_no_more_than_others():
    assert not regions_of(classes([300, 2, 1])[0]).extra_size.any()


def test_an_island_that_is_set_aside_takes_up_no_room():
    x, truth = classes([300, 9])
    regions = regions_of(x)
    assert regions.extra_size.any() and not regions.without(truth == 1).extra_size.any()


@pytest.mark.full_size("sampler")
@pytest.mark.parametrize("clusters", [3, None])
def test_small_far_classes_are_clusters_of_their_own(tmp_path, clusters):
    x, truth = classes([300, 9, 5])
    project = Project.create(tmp_path / "p", x, clusters=clusters)
    project.refine()
    labels = project.labels()
    for small in (truth == 1, truth == 2):
        assert np.array_equal(labels == labels[small][0], small)
