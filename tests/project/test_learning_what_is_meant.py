"""The answers decide what "alike" means. The reports are made up: what happened, and to what."""

import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

from linkwise import Project, load_model
from linkwise.core.experiments.simulation import SimulatedAnswerer
from linkwise.core.metrics import accuracy

from .. import five_blobs
from ..reports import PARTS, reports

TEXTS, PART = reports(600, 1)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports") / "p"
    Project.create(folder, TEXTS, text_encoder="tfidf").refine()
    return folder


@pytest.fixture
def project(first, tmp_path):
    return Project.open(shutil.copytree(first, tmp_path / "p"))


def answer_rows(project, truth, count, names=()):
    answerer = SimulatedAnswerer(truth, names=names)
    for given in range(1, count + 1):
        answerer.assign_next(project)
        if given % 20 == 0:
            project.refine()


def confidence(project):
    return project._state.current().clustering.confidence


def test_rows_teach_a_grouping_that_cuts_across_the_clusters(project, tmp_path):
    assert accuracy(PART, project.labels()) < 0.4
    answer_rows(project, PART, 40, PARTS)
    assert accuracy(PART, project.labels()) > 0.97
    assert confidence(project).mean() > 0.85

    said = project.describe("knee").learned_from
    assert "their words" in said or "the group's wording" in said
    assert '"knee"' in said and '"finger"' not in said

    project.save_model(tmp_path / "model")
    new, part = reports(200, 2)
    found = load_model(tmp_path / "model").predict_table(new)
    assert np.mean(found["cluster_name"] == np.array(PARTS)[part]) > 0.95
    assert found["confidence"].mean() == pytest.approx(confidence(project).mean(), abs=0.05)
    assert b"shoulder" not in b"".join(
        each.tobytes() for each in project.model()._network.values()
    ), "the network holds no word"


def test_words_count_without_a_telling_name(project):
    answer_rows(project, PART, 80)
    assert accuracy(PART, project.labels()) > 0.75


def test_the_hits_of_a_search_do_not_speak_for_the_other_rows(project):
    project.assign(np.flatnonzero(PART == 0)[:120], "Knee")
    project.refine()
    in_group = project.labels() == project.labels()[PART == 0][0]
    assert in_group[PART != 0].mean() < 0.06
    assert in_group[PART == 0][120:].mean() > 0.6


def test_the_answers_decide_which_columns_matter(tmp_path):
    points = make_blobs(900, 8, centers=5, random_state=0)[0]
    table = pd.DataFrame(points).add_prefix("c").assign(age=np.random.default_rng(0).random(900))
    truth = np.digitize(table["age"], [0.33, 0.67])
    (project := Project.create(tmp_path / "p", table)).refine()
    answer_rows(project, truth, 60)
    assert accuracy(truth, project.labels()) > 0.9
    assert project.describe("class 1").learned_from.endswith("apart: age.")


@pytest.fixture(scope="module")
def cloud_folder(tmp_path_factory):
    """One cloud with no clusters, which the user cuts in two by a column."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(1200, 8))).add_prefix("c")
    Project.create(folder := tmp_path_factory.mktemp("cloud") / "p", table).refine()
    return folder, (table["c3"] > 0).to_numpy(int)


@pytest.fixture
def cloud(cloud_folder, tmp_path):
    return Project.open(shutil.copytree(cloud_folder[0], tmp_path / "p")), cloud_folder[1]


def test_data_without_clear_clusters_starts_with_a_dozen_and_learns_from_pairs(cloud):
    project, truth = cloud
    assert len(project.clusters()) >= 10
    answerer = SimulatedAnswerer(truth)
    for given in range(1, 61):
        answerer.answer_next(project)
        if given % 20 == 0:
            project.refine()
    labels, answers = project.labels(), project.answers()
    assert accuracy(truth, labels) > 0.9
    assert ((labels[answers["a"]] == labels[answers["b"]]) == (answers["kind"] == "must")).all()
    project.refine()
    assert np.array_equal(project.labels(), labels)


@pytest.mark.parametrize("kind", ["must", "cannot"])
def test_one_pair_on_such_data_moves_more_than_its_rows_until_it_is_retracted(cloud, kind):
    project = cloud[0]
    before = project.labels()
    a, b = project.describe(0).typical[0], project.describe(int(kind == "must")).typical[-1]
    id = project.answer(a, b, kind)
    project.refine()
    after = project.labels()
    assert (after[a] == after[b]) == (kind == "must")
    assert 10 < np.sum(after != before) < 0.4 * len(before)
    project.answer(*project.describe(5).typical[:2], "must")  # so that no earlier version will do
    project.refine()
    project.retract(id)
    project.refine()
    assert np.mean(project.labels() == before) > 0.9
    assert set(project.labels()) <= set(before)


def test_labels_for_only_some_classes_leave_the_other_clusters(tmp_path):
    project = Project.open(five_blobs.first_version(tmp_path / "p", None))
    for group in (0, 3):
        project.assign(five_blobs.rows_of(group)[:10], f"class {group}")
    project.assign(five_blobs.rows_of(1)[0], "class 1")
    project.refine()
    assert accuracy(five_blobs.TRUTH, project.labels()) == 1


def test_copies_are_asked_about_once_and_follow_each_other_unless_they_are_parted(tmp_path):
    points = np.r_[five_blobs.POINTS, np.tile([[6.0, 20, 0]], (40, 1))]
    (project := Project.create(tmp_path / "p", points)).refine()
    assert sum(each.row >= 400 for each in project.group_questions(300)) == 1

    far = project.labels()[3]
    project.assign(417, int(far))
    project.refine()
    assert set(project.labels()[400:]) == {far}
    assert all(each.row < 400 for each in project.group_questions(300))

    project.answer(400, 401, "cannot")
    norms = []
    for _ in range(12):
        project.refine()
        norms.append(np.linalg.norm(project._state.current().clustering.embedding, axis=1).max())
    assert project.labels()[400] != project.labels()[401]
    assert set(project.labels()[402:]) == {far}
    assert norms[-1] < 2 * norms[0]
