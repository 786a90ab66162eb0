"""A group's name works wherever its id does, and messages call it by that name."""

import numpy as np
import pandas as pd
import pytest

from linkwise import LinkwiseError, Project


@pytest.fixture
def project(refined_folder):
    project = Project.open(refined_folder)
    for row, name in enumerate(["Ants", "Bees"]):
        project.rename(project.labels()[row], name)
    return project


def test_every_call_that_takes_a_group_takes_its_name(project):
    ant, bee, cat = project.labels()[:3].tolist()
    assert project.describe(" ants ").cluster == ant
    assert project.preview_split("Bees").tolist() == project.preview_split(bee).tolist()
    assert project.move([2], "Ants").cluster == ant
    assert [project.lock("Bees").cluster, project.unlock("BEES").cluster] == [bee, bee]
    assert [project.keep_whole("Ants").cluster, project.keep_apart("Bees", ant).cluster] == [
        ant,
        bee,
    ]
    assert project.split("Ants", [0, 3]).rows == 2
    project.assign(5, f"Cluster {cat}")
    assert project.assignments()["cluster"].tolist() == [cat]
    assert project.merge(f"Cluster {cat}", "Bees").cluster == bee
    project.rename("Bees", "Wasps")
    assert project.names()[bee] == "Wasps"


def test_messages_call_a_group_by_its_name(project):
    bee = project.labels()[1]
    project.lock("Ants")
    for call, message in [
        (lambda: project.assign(0, bee), '"Ants" is locked'),
        (lambda: project.split("Ants"), '"Ants" is locked'),
        (lambda: project.lock("Ants"), '"Ants" is already locked'),
        (lambda: project.merge(bee, bee), '"Bees" cannot be merged with itself'),
        (lambda: project.split(bee, [0]), 'some of the rows of "Bees"'),
        (lambda: project.lock("Eels"), 'No group with rows is called "Eels"'),
    ]:
        with pytest.raises(LinkwiseError, match=message):
            call()
    project.unlock("Ants")
    project.merge("Ants", "Bees")
    for group in (bee, "Bees"):
        with pytest.raises(LinkwiseError, match='"Bees" was merged away, into "Ants"'):
            project.lock(group)


def test_a_name_that_two_groups_bear_is_not_guessed_at(project):
    project.rename("Bees", "ants")
    with pytest.raises(LinkwiseError, match='2 groups are called "Ants"'):
        project.lock("Ants")


def test_a_list_of_groups_is_one_action(project):
    cat = int(project.labels()[2])
    id = project.assign([7, 0, 4, 8, 5], pd.Series(["bees", "Ants", "Bees", "Eels", "Dogs"]))
    assigned = project.assignments().set_index("row")
    assert assigned["group"].to_dict() == {4: "Bees", 7: "Bees", 0: "Ants", 8: "Eels", 5: "Dogs"}
    assert assigned["cluster"][8] == cat != assigned["cluster"][5]
    assert project.undo() and project.assignments().empty
    assert project.redo() and len(project.assignments()) == 5
    project.retract(id)
    assert project.assignments().empty
    project.assign(np.array([2, 1]), np.array([cat, cat]))
    assert project.assignments()["row"].tolist() == [1, 2]


def test_a_new_name_does_not_take_a_cluster_that_the_same_list_gives_by_its_id(project):
    project.assign([2, 5], ["Eels", project.labels()[5]])
    assert project.assignments()["cluster"].nunique() == 2


def test_a_resent_fix_is_known_by_its_key_although_its_group_has_ended(project):
    first = project.merge("Ants", "Bees", key="once")
    assert project.merge("Ants", "Bees", key="once") == first
    with pytest.raises(LinkwiseError, match="already used, to fix"):
        project.assign(0, "Eels", key="once")


def test_parents_and_other_match_however_they_were_typed(project):
    project.set_parent("Ants", "Caf\u00e9")
    project.set_parent("Bees", "cafe\u0301")
    assert {*project.parents().values()} == {"Caf\u00e9"}
    project.assign(2, "\uff2fther")
    assert project.assignments()["group"].tolist() == ["Other"]


@pytest.mark.parametrize(
    ("rows", "groups", "message"),
    [
        ([0, 1], ["Ants"], "2 rows, but 1 group"),
        ([0, 0], ["Ants", "Bees"], "Row 0 is given two groups"),
        ([0, 1], ["Ants", 99], "no cluster 99"),
        ([0, 1], ["Ants", None], "must be a whole number"),
        ([0, 1], {0: "Ants", 1: "Bees"}, "must be a whole number"),
        ([0], pd.DataFrame({"group": ["Ants"]}), "must be a whole number"),
        ({0, 1}, ["Ants", "Bees"], "A set has no order"),
    ],
)
def test_a_faulty_list_of_groups_stores_nothing(project, rows, groups, message):
    with pytest.raises(LinkwiseError, match=message):
        project.assign(rows, groups)
    assert project.assignments().empty


def test_an_author_a_key_or_a_name_past_the_limit_is_refused(project):
    huge = "x" * 10**6
    table = pd.DataFrame({"a": [0], "b": [3], "kind": ["must"], "by": [huge[:201]]})
    for call in [
        lambda: project.answer(0, 3, "must", by=huge),
        lambda: project.answer(0, 3, "must", key=huge),
        lambda: project.assign(0, huge),
        lambda: project.lock("Ants", by=huge),
        lambda: project.import_answers(table),
    ]:
        with pytest.raises(LinkwiseError, match="200") as refusal:
            call()
        assert len(str(refusal.value)) < 200
    assert project.answers().empty and project.fixes().empty
