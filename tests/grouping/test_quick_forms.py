"""Searches that avoid a square or a cube of the regions, beside the plain ones."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from linkwise.core.grouping.consensus import align
from linkwise.core.grouping.prior import WEIGHTS, Branches


@pytest.mark.parametrize("strays", [0.05, 0.4, 1])
def test_each_draw_is_matched_to_the_groups_as_well_as_it_can_be(strays):
    rng = np.random.default_rng(0)
    groups, share = np.arange(60) % 8, rng.dirichlet(np.ones(60))
    named = np.where(rng.random((20, 60)) < strays, rng.integers(11, size=(20, 60)), groups)
    draws = (named[:, :, None] == named[:, None]).argmax(2)  # each goes by its first region
    for draw, aligned in zip(draws, align(draws, share, groups).aligned, strict=True):
        shared = np.zeros((60, 8))
        np.add.at(shared, (draw, groups), share)
        best = shared[linear_sum_assignment(shared, maximize=True)].sum()
        assert share[aligned == groups].sum() == pytest.approx(best)
        assert len({*aligned[aligned >= 0]}) == min(len({*draw}), 8)


def test_each_merge_is_the_likeliest_of_all():
    rng = np.random.default_rng(0)
    edges = rng.random((40, 40)) ** 8
    branches = Branches(rng.dirichlet(np.ones(40)), *rng.normal(size=(2, 40, 3)), edges + edges.T)
    for small, large, log_odds in branches.merges():
        alive = np.flatnonzero(branches.alive)
        every = np.array([np.logaddexp(*WEIGHTS @ branches.measures(each)) for each in range(40)])
        np.fill_diagonal(every, -np.inf)
        assert small != large and log_odds[large] == pytest.approx(
            every[np.ix_(alive, alive)].max()
        )
