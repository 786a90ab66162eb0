"""The checking queue, and whose word stands. Row `i` of the blobs is of the kind `i % 3`."""

import numpy as np
import pytest

from linkwise import Project
from linkwise.core.project import assignments
from linkwise.core.store.log_writer import Author

NAMES = np.array(["Ants", "Bees", "Cats"])


@pytest.fixture
def project(refined_folder):
    project = Project.open(refined_folder)
    project.assign(range(9), NAMES[np.arange(9) % 3])
    return project


def by_assistant(project, rows_of):
    rows_of = {name: np.array(rows) for name, rows in rows_of.items()}
    assignments.assign(project._state, Author("reader"), rows_of, source="assistant")


def sources(project):
    return project._state.outset(project._store.log.standing()).placements.sources


@pytest.mark.parametrize("source", ["selection", "assistant", "column"])
def test_a_wrong_row_that_came_in_bulk_is_checked_first(project, source):
    rows = np.array([*range(9, 60, 3), 61])
    assignments.assign(project._state, Author("x"), {"Ants": rows}, source=source)
    project.refine()
    first = project.check_questions()[0]
    assert first.row == 61 and sources(project)[61] == source
    assert [project.names()[each] for each in first.offered[:2]] == ["Ants", "Bees"]
    confidence = project._state.current().clustering.confidence
    assert confidence[61] < 0.5 < confidence[9] < confidence[0] == 1
    project.assign(61, "Bees")
    assert 61 not in [each.row for each in project.check_questions(200)]
    assert project.conflicts() == []


def test_the_queue_has_every_row_that_no_person_has_judged(project):
    project.set_aside([20], exact=True)
    project.refine()
    asked = [each.row for each in project.check_questions(200)]
    assert sorted(asked) == [*range(9, 20), *range(21, 120)]
    confidence = project._state.current().clustering.confidence[asked]
    wrong = 1 - confidence
    assert wrong[0] == wrong.max() and np.all(wrong <= 4 * np.minimum.accumulate(wrong) + 1e-6)


def test_a_persons_answer_outranks_an_assistants_later_one(project):
    project.move([30, 33], "Ants", exact=True)
    by_assistant(project, {"Bees": [0, 30, 10]})
    project.refine()
    assert [project.names()[each] for each in project.labels()[[0, 30]]] == ["Ants", "Ants"]
    assert sources(project)[[0, 30, 10, 11]].tolist() == [
        "person",
        "selection",
        "assistant",
        "model",
    ]


def test_review_brings_the_rows_on_which_assistant_and_model_disagree(project):
    by_assistant(project, {"Bees": [10, 13, 16, 12], "Cats": [11, 14, 17]})
    project.refine()
    assert project.group_questions(by="Ada")[0].row == 12
    assert 12 not in [each.row for each in project.group_questions(20, by="reader")]
