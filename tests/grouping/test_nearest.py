import numpy as np
import pytest
from scipy.spatial.distance import cdist

from linkwise.core.grouping.nearest import nearest


@pytest.mark.parametrize("rows", [0, 1, 700])
@pytest.mark.parametrize(("among", "count"), [(1, 1), (9, 9), (203, 2), (1999, 1), (1999, 21)])
def test_the_nearest_points_are_those_of_a_full_sort(rows, among, count):
    rng = np.random.default_rng(0)
    asked, points = rng.normal(size=(rows, 6)), rng.normal(size=(among, 6))
    assert np.array_equal(nearest(asked, points, count), cdist(asked, points).argsort(1)[:, :count])
