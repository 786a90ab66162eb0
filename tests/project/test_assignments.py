"""Answers to "which group?", the questions that ask for them, and pairs that do not insist."""

import numpy as np
import pandas as pd
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.metrics import accuracy

KINDS = np.arange(120) % 3


@pytest.fixture
def project(refined_folder):
    project = Project.open(refined_folder)
    project.configure(overrides={"steps": 30})
    return project


def refined(project):
    project.refine()
    return project.labels()


def named_rows(project, name):
    names = project.names()
    return [row for row, cluster in enumerate(project.labels()) if names.get(cluster) == name]


def test_a_group_is_an_id_or_a_name_in_any_case_and_spacing(project):
    bees = int(project.labels()[1])
    project.rename(bees, "Honey bees")
    ids = [project.assign(1, bees), project.assign([4, 7], "  hONEY BEES ", by="Ada")]
    listed = project.assignments()
    assert {"id", "row", "group", "by", "at", "mistaken"} <= {*listed}
    assert listed[["id", "row"]].to_numpy().tolist() == [[ids[0], 1], [ids[1], 4], [ids[1], 7]]
    assert (set(listed["group"]), set(listed["cluster"])) == ({"Honey bees"}, {bees})
    assert listed["by"].fillna("").tolist() == ["", "Ada", "Ada"]
    assert listed["mistaken"].between(0, 1).all()


def test_a_new_name_takes_the_untouched_cluster_that_its_rows_lie_in(project):
    project.assign(0, "Ants")
    project.assign(3, " ants")
    assert accuracy(KINDS, refined(project)) == 1
    assert named_rows(project, "Ants") == [*range(0, 120, 3)]


def test_a_new_name_does_not_take_a_cluster_that_the_user_has_named(project):
    project.configure(clusters=None)
    project.rename(project.labels()[0], "Ants")
    project.assign(0, "Queens")
    project.refine()
    assert 0 in named_rows(project, "Queens") and len(named_rows(project, "Ants")) > 20


def test_assignments_before_the_first_version_shape_and_name_it(new_folder):
    project = Project.open(new_folder)
    project.assign([0, 3, 6, 1], "Ants")
    project.assign([4, 7, 10], "Bees")
    project.refine()
    assert {0, 1, 3, 6} <= {*named_rows(project, "Ants")}
    assert len({*named_rows(project, "Bees")} & {*range(1, 120, 3)}) > 30


@pytest.mark.parametrize("way", ["undo", "retract"])
def test_an_assignment_of_several_rows_is_taken_back_whole(project, way):
    before = project.labels()
    id = project.assign([0, 3, 6], before[1], key="once")
    assert project.assign([0, 3, 6], before[1], key="once") == id
    assert set(refined(project)[[0, 3, 6]]) == {before[1]}
    project.undo() if way == "undo" else project.retract(id)
    assert project.assignments().empty
    assert refined(project).tolist() == before.tolist()


def test_the_later_action_decides_a_rows_group(project):
    _, bees, cats = project.labels()[:3]
    project.assign([0, 3, 6, 9], bees)
    project.assign(3, cats)
    project.move([6], cats, exact=True)
    project.answer(9, 2, "must")
    labels = refined(project)
    assert labels[[0, 3, 6]].tolist() == [bees, cats, cats] and labels[9] == labels[2]


def test_the_more_believed_person_decides_a_rows_group(project):
    labels = project.labels()
    for row in range(3, 27):
        project.assign(row, labels[row], by="careful")
        project.assign(row + 30, labels[row + row % 2], by="careless")
        project.assign(row + 30, labels[row], by="another")
    project.assign(0, labels[0], by="careful")
    project.assign(0, labels[1], by="careless")
    assert refined(project)[0] == labels[0]


def test_an_assignment_against_its_neighbours_is_the_likeliest_mistake(project):
    labels = project.labels()
    for row in range(12):
        project.assign(row, labels[row])
    project.assign(12, labels[1])
    assert refined(project)[12] == labels[1]
    mistaken = project.assignments().set_index("row")["mistaken"]
    assert mistaken[12] > mistaken.drop(12).max()


@pytest.mark.parametrize(
    ("rows", "group"), [(120, "Ants"), (-1, "Ants"), ([], "Ants"), (0, 99), (0, " "), (0, None)]
)
def test_a_faulty_assignment_is_refused_and_stores_nothing(project, rows, group):
    last_event = project._store.log.last_event()
    with pytest.raises(LinkwiseError):
        project.assign(rows, group)
    assert project.assignments().empty and project._store.log.last_event() == last_event


