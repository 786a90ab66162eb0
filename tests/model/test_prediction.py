import numpy as np
import pytest

from linkwise import Project
from linkwise.core.model import prediction


def assigned_project(folder, rows, groups):
    project = Project.create(folder, rows)
    for group in np.unique(groups):
        project.assign(groups == group, str(group))
    project.refine()
    return project


def share_right(project, rows, groups):
    names = project.names()
    return np.mean([names[each] for each in project.predict(rows)] == groups.astype(str))


def test_small_groups_in_many_dimensions_take_new_rows_by_their_nearness(tmp_path):
    rng, groups = np.random.default_rng(0), np.arange(900) % 10
    rows = 0.4 * rng.normal(size=(10, 150))[groups] + rng.normal(size=(900, 150))
    project = assigned_project(tmp_path / "p", rows[:150], groups[:150])
    weighed = share_right(project, rows[150:], groups[150:])
    assert project.predict(rows[:150]).tolist() == project.labels().tolist()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prediction, "_DISTANCE_WEIGHTS", ())
        assert weighed > share_right(project, rows[150:], groups[150:]) + 0.03


def test_groups_that_cut_across_the_features_are_left_to_the_network(tmp_path):
    rows = np.random.default_rng(0).normal(size=(300, 2))
    project = assigned_project(tmp_path / "p", rows, (np.sin(3 * rows[:, 0]) > 0.5).astype(int))
    assert "distance_weight" not in project.model()._network
