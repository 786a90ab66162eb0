import numpy as np
import pytest
import torch

from linkwise.core.model import neighbours
from linkwise.core.records import no_progress


@pytest.mark.parametrize("most_exact", [1000, 100], ids=["exact", "approximate"])
def test_a_row_outside_the_sample_lists_its_nearest_row_first(monkeypatch, most_exact):
    monkeypatch.setattr(neighbours, "_MOST_EXACT_ROWS", most_exact)
    x = torch.tensor(np.random.default_rng(0).normal(size=(900, 5))).float()
    sampled = np.arange(0, 900, 3)
    distances = torch.cdist(x.double(), x[sampled].double()).numpy()
    distances[sampled, np.arange(300)] = np.inf
    lists = neighbours.neighbour_lists(x, sampled, no_progress)
    assert np.array_equal(lists, sampled[distances.argsort(1)[:, :15]])
