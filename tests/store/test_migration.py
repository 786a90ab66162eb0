"""Projects from before groups lasted: their ids, names and known labels."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from linkwise import Project
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.store.store import Store

SAVED = Path(__file__).parents[1] / "saved"


@pytest.fixture
def saved(tmp_path):
    """Row `i` is an ant, a bee, a cat or a dog by `i % 4`. Both projects merge the last two."""
    shutil.unpack_archive(SAVED / "format-4-groups.zip", tmp_path)
    return json.loads((tmp_path / "expected.json").read_text())


def query(folder, statement):
    with closing(sqlite3.connect(folder / "project.db", isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def names_of(project, rows):
    return [project.names()[each] for each in project.labels()[rows]]


def test_the_oldest_format_arrives_at_the_columns_of_a_new_project(tmp_path, new_folder):
    shutil.unpack_archive(SAVED / "format-1.zip", tmp_path)
    Project.open(tmp_path / "table")
    columns = (
        "SELECT t.name, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c "
        "WHERE t.type = 'table' ORDER BY t.name, c.cid"
    )
    assert query(tmp_path / "table", columns) == query(new_folder, columns)


@pytest.mark.parametrize("name", ["known", "merged"])
def test_it_opens_as_it_was_with_nothing_new_to_learn(tmp_path, saved, name):
    workspace, saved = Workspace(tmp_path / name), saved[name]
    project = workspace.project
    assert (workspace.pending(), workspace.jobs.latest().state) == (0, "idle")
    # Of the pairs that stood for known labels, those go whose rows both have an assignment.
    known = {*project.assignments()["row"]}
    kept = [e for e in saved["answers"] if e[4] != 'column "seen"' or not {e[1], e[2]} <= known]
    assert project.answers()[["id", "a", "b", "kind", "by"]].to_numpy().tolist() == kept
    dropped = [len(saved["answers"]) - len(kept), 0]
    assert (project.history()[["answers", "fixes"]] + dropped).values.tolist() == saved["history"]
    assert project.history()["restorable"].all()
    assert Store(tmp_path / name).ids.unused() == 4  # the merged cluster had one too
    for _ in range(2):
        assert project.labels().tolist() == saved["labels"]
        assert project.names() == {int(each): given for each, given in saved["names"].items()}
        project.refine()


def test_a_name_that_was_waiting_comes_back_when_its_merge_is_undone(tmp_path, saved):
    project = Project.open(tmp_path / "merged")
    project.undo()
    project.refine()
    assert names_of(project, [0, 1, 2, 3, 20]) == ["Ants", "Bees", "Cats", "Dogs", "Bees"]


def test_a_fix_whose_id_has_slipped_is_pointed_at_its_rows(tmp_path, saved):
    labels = saved["merged"]["labels"]
    query(tmp_path / "merged", f"UPDATE fixes SET cluster = {labels[0]} WHERE kind = 'move'")
    query(tmp_path / "merged", "UPDATE fixes SET cluster = 17 WHERE kind = 'merge'")
    project = Project.open(tmp_path / "merged")
    assert project.fixes()["cluster"].tolist() == [labels[20], labels[3]]
    assert project.new_cluster([4, 8], exact=True).cluster == 18


def test_known_labels_become_assignments_but_for_those_that_the_user_overruled(tmp_path, saved):
    project = Project.open(tmp_path / "known")
    assigned = project.assignments()
    assert assigned.groupby("group")["row"].agg(list).to_dict() == {
        "Ant": [0, 4, 8],  # the must-link of row 12 was retracted
        "Honeybee": [1, 5, 9, 13],
    }
    assert set(assigned["by"]) == {'column "seen"'}

    answers = len(project.answers())
    assert project.redo() and len(project.answers()) == answers + 1
    assert project.undo() and project.undo() and len(project.answers()) == answers - 1
    project.return_to(1)
    assert project.assignments()["row"].tolist() == assigned["row"].tolist()
    assert names_of(project, [0, 1, 3]) == ["Ant", "Honeybee", "Dog"]

    project.append(pd.read_csv(tmp_path / "rows.csv")[:2])
    assert project.assignments()["group"][-2:].tolist() == ["Ant", "Honeybee"]
    project.revise(known=None, roles={"seen": "ignored"})
    assert project.assignments().empty


def test_known_labels_that_no_version_has_seen_found_their_groups(tmp_path, saved):
    folder = tmp_path / "known"
    shutil.rmtree(folder / "versions")
    for statement in ("versions", "names", "fixes", "events WHERE author IS NULL"):
        query(folder, f"DELETE FROM {statement}")
    project = Project.open(folder)
    project.refine()
    assert names_of(project, np.arange(48)) == ["Ant", "Bee", "Cat", "Dog"] * 12


def test_a_version_whose_data_was_not_kept_cannot_be_restored(tmp_path, saved):
    query(tmp_path / "merged", "UPDATE versions SET edition = 'earlier' WHERE number = 1")
    project = Project.open(tmp_path / "merged")
    assert project.history()["restorable"].tolist() == [False, True, True]
    project.append(pd.read_csv(tmp_path / "rows.csv")[:5])
    project.return_to(3)
    assert project.labels().tolist() == saved["merged"]["labels"]