def test_no_row_is_assigned_into_or_out_of_a_locked_cluster(project):
    ants, bees = project.labels()[:2]
    project.lock(ants)
    for row, group in ((0, bees), (0, "Queens"), (1, ants)):
        with pytest.raises(LinkwiseError, match="locked"):
            project.assign(row, group)
    assert project.assignments().empty


def test_group_questions_offer_the_likeliest_clusters_and_change_nothing(project):
    last_event = project._store.log.last_event()
    labels, questions = project.labels(), project.group_questions(6)
    assert len({each.row for each in questions}) == 6
    for each in questions:
        assert each.reason and each.offered[0] == labels[each.row]
        assert len({*each.offered}) == len(each.offered) and {*each.offered} <= {*labels}
    assert project.group_questions(6) == questions
    assert project.group_questions(0) == []
    assert len(project.history()) == 1 and project._store.log.last_event() == last_event


def test_group_questions_take_in_answers_without_a_refinement(project):
    labels, asked = project.labels(), []
    project.set_aside(range(90, 120), exact=True)
    for _ in range(12):
        [question] = project.group_questions()
        assert {*question.offered} <= {*labels}
        project.assign(question.row, f"kind {KINDS[question.row]}")
        asked.append(question.row)
    assert len({*asked}) == 12 and max(asked) < 90
    assert {*KINDS[asked]} == {0, 1, 2}


@pytest.mark.parametrize("imported", [False, True])
def test_a_wrong_pair_is_outweighed_until_someone_insists(project, imported):
    def say(insist):
        if imported:
            pair = pd.DataFrame({"a_row": [0], "b_row": [1], "kind": ["must"]})
            project.import_answers(pair, insist=insist)
        else:
            project.answer(0, 1, "must", insist=insist)

    before = project.labels()
    say(insist=False)
    assert refined(project).tolist() == before.tolist()
    assert project.answers()[["insist", "holds"]].to_numpy().tolist() == [[False, False]]
    say(insist=True)
    labels = refined(project)
    assert labels[0] == labels[1]


def test_pairs_that_do_not_insist_still_teach(project):
    project.configure(clusters=None)
    for ant in range(0, 24, 3):
        project.answer(ant, ant + 1, "must", insist=False)
    assert accuracy(KINDS == 2, refined(project)) == 1


@pytest.mark.parametrize("clusters", [3, None])
def test_known_labels_of_one_class_leave_the_other_classes_apart(tmp_path, blobs, clusters):
    seen = blobs["kind"].where((KINDS == 0) & (np.arange(120) < 30))
    table = blobs.drop(columns="kind").assign(seen=seen)
    project = Project.create(tmp_path / "p", table, clusters=clusters, known="seen")
    assert project.assignments()["row"].tolist() == [*range(0, 30, 3)]
    assert accuracy(KINDS, refined(project)) == 1
    assert named_rows(project, "ant") == [*range(0, 120, 3)]


def test_a_corner_of_a_cluster_leaves_the_rest_but_a_fair_sample_speaks_for_it(project, blobs):
    project.configure(clusters=None)
    before, bees = refined(project), np.flatnonzero(KINDS == 1)
    project.rename(before[0], "Ants")
    project.assign(corner := bees[np.argsort(blobs["a"][bees])[:12]], "Ants")
    assert set(refined(project)[corner]) == {before[0]}
    assert np.sum(project.labels() == before[1]) >= 24

    project.undo()
    project.assign(bees[:12], "Ants")
    assert set(refined(project)[bees]) == {before[0]}


def test_one_row_does_not_hand_over_its_cluster_until_another_bears_it_out(project):
    project.configure(clusters=None)
    before = refined(project)
    project.rename(before[0], "Ants")
    project.assign(1, "Ants")
    assert np.sum(refined(project) == before[1]) >= 30
    check = next(each for each in project.group_questions(2) if KINDS[each.row] == 1)
    project.assign(check.row, "Ants")
    assert set(refined(project)[KINDS == 1]) == {before[0]}


def test_withdrawing_labels_that_covered_every_row_leaves_clusters(tmp_path, blobs):
    project = Project.create(tmp_path / "all", blobs, known="kind")
    assert accuracy(KINDS, refined(project)) == 1 and project.group_questions(3) == []
    project.revise(known=None, roles={"kind": "ignored"})
    assert accuracy(KINDS, refined(project)) == 1
