"""Projects saved by releases. The data is made up, and the networks are narrow to save space."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from linkwise import Project, load_model
from linkwise.core.experiments import adoption
from linkwise.core.experiments.manager import ExperimentManager
from linkwise.core.hosting.workspace import Workspace


@pytest.mark.parametrize("name", ["table", "images", "vectors"])
def test_a_project_of_format_1_opens_whole_and_goes_on(tmp_path, name):
    shutil.unpack_archive(Path(__file__).parents[1] / "saved" / "format-1.zip", tmp_path)
    saved = json.loads((tmp_path / "expected.json").read_text())[name]
    project = Project.open(tmp_path / name)

    assert project.settings.method == saved["method"]
    assert project.labels().tolist() == saved["labels"]
    assert project.predict(tmp_path / saved["data"]).tolist() == saved["labels"]
    np.testing.assert_allclose(project.coordinates(), saved["coordinates"], atol=1e-3)
    assert project.scores()["acc"] == 1
    assert project.answers()[["a", "b", "kind", "by"]].to_numpy().tolist() == [
        [0, 3, "must", "simulated"],
        [0, 1, "cannot", "simulated"],
        [1, 4, "should", "simulated"],
        [1, 2, "should-not", "simulated"],
        [5, 6, "unsure", "simulated"],
    ]
    project.export(tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["cluster"].tolist() == saved["labels"]

    question = project.questions()[0]
    project.answer(question.a, question.b, "cannot" if (question.a - question.b) % 3 else "must")
    assert project.refine().number == 2
    assert project.labels().tolist() == saved["labels"]


def test_a_project_of_format_1_takes_rows_names_and_other_roles(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "saved" / "format-1.zip", tmp_path)
    saved = json.loads((tmp_path / "expected.json").read_text())["table"]
    with ThreadPoolExecutor(3) as pool:  # each would migrate it
        project, *_ = pool.map(Project.open, [tmp_path / "table"] * 3)
    project.rename(saved["labels"][0], "First")
    project.append(tmp_path / saved["data"])
    learned = next(name for name, role in project.roles().items() if role == "number")
    project.revise(roles={learned: "ignored"})
    project.refine()
    assert np.mean(project.labels() == saved["labels"] * 2) > 0.8
    assert (project.names()[saved["labels"][0]], len(project.answers())) == ("First", 5)


@pytest.mark.parametrize("name", ["mixed", "texts", "images", "sparse"])
def test_a_project_of_format_2_and_its_model_of_format_1_open_whole(tmp_path, name):
    shutil.unpack_archive(Path(__file__).parents[1] / "saved" / "format-2.zip", tmp_path)
    saved = json.loads((tmp_path / "expected.json").read_text())[name]
    project, data = Project.open(tmp_path / name), tmp_path / saved["data"]
    names = {int(cluster): given for cluster, given in saved["names"].items()}

    assert (project.labels().tolist(), project.roles()) == (saved["labels"], saved["roles"])
    pairs = [each for each in saved["answers"] if each[3] != 'column "seen"']
    assert project.answers()[["a", "b", "kind", "by"]].to_numpy().tolist() == pairs
    known = {row for each in saved["answers"] if each not in pairs for row in each[:2]}
    assert {*project.assignments()["row"]} == known
    np.testing.assert_allclose(project.coordinates(), saved["coordinates"], atol=1e-3)
    for model in (project.model(), load_model(tmp_path / f"{name}.linkwise")):
        table = model.predict_table(data)
        assert (table["cluster"].tolist(), model.names()) == (saved["labels"], names)
        np.testing.assert_allclose(table["confidence"], saved["confidence"], atol=1e-3)

    project.append(data)
    project.refine()
    assert np.mean(project.labels() == saved["labels"] * 2) > 0.8
    assert project.names()[saved["labels"][0]] == names[saved["labels"][0]]


def test_a_project_of_format_4_and_its_archive_keep_the_teams_work(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "saved" / "format-4.zip", tmp_path)
    saved = json.loads((tmp_path / "expected.json").read_text())
    unpacked = Project.open_archive(tmp_path / "team.zip", tmp_path / "unpacked")
    predicted = load_model(tmp_path / "team.linkwise").predict(tmp_path / "rows.csv")
    assert predicted.tolist() == saved["labels"]
    for project in (Project.open(tmp_path / "team"), unpacked):
        assert (project.labels().tolist(), project.overlap) == (saved["labels"], 0.25)
        assert project.answers()[["a", "b", "kind", "by"]].to_numpy().tolist() == saved["answers"]
        assert project.agreement().alpha == pytest.approx(saved["alpha"])
        np.testing.assert_allclose(project.people()["error_rate"], saved["error_rates"])
        assert project.undo(by="simulated 1")  # the retraction of all that a third had said
        assert len(project.people()) == 3
    unpacked.refine()
    assert unpacked.labels().tolist() == saved["labels"]


def test_a_project_of_format_3_keeps_its_fixes_history_and_audit(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "saved" / "format-3.zip", tmp_path)
    saved = json.loads((tmp_path / "expected.json").read_text())
    project, labels = Project.open(tmp_path / "desk"), np.array(saved["labels"])
    history, quality = project.history(), project.quality()

    assert (project.labels().tolist(), project.names()[labels[0]]) == (saved["labels"], "First")
    assert project.fixes()["kind"].tolist() == ["merge", "aside", "lock", "split"]
    assert project.answers()[["a", "b", "kind"]].to_numpy().tolist() == [[0, 5, "must"]]
    assert history["restorable"].tolist() == [True, False, True, False, True, True]
    assert (history["pinned"][2], history["copy_of"][4]) == (True, 3)
    assert len(project.moved_between(1, 2)) == 12
    np.testing.assert_allclose(
        [*quality.precision, *quality.recall], saved["precision"] + saved["recall"], atol=0.02
    )
    predicted = load_model(tmp_path / "desk.linkwise").predict(tmp_path / "rows.csv")
    assert predicted[labels >= 0].tolist() == labels[labels >= 0].tolist()

    assert project.redo()
    project.refine()
    assert (project.labels().tolist(), len(project.answers())) == (saved["labels"], 2)


def test_versions_from_a_run_on_simulated_answers_are_marked_in_an_old_project(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "saved" / "format-4-adopted.zip", tmp_path)
    saved = json.loads((tmp_path / "expected.json").read_text())
    project = Project.open(tmp_path / "adopted")
    assert project.history()["learned_from_labels"].tolist() == saved["learned_from_labels"]
    assert project.labels().tolist() == saved["labels"]
    assert project.names() == {int(cluster): given for cluster, given in saved["names"].items()}
    assert project.refine().learned_from_labels
    manager = ExperimentManager(tmp_path / "adopted")
    assert adoption.obstacle(manager.store, manager.get(1)) is None


def test_a_project_of_format_5_keeps_its_groups_and_its_earlier_data(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "saved" / "format-5.zip", tmp_path)
    saved = json.loads((tmp_path / "expected.json").read_text())
    project = Project.open(tmp_path / "groups")
    assert project.assignments()[["row", "group", "by"]].to_numpy().tolist() == saved["assigned"]
    assert project.answers()["insist"].tolist() == saved["insist"][1:]  # the first was a column's
    listed = Workspace(tmp_path / "groups").choices.listing().groups[-1]
    assert (listed.name, listed.listed, listed.has_rows) == ("Eels", True, False)
    assert project.history()["learned_from_labels"].tolist() == saved["learned_from_labels"]
    for _ in range(2):
        assert project.labels().tolist() == saved["labels"]
        assert project.names() == {int(each): given for each, given in saved["names"].items()}
        project.refine()
    Workspace(tmp_path / "groups").editor("simulated").redo()
    assert project.settings.method == "scdec"
    project.return_to(1)
    assert project.labels().tolist() == saved["first_labels"]


def test_a_damaged_experiment_does_not_stop_a_migration(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "saved" / "format-4-adopted.zip", tmp_path)
    (tmp_path / "adopted" / "experiments" / "1" / "runs.json").write_text("scribble")
    assert len(Project.open(tmp_path / "adopted").history()) == 6


def test_a_project_of_format_5_keeps_its_tree_other_and_what_was_said_of_its_batch(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "saved" / "format-5-tree.zip", tmp_path)
    saved = json.loads((tmp_path / "expected.json").read_text())
    project = Project.open(tmp_path / "tree")
    assert project.names() == {int(cluster): name for cluster, name in saved["names"].items()}
    assert project.parents() == dict(saved["parents"])
    assert project.inbox()["candidate"].tolist() == [-1] * 36  # one accepted, and one dismissed
    project.refine()
    assert project.labels().tolist() == saved["labels"]
    assert project.names()[saved["labels"][3]] == "Other"


def open_saved(tmp_path, archive, name):
    shutil.unpack_archive(Path(__file__).parents[1] / "saved" / archive, tmp_path)
    return Project.open(tmp_path / name), json.loads((tmp_path / "expected.json").read_text())


def state_of(project):
    return {
        "labels": project.labels().tolist(),
        "names": {str(id): name for id, name in project.names().items()},
        "parents": {str(node): parent for node, parent in project.parents().items()},
        "answers": project.answers()[["id", "a", "b", "kind", "by"]].to_numpy().tolist(),
        "assignments": sorted(
            project.assignments()[["row", "group", "by"]].to_numpy().tolist(), key=str
        ),
    }


def test_a_log_of_format_5_is_undone_and_redone_as_in_its_release(tmp_path):
    """It has known labels with a pair and a class retracted, and parents moved and renamed."""
    project, saved = open_saved(tmp_path, "format-5-log.zip", "log")
    states = [state_of(project)]
    for step, by in saved["steps"]:
        assert getattr(project, step)(by=by)
        states.append(state_of(project))
    for state in states:  # the pairs that stood for known labels are not on record
        state["answers"] = [each for each in state["answers"] if each[4] != 'column "seen"']
    assert states == saved["states"]
    assert project.fixes()["kind"].tolist() == ["apart"]  # the other "no" is undone by now


def test_a_no_about_whole_groups_in_format_5_is_a_fix_that_can_be_retracted(tmp_path):
    project, saved = open_saved(tmp_path, "format-5-log.zip", "log")
    fixes = project.fixes()
    assert fixes[["kind", "cluster", "rows", "by"]].to_numpy().tolist() == [
        ["apart", 3, 12, "simulated 1"],
        ["whole", 0, 12, "simulated 2"],
    ]
    project.retract(fixes["id"][0])
    assert project.fixes()["kind"].tolist() == ["whole"]
    project.refine()
    assert project.labels().tolist() == saved["states"][0]["labels"]


def test_a_project_of_format_6_keeps_its_tree_its_verdicts_and_its_undo_history(tmp_path):
    project, saved = open_saved(tmp_path, "format-6.zip", "groups")
    for _ in range(2):
        assert state_of(project).items() <= saved.items()
        fixes = project.fixes()[["kind", "cluster", "rows", "by"]]
        assert fixes.to_numpy().tolist() == saved["fixes"]
        project.refine()
    assert project.history()["copy_of"][:4].fillna(0).tolist() == saved["copy_of"]

    assert project.redo(by="simulated 1")
    assert project.answers()["kind"].tolist() == ["must", "should"]
    assert project.undo(by="simulated 2")  # the return
    project.refine()
    assert project.labels().tolist() == saved["third_labels"]
    project.retract(project.assignments().query("row == 23")["id"].item())
    assert project.assignments()["row"].isin([23, 24, 25]).sum() == 2
    project.retract(9)  # the action that gave all three, as one list
    assert not project.assignments()["row"].isin([23, 24, 25]).any()
