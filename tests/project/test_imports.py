"""Assignments in exported answers, and tables of assignments."""

import numpy as np
import pandas as pd
import pytest

from linkwise import LinkwiseError, Project

IDS = ["007", "7", "=A1", "3", "2", "1"]
ONE, TWO = "simulated 1", "simulated 2"


def create(folder, ids=IDS):
    return Project.create(folder, pd.DataFrame({"ticket_id": ids, "x": np.linspace(0, 1, 6)}))


@pytest.fixture
def project(tmp_path):
    return create(tmp_path / "p")


def assigned(project):
    return project.assignments()[["row", "group", "by"]].to_numpy().tolist()


def test_only_what_is_needed_is_added_to_the_columns_of_an_export(project, tmp_path):
    def columns():
        project.export_answers(tmp_path / "out.csv")
        return [*pd.read_csv(tmp_path / "out.csv")]

    project.answer(0, 1, "must")
    released = ["a_id", "b_id", "a_row", "b_row", "kind", "by", "holds", "at"]
    assert columns() == released
    project.answer(0, 2, "must", insist=False)
    assert columns() == [*released, "insist"]
    project.assign(3, "Cards")
    assert columns() == [*released, "insist", "group", "labelled_by"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_an_export_comes_back_whole_into_other_rows_order_and_only_once(project, tmp_path, suffix):
    project.assign([0, 1], "=SUM(A1)", by=ONE)
    project.answer(0, 4, "cannot", insist=False)
    project.assign(2, "007", by=TWO)
    project.answer(3, 4, "must")
    project.assign(1, "007", by=ONE)
    project.export_answers(file := tmp_path / f"answers.{suffix}")
    assert project.import_answers(file) == 0
    if suffix == "csv":
        assert "'=SUM(A1)" in file.read_text()

    other = create(tmp_path / "other", IDS[::-1])
    assert (other.import_answers(file), other.import_answers(file)) == (6, 0)
    assert assigned(other) == [
        [4, "=SUM(A1)", ONE], [5, "=SUM(A1)", ONE], [3, "007", TWO], [4, "007", ONE],
    ]  # fmt: skip
    assert other.assignments()["id"].tolist() == [2, 2, 4, 6]
    assert other.answers()[["a", "b", "insist"]].to_numpy().tolist() == [
        [5, 1, False],
        [2, 1, True],
    ]


def test_groups_without_a_name_stay_apart_and_merged_ones_are_one(refined_folder, blobs, tmp_path):
    project = Project.open(refined_folder)
    ants, bees, cats = project.labels()[:3]
    for row, cluster in enumerate([ants, bees, cats, ants]):
        project.assign(row, cluster)
    project.merge(bees, cats)
    project.export_answers(file := tmp_path / "answers.csv")
    assert project.import_answers(file) == project.import_answers(project.assignments()) == 0

    other = Project.create(tmp_path / "other", blobs)
    assert other.import_answers(file) == 4
    first, second, third, fourth = other.assignments()["group"]
    assert first == fourth != second == third
    other.rename(first, "Ants")
    assert other.import_answers(file) == 0


@pytest.mark.parametrize(
    "text",
    [
        "row,group\n0,Cards\n1,\n2, cards \n3,Loans\n",
        "id,type,Group\n007,x,Cards\n=A1,y,CARDS\n3,z,Loans\n",
        "ticket_id;group\n007;Cards\nunknown;\n=A1;Cards\n3;Loans\n",
    ],
)
def test_a_plain_table_assigns_its_rows_to_the_groups_of_those_names(project, save, text):
    project.assign(5, "loans")
    assert (
        project.import_answers(save(text), by=ONE),
        project.import_answers(save(text), by=ONE),
    ) == (3, 0)
    assert assigned(project)[1:] == [[0, "Cards", ONE], [2, "Cards", ONE], [3, "loans", ONE]]


def test_a_rows_last_line_in_the_table_is_its_authors_last_word(project, save):
    counts = [project.import_answers(save(f"row,group\n0,{each}\n")) for each in "ABAA"]
    assert (counts, [group for _, group, _ in assigned(project)]) == ([1, 1, 1, 0], [*"ABA"])


def test_importing_a_pair_with_insist_makes_the_standing_one_bind(project, save):
    file = save("a_row,b_row,kind\n0,1,must\n")
    counts = [project.import_answers(file, insist=each) for each in (False, False, True, False)]
    assert (counts, project.answers()["insist"].tolist()) == ([1, 0, 1, 0], [True])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("row,group\n0,A\n6,A\n", r'"row", row 1 \("6"\) is no row number'),
        ("id,group\n007,A\n8,A\n", "is no id"),
        (f"row,group\n0,A\n1,{'x' * 201}\n", "at most 200"),
        ("a_row,b_row,kind,group\n0,1,must,\n2,,assign,\n", "to no group"),
        ("a_row,b_row,kind,group\n2,,assign,A\n0,,must,\n", "is no row number"),
        ("a_row,b_row,kind,insist\n0,1,must,perhaps\n", "neither true nor false"),
        ("ticket,group\n007,A\n", 'needs "row" or "id", and "group"'),
    ],
)
def test_a_faulty_table_stores_nothing(project, save, text, message):
    with pytest.raises(LinkwiseError, match=message):
        project.import_answers(save(text))
    assert project.answers().empty and project.assignments().empty
