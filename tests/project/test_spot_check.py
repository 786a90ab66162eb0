import shutil

import numpy as np
import pandas as pd
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.project import assignments, spot_checks
from linkwise.core.store.log_writer import Author

KINDS = ["ant", "bee", "cat"]


@pytest.fixture
def project(refined_folder, monkeypatch):
    """Every row is in the group that is named after its kind. The draw is always the same."""
    monkeypatch.setattr("secrets.randbits", lambda bits: 1)
    project = Project.open(refined_folder)
    for cluster, name in zip(project.labels(), KINDS, strict=False):
        project.rename(cluster, name)
    return project


def check(project, count, said=lambda row: KINDS[row % 3]):
    rows = project.spot_check_rows(count)
    for row in rows:
        project.spot_check(row, said(row))
    return np.array(rows)


def exported(project, folder):
    project.export(folder / "out.csv")
    return pd.read_csv(folder / "out.csv")


def test_before_any_verdict_the_estimate_is_the_models_own(project, tmp_path):
    project.spot_check(project.spot_check_rows()[0], None)
    found, shares = project.accuracy(), project.shares()
    assert (found.low, found.high, found.checked, found.skipped) == (None, None, 0, 1)
    assert found.estimate == pytest.approx(exported(project, tmp_path)["confidence"].mean())
    assert [*shares] == ["cluster", "name", "rows", "share", "low", "high"]
    assert shares["share"].tolist() == [1 / 3] * 3
    assert shares[["low", "high"]].isna().all(axis=None)


def test_rows_wait_for_a_verdict_and_others_are_refused(project, refined_folder):
    with pytest.raises(LinkwiseError, match="not drawn"):
        project.spot_check(0, "ant")
    first, second, third = project.spot_check_rows(3)
    assert Project.open(refined_folder).spot_check_rows(2) == [first, second]
    project.spot_check(first, "ant")
    project.spot_check(first, "bee")
    assert (project.spot_check_rows(2), project.accuracy().checked) == ([second, third], 1)
    with pytest.raises(LinkwiseError, match="not drawn"):
        project.spot_check(min({0, 1, 2, 3} - {first, second, third}), "ant")
    with pytest.raises(LinkwiseError, match="no cluster 99"):
        project.spot_check(second, 99)
    assert project.undo() and project.undo()
    assert project.spot_check_rows() == [first]
    project.list_groups(KINDS, closed=True)
    with pytest.raises(LinkwiseError, match="not in the list"):
        project.spot_check(first, "aunt")


def test_verdicts_correct_their_rows_in_exports_and_nothing_else(project, refined_folder, tmp_path):
    twin = Project.open(shutil.copytree(refined_folder, tmp_path / "twin"))
    rows = check(project, 90, lambda row: ["ant", "ant", "cat"][row % 3])
    bees, (ant, bee, cat) = rows[rows % 3 == 1], project.labels()[:3]
    found = project.accuracy()
    assert (found.estimate, found.checked) == (pytest.approx(1 - len(bees) / 90), 90)
    assert found.confusions == [(bee, ant, len(bees))]
    assert [found.groups[each].estimate for each in (ant, bee, cat)] == [1, 0, 1]
    shares = project.shares().set_index("name")
    assert shares.loc["ant", "low"] <= 2 / 3 <= shares.loc["ant", "high"]
    assert shares.loc["bee", "share"] < 0.02

    table = exported(project, tmp_path)
    assert table["cluster_name"].value_counts().to_dict() == shares["rows"].to_dict()
    assert {*table["cluster_name"][bees]} == {"ant"}
    assert {*np.flatnonzero(table["labelled_by"] == "person")} == {*rows}

    assert Workspace(refined_folder).pending() == 0
    for each in (project, twin):
        each.assign(0, "ant")
        each.refine()
    assert np.array_equal(project.labels(), twin.labels())
    assert project.check_questions(20) == twin.check_questions(20)
    assert project.group_questions(5) == twin.group_questions(5)


def test_one_sample_measures_later_versions_and_a_later_answer_wins_the_export(project, tmp_path):
    rows = check(project, 40)
    first, second = rows[rows % 3 == 0][:2]
    project.assign(first, "bee")
    project.refine()
    assert project.accuracy().estimate == pytest.approx(39 / 40)
    assert exported(project, tmp_path)["cluster_name"][[first, second]].tolist() == ["bee", "ant"]


def test_verdicts_follow_renames_merges_and_splits(project, tmp_path):
    check(project, 120)
    project.rename("ant", "emmet")
    project.merge("bee", "cat")
    assert project.accuracy().estimate == 1
    project.split("emmet", np.arange(0, 60, 3))
    project.refine()
    assert (project.accuracy().estimate, project.accuracy().checked) == (1, 120)
    assert np.array_equal(exported(project, tmp_path)["cluster"], project.labels())
    assert project.shares()["share"][0] == pytest.approx(2 / 3)


def test_a_new_name_founds_no_group_until_rows_are_assigned_to_it(project, tmp_path):
    first, second = check(project, 2, lambda row: "Wasp")
    assert "Wasp" not in project.names().values()
    assert project.shares().set_index("name")["rows"]["Wasp"] == 2
    assert exported(project, tmp_path)["cluster_name"][first] == "Wasp"
    project.assign([first, second], "wasp")
    project.refine()
    assert project.accuracy().confusions == []


def test_after_an_append_the_sample_is_topped_up_from_the_new_rows(project, refined_folder, blobs):
    check(project, 60)
    before = project.accuracy()
    project.append(blobs.assign(a=blobs["a"] + 0.01))
    project.refine()
    lacking = project.accuracy()
    assert (lacking.checked, project.advice().step) == (60, "spot-check")
    assert 20 < lacking.due <= 100 and lacking.low < 0.5
    assert check(project, lacking.due).min() >= 120
    assert project.accuracy().low > 0.9

    Workspace(refined_folder).editor(None).take_out_batch(240)
    project.refine()
    assert project.accuracy() == before
    project.append(blobs[::-1])
    project.refine()
    assert project.accuracy().checked == 60


def test_only_the_log_knows_who_gave_a_verdict(project, refined_folder):
    project.spot_check(project.spot_check_rows()[0], "ant", by="Anastasia")
    project._store.replace_authors({"Anastasia": "Visitor 1"})
    assert b"Anastasia" not in (refined_folder / "project.db").read_bytes()
    state = Project.open(refined_folder)._state
    assert spot_checks.verdicts(state, state.trained()).by == ["Visitor 1"]


def test_rows_set_aside_are_neither_drawn_nor_counted(project):
    project.set_aside(np.arange(0, 60, 3), exact=True)
    project.refine()
    assert len(check(project, 200)) == 100
    assert project.shares()["share"].tolist() == pytest.approx([0.4, 0.4, 0.2])


def test_exports_say_who_labelled_each_row(project, tmp_path):
    project.assign(0, "ant")
    project.assign([1, 4], "bee")
    assignments.assign(project._state, Author("tiny"), {"cat": np.array([2])}, source="assistant")
    project.refine()
    project.assign(3, "bee")  # the version lacks this
    found = exported(project, tmp_path)["labelled_by"][:5].tolist()
    assert found == ["person", "selection", "assistant", "model", "selection"]
    project.export_answers(tmp_path / "answers.csv")
    answers = pd.read_csv(tmp_path / "answers.csv")["labelled_by"].tolist()
    assert answers == ["person", "selection", "selection", "assistant", "person"]
    again = Project.create(tmp_path / "again", tmp_path / "out.csv")
    assert again.roles()["labelled_by"] == "ignored"
