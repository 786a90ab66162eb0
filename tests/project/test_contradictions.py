"""Contradictions between pairs, assignments, fixes and locks."""

import numpy as np
import pytest

from linkwise import Project
from linkwise.core.hosting.workspace import Workspace


@pytest.fixture
def project(refined_folder):
    project = Project.open(refined_folder)
    project.configure(overrides={"steps": 20})
    return project


def found(project):
    return sorted(map(sorted, project.conflicts()))


def test_a_must_link_between_two_groups_is_one_and_its_moved_row_is_not_honoured(project):
    apple, pear = project.assign(0, "Apple"), project.assign(1, "Pear")
    same = project.answer(0, 1, "must")
    assert found(project) == [[apple, pear, same]]
    project.refine()
    workspace = Workspace(project._store.folder)
    assert workspace.unheeded(workspace.log.standing()).broken in ([apple], [pear])
    project.retract(same)
    project.refine()
    assert (found(project), workspace.unheeded(workspace.log.standing()).broken) == ([], [])


def test_the_shortest_chain_is_given_and_right_answers_are_not_drawn_in(project):
    project.assign([0, 3], "Apple")
    near, pear = project.assign(6, "Apple"), project.assign([1, 4], "Pear")
    project.answer(3, 6, "must")
    project.answer(0, 4, "cannot")
    chain = [project.answer(6, 9, "must"), project.answer(9, 1, "must")]
    assert found(project) == [[near, pear, *chain]]


def test_a_cannot_link_inside_a_group_is_one_unless_the_group_is_other(project):
    project.assign([2, 5], "Other")
    project.answer(2, 5, "cannot")
    assigned = project.assign(0, "Apple")
    moved = project.move([1], "Apple", exact=True).id
    project.answer(0, 1, "should-not")
    assert found(project) == []
    different = project.answer(0, 1, "cannot")
    assert found(project) == [[assigned, moved, different]]


def test_a_must_link_out_of_a_locked_group_is_one_but_for_later_rows(project, blobs):
    lock = project.lock(project.labels()[0]).id
    project.append(blobs[:1])
    project.answer(0, 120, "must")
    across, inside = project.answer(3, 1, "must"), project.answer(6, 9, "cannot")
    assert found(project) == [[lock, across], [lock, inside]]


def test_two_peoples_groups_for_a_row_are_one_and_a_correction_is_none(project):
    project.assign(0, "Apple", by="Ana")
    pear = project.assign(0, "Pear", by="Ana")
    assert found(project) == []
    plum = project.assign(0, "Plum", by="Ben")
    assert found(project) == [[pear, plum]]


def test_merging_the_two_groups_or_setting_a_row_aside_ends_it(project):
    project.assign([0, 1], ["Apple", "Pear"])
    project.answer(0, 1, "must")
    project.set_aside([0], exact=True)
    assert found(project) == []
    project.undo()
    assert len(found(project)) == 1
    project.merge("Apple", "Pear")
    assert found(project) == []


@pytest.mark.parametrize("seed", range(5))
def test_there_is_one_just_when_no_labels_honour_everything(project, seed):
    rng, rows = np.random.default_rng(seed), 5
    every = np.indices([rows + 2] * rows).reshape(rows, -1)
    is_possible = np.ones(every.shape[1], bool)
    for row in rng.choice(rows, 3, replace=False):
        project.assign(row, f"Group {(group := rng.integers(2))}")
        is_possible &= every[row] == group
    while is_possible.any():
        assert found(project) == []
        (a, b), kind = rng.choice(rows, 2, replace=False), rng.choice(["must", "cannot"])
        last = project.answer(a, b, str(kind))
        is_possible &= (every[a] == every[b]) == (kind == "must")
    assert found(project) and all(last in each for each in found(project))
