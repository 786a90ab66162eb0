"""The default method on made-up groups of awkward shapes, with simulated answers."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from linkwise import LinkwiseError, Project
from linkwise.core.metrics import accuracy

from ..answering import review

pytestmark = [pytest.mark.slow, pytest.mark.full_size("sampler")]


def islands(folder, sizes, clusters):
    x, truth = make_blobs(sizes, n_features=8, cluster_std=0.5, random_state=0)
    project = Project.create(folder / "islands", x, clusters=clusters)
    project.refine()
    return project, truth


def test_right_answers_about_misplaced_rows_are_not_reported_as_mistakes(tmp_path):
    x, truth = make_blobs(4000, n_features=2, centers=[[0, 0], [9, 9]], random_state=0)
    project = Project.create(tmp_path / "islands", x, clusters=2)
    exceptions = np.random.default_rng(0).choice(len(x), 25, replace=False)
    for row, other in zip(np.setdiff1d(range(len(x)), exceptions), exceptions, strict=False):
        project.answer(row, other, "cannot" if truth[row] == truth[other] else "must")
    assert project.refine().error_rate is None


def test_questions_run_out_only_when_the_pairs_do(tmp_path):
    project, _ = islands(tmp_path, [4, 4], 2)
    asked = []
    while questions := project.questions(3):
        for question in questions:
            project.answer(question.a, question.b, "unsure")
            asked.append((question.a, question.b))
    assert sorted(asked) == list(combinations(range(8), 2))
    assert project.questions(by="someone else")


def test_questions_leave_out_what_answers_imply(tmp_path):
    project, _ = islands(tmp_path, [4, 4], 2)
    for a, b, kind in [(0, 1, "must"), (1, 2, "must"), (2, 3, "cannot")]:
        project.answer(a, b, kind)
    assert all(max(q.a, q.b) > 3 for q in project.questions(22))


@pytest.mark.parametrize(
    ("sizes", "answers"), [([10, 10, 10], 10), ([100, 100, 100], 10), ([900, 900, 15], 25)]
)
def test_small_data_and_small_classes_are_found(tmp_path, sizes, answers):
    project, truth = islands(tmp_path, sizes, 3)
    review(project, truth, answers)
    assert accuracy(truth, project.labels()) == 1


def test_many_copies_of_a_few_rows_cluster_as_the_rows_do(tmp_path):
    x, truth = make_blobs(24, n_features=5, centers=3, cluster_std=0.5, random_state=0)
    project = Project.create(tmp_path / "copies", np.tile(x, (40, 1)), clusters=3)
    project.refine()
    assert accuracy(np.tile(truth, 40), project.labels()) == 1


def test_more_clusters_than_different_rows_is_refused(tmp_path):
    project = Project.create(tmp_path / "copies", np.tile(np.eye(3), (10, 1)), clusters=5)
    with pytest.raises(LinkwiseError, match="only 3"):
        project.refine()


def test_a_fixed_number_of_clusters_survives_answers_that_merge_them(tmp_path):
    project, truth = islands(tmp_path, [60, 60, 60], 3)
    review(project, np.zeros_like(truth), 30)
    assert len(set(project.labels())) == 3


def test_without_a_number_one_is_proposed_and_answers_merge_clusters(tmp_path):
    project, truth = islands(tmp_path, [80] * 5, None)
    assert accuracy(truth, project.labels()) == 1
    review(project, np.minimum(truth, 2), 40)
    assert accuracy(np.minimum(truth, 2), project.labels()) == 1


def test_without_a_number_answers_add_a_cluster(tmp_path):
    centres = [[0, 0, 0], [2, 2, 2], [20, 0, -20], [-20, 20, 0]]
    x, truth = make_blobs([100] * 4, centers=centres, cluster_std=0.6, random_state=0)
    project = Project.create(tmp_path / "twins", x)
    assert project.refine().clusters == 3
    review(project, truth, 30)
    assert len(set(project.labels())) == 4
    assert accuracy(truth, project.labels()) > 0.98


def test_a_class_on_two_far_islands_is_joined_so_that_small_classes_get_a_cluster(tmp_path):
    centres = [[-30, -30, 0], [30, 30, 0], [0, 0, 30], [3, 3, 33], [0, 0, -30]]
    x, island = make_blobs([400, 400, 50, 50, 300], centers=centres, random_state=0)
    truth = np.maximum(island, 1)
    project = Project.create(tmp_path / "uneven", x, clusters=4)
    project.refine()
    assert accuracy(truth, project.labels()) < 0.7
    review(project, truth, 25)
    review(project, truth, 25)
    assert accuracy(truth, project.labels()) > 0.98


def test_two_far_families_of_many_groups_are_not_taken_for_two_groups(tmp_path):
    rng, truth = np.random.default_rng(0), np.arange(5000) % 200
    centres = rng.normal(size=(200, 12)) * 5 + 20 * (np.arange(200) % 2)[:, None]
    project = Project.create(tmp_path / "many", centres[truth] + 0.5 * rng.normal(size=(5000, 12)))
    project.configure(overrides={"steps": 5})
    assert 160 < project.refine().clusters < 250
