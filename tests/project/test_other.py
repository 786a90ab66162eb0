import numpy as np
import pandas as pd
import pytest

from linkwise import Project, load_model


@pytest.fixture
def project(refined_folder):
    project = Project.open(refined_folder)
    project.configure(overrides={"steps": 20})
    return project


def rows_named(project, name="Other"):
    project.refine()
    return np.flatnonzero(pd.Series(project.labels()).map(project.names()) == name).tolist()


@pytest.mark.parametrize("method", ["guided", "sdec"])
def test_other_holds_just_its_own_rows_and_takes_no_cluster(project, blobs, tmp_path, method):
    project.configure(method=method)
    project.refine()
    before, rows = project.labels(), [*range(0, 75, 3)]
    project.assign(rows[:20], " OTHER ")
    project.assign(rows[20:], "other")
    assert rows_named(project) == rows
    assert np.array_equal(np.delete(project.labels(), rows), np.delete(before, rows))
    assert all(project.labels()[0] not in each.offered for each in project.group_questions(3))

    project.save_model(tmp_path / "model")
    model = load_model(tmp_path / "model")
    assert np.array_equal(model.predict(blobs), project.labels())
    assert model.predict_table(blobs[:1])["cluster_name"].tolist() == ["Other"]
    assert model.predict(blobs[:1].assign(a=blobs["a"][0] + 0.1)) == before[0]


def test_rows_leave_other_by_undo_and_by_assignment_and_appended_ones_never_join(project, blobs):
    before = project.labels()
    project.assign([0, 1, 3], "Other", by="Ana")
    project.assign(1, int(before[2]), by="Ana")
    project.append(blobs[:6].assign(a=blobs["a"][:6] + 0.01))
    assert rows_named(project) == [0, 3] and project.labels()[1] == before[2]
    project.undo(by="Ana")
    project.undo(by="Ana")
    assert rows_named(project) == [] and np.array_equal(project.labels()[:120], before)


def test_a_row_that_is_taken_out_of_other_returns_to_the_group_that_took_its_cluster(project):
    project.configure(clusters=None)
    project.refine()
    project.assign([0, 3, 6, 9, 1, 4, 7, 10], "Insects")
    first = project.assign(13, "Other")
    project.assign(2, "Other")
    assert len(rows_named(project, "Insects")) == 79
    project.retract(first)
    assert len(rows_named(project, "Insects")) == 80


def test_other_can_be_moved_to_merged_and_split_like_any_group(project):
    ant, bee, cat = project.labels()[:3].tolist()
    project.assign([0, 3], "Other")
    project.refine()
    other = int(project.labels()[0])
    project.move([1], other, exact=True)
    project.merge(other, cat)
    assert rows_named(project) == sorted([0, 1, 3, *range(2, 120, 3)])
    assert {*project.names()} == {ant, bee, other}

    cats = project.split(other, range(2, 120, 3)).cluster
    assert rows_named(project) == [0, 1, 3] and {*project.labels()[2::3]} == {cats}
    project.rename(ant, "Ants")
    project.merge(ant, other)
    project.assign(4, "Other")
    assert rows_named(project) == [4] and {*project.labels()[[0, 1, 3]]} == {ant}
    assert len(project.names()) == 4


def test_other_survives_an_export_of_the_answers(project, new_folder, tmp_path):
    project.assign([0, 3], "Other")
    project.export_answers(tmp_path / "answers.csv")
    (copy := Project.open(new_folder)).import_answers(tmp_path / "answers.csv")
    assert rows_named(copy) == [0, 3] and len(copy.names()) == 4


def test_a_known_label_called_other_stays_an_ordinary_group(tmp_path, blobs):
    known = blobs["kind"].replace("cat", "other").where(blobs.index < 30)
    project = Project.create(tmp_path / "p", blobs.assign(kind=known), known="kind", clusters=3)
    project.assign(32, "Other")
    assert rows_named(project, "other") == [*range(2, 120, 3)]


def test_confidence_stays_low_for_a_far_row_however_its_cluster_is_split(tmp_path, blobs):
    table = blobs.drop(columns="kind")
    table.loc[6] += 4 * (table.loc[0] - table.mean()) / np.linalg.norm(table.loc[0] - table.mean())
    project = Project.create(tmp_path / "p", table, clusters=3)
    project.refine()
    for _ in range(2):
        cluster = project.labels()[6]
        members = np.flatnonzero(project.labels() == cluster)
        project.split(cluster, members[members != 6][::3])
        project.refine()
        confidence = project._state.current().clustering.confidence
        assert confidence[6] < 0.1 and np.quantile(confidence[1::3], 0.1) > 0.8
    found = project.model().predict_table(table)["confidence"]
    np.testing.assert_allclose(found, confidence, atol=1e-4)
