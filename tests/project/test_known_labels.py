"""What is already known: pairs from a file, and a column that labels some rows."""

import numpy as np
import pandas as pd
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.evidence.placements import Placements
from linkwise.core.experiments.known_pairs import known_pairs
from linkwise.core.metrics import accuracy
from linkwise.core.model import pretraining

IDS = ["007", "7", "=A1", "3", "2", "1"]


@pytest.fixture
def project(tmp_path):
    table = pd.DataFrame({"id": IDS, "x": np.linspace(0, 1, 6)})
    return Project.create(tmp_path / "p", table)


def pairs(project):
    return project.answers()[["a", "b", "kind", "by"]].to_numpy().tolist()


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_exported_answers_find_their_rows_by_id_and_are_stored_once(project, tmp_path, suffix):
    project.answer(0, 1, "must", by="=Ada")
    project.answer(2, 3, "should-not")
    project.answer(2, 3, "should-not")
    project.export_answers(file := tmp_path / f"answers.{suffix}")
    assert project.import_answers(file) == 0

    reordered = pd.DataFrame({"id": IDS[::-1], "x": np.linspace(0, 1, 6)})
    other = Project.create(tmp_path / "other", reordered)
    assert (other.import_answers(file), other.import_answers(file)) == (3, 0)
    assert pairs(other) == [[5, 4, "must", "=Ada"], *[[3, 2, "should-not", None]] * 2]


@pytest.mark.parametrize(
    "text",
    [
        "a,b,kind\n007,=A1,must\n7,3,cannot\n",
        "first;second;Link\n007;=A1;Must-Link\n7;3;cannot_link\n",
        "a_row,b_row,same\n0,2,yes\n1,3,no\n",
        "a,b,kind\n0,2,1\n1,3,-1\n",
    ],
)
def test_pairs_may_be_written_in_many_ways(project, save, text):
    project.import_answers(save(text), by="Bo")
    assert pairs(project) == [[0, 2, "must", "Bo"], [1, 3, "cannot", "Bo"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,kind\n1,2,must\n", "could hold ids or row numbers"),
        ("a,b,kind\n007,7,must\n007,8,must\n", r'"b", row 1 \("8"\) of the pairs is no id'),
        ("a_row,b_row,kind\n0,1,must\n0,6,must\n", "is no row number"),
        ("a,b,kind\n007,7,must\n007,7,maybe\n", "no kind of answer"),
        ("a,b,kind\n007,007,must\n", "with itself"),
        ("a,b\n007,7\n", 'one called "kind"'),
    ],
)
def test_a_faulty_table_of_pairs_stores_none(project, save, text, message):
    with pytest.raises(LinkwiseError, match=message):
        project.import_answers(save(text))
    assert project.answers().empty


def test_known_labels_become_assignments_that_train_and_name_the_clusters(tmp_path, blobs):
    # The user's grouping puts ants with bees, which the data alone would not.
    given = blobs["kind"].map({"ant": "Insect", "bee": " insect", "cat": "Mammal"})
    table = blobs.assign(seen=given.where(np.arange(120) < 18))
    project = Project.create(tmp_path / "p", table, clusters=2, label="kind", known="seen")
    mammal = (blobs["kind"] == "cat").to_numpy()
    assert project.answers().empty and sorted(project.assignments()["row"]) == [*range(18)]
    project.refine()
    named = [project.names()[cluster].lower() for cluster in project.labels()]
    assert named == np.where(mammal, "mammal", "insect").tolist()

    project.append(table[17:19])
    assert project.assignments()["row"][18:].tolist() == [120]
    mine = project.answer(0, 1, "should")
    project.revise(known=None, roles={"seen": "ignored"})
    assert project.answers()["id"].tolist() == [mine] and project.assignments().empty


@pytest.fixture
def seen(blobs):
    """Two rows of each kind have a known label."""
    return blobs.assign(seen=blobs["kind"].where(np.arange(120) < 6)).drop(columns="kind")


def assigned(project):
    return project.assignments().groupby("group")["row"].agg(list).to_dict()


def test_each_known_class_is_one_assignment_and_is_exported_as_such(tmp_path, seen):
    project = Project.create(tmp_path / "p", seen, known="seen")
    assert assigned(project) == {"ant": [0, 3], "bee": [1, 4], "cat": [2, 5]}
    assert project.assignments()["id"].nunique() == 3
    assert not project.undo()
    project.export_answers(tmp_path / "out.csv")
    exported = pd.read_csv(tmp_path / "out.csv")
    assert exported.groupby("group")["a_row"].agg(list).to_dict() == assigned(project)
    assert project.import_answers(tmp_path / "out.csv") == 0


def test_later_labels_join_the_group_of_their_name_even_after_a_rename(tmp_path, seen):
    project = Project.create(tmp_path / "p", seen, known="seen")
    project.rename(project.assignments()["cluster"][0], "Workers")
    mine = project.assign(9, "Dogs")
    project.append(seen[:4].assign(seen=["Ant ", "BEE", "dogs", "eel"]))
    assert assigned(project) == {
        "Workers": [0, 3, 120], "bee": [1, 4, 121], "cat": [2, 5], "Dogs": [9, 122], "eel": [123],
    }  # fmt: skip
    project.retract(mine)
    assert assigned(project)["Dogs"] == [122]


def test_a_column_named_later_brings_its_labels_and_a_return_takes_them_away(tmp_path, seen):
    project = Project.create(tmp_path / "p", seen, clusters=3, ignore="seen")
    project.refine()
    project.revise(known="seen")
    project.refine()
    assert [project.names()[each] for each in project.labels()] == ["ant", "bee", "cat"] * 40
    project.return_to(1)
    assert project.assignments().empty
    project.revise(known="seen")
    assert len(project.assignments()) == 6


def test_a_known_class_can_be_retracted_and_one_of_its_rows_corrected(tmp_path, seen):
    project = Project.create(tmp_path / "p", seen, known="seen")
    whole = assigned(project)
    project.retract(project.assignments()["id"][0])
    assert assigned(project) == {"bee": [1, 4], "cat": [2, 5]}
    project.undo()
    assert assigned(project) == whole
    project.assign(3, "bee")
    project.refine()
    assert (project.names()[project.labels()[3]], project.conflicts()) == ("bee", [])


def test_many_known_labels_reach_finer_than_the_regions(tmp_path, monkeypatch):
    monkeypatch.setattr(pretraining, "REGIONS", 12)
    points = np.random.default_rng(0).random((600, 2))
    squares = (points * 3).astype(int).sum(1) % 2  # a chessboard, with no gaps to go by
    table = pd.DataFrame(points).assign(seen=np.where(np.arange(600) < 300, squares, np.nan))
    project = Project.create(tmp_path / "p", table, clusters=2, known="seen")
    project.refine()
    assert accuracy(squares[300:], project.labels()[300:]) > 0.83


def test_true_labels_give_no_answers(new_folder):
    assert Project.open(new_folder).answers().empty


def test_an_experiments_pairs_of_many_labels_grow_with_the_rows_and_not_with_the_square(
    tmp_path, blobs
):
    table = blobs.assign(kind=[f"label {row % 60}" for row in range(120)])
    project = Project.create(tmp_path / "p", table, known="kind")
    given = known_pairs(Placements(project._store.log.standing().work, 120))
    assert len(given) == (45 + 50 * 10) + 2 * 60
    assert given.hold_in(np.arange(120) % 60).all()
    assert project.assignments()["group"].nunique() == 60
