"""The checking queue as Review and the inbox show it."""

import shutil

import numpy as np
import pandas as pd
import pytest

from linkwise import Project
from linkwise.core.hosting.checking import Checking
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.project import assignments
from linkwise.core.project.telling_words import keyword_hits, keywords_met, marked_texts
from linkwise.core.store.log_writer import Author

EVENTS = ["slipped on ice", "fell off a ladder", "dropped a wrench", "lifted a crate", "cut a pipe"]
PARTS = ["knee", "hand", "ear"]
# Made up. Row `i` is about the part `i % 3`.
TEXTS = [
    f"😀 In year {year} he {event} and hurt his {part.upper()}"
    for year in ("one", "two", "three", "four")
    for event in EVENTS
    for part in PARTS
]
MISLABELLED = 30  # a knee


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checking") / "reports"
    table = pd.DataFrame({"text": TEXTS})
    project = Project.create(folder, table, text_encoder="tfidf", verbatim=True)
    project.assign(range(24), ["Leg", "Arm", "Head"] * 8)
    project.refine()
    return folder


@pytest.fixture
def workspace(reports, tmp_path):
    return Workspace(shutil.copytree(reports, tmp_path / "reports"))


def group_id(workspace, name):
    return next(id for id, own in workspace.project.names().items() if own == name)


def test_the_word_that_the_answers_go_by_is_marked_in_the_whole_text(workspace):
    checking = Checking(workspace.state)
    before, word, after = checking.check(33, [group_id(workspace, "Leg")]).marks["text"]
    assert (before + word + after, word) == (TEXTS[33], "KNEE")
    assert "KNEE" not in checking.check(33, [group_id(workspace, "Arm")]).marks.get("text", [])


def test_keywords_are_marked_and_counted_as_the_model_matches_them(workspace):
    def marked(keywords):
        pieces = marked_texts({"text": TEXTS[2]}, set(), keywords_met(keywords, TEXTS[2]))
        return pieces.get("text", [])[1::2]

    assert marked('ear, "on ice"') == ["on ice", "EAR"]
    assert marked("ear -slipped, hurt knee") == []
    assert keyword_hits(workspace.data(), "ear, knee ladder") == 24


def test_a_check_of_an_assistants_label_names_the_models_own_choice(workspace):
    leg, arm = group_id(workspace, "Leg"), group_id(workspace, "Arm")
    said = {arm: np.array([MISLABELLED, 31])}
    assignments.assign(workspace.state, Author("stand-in"), said, source="assistant")
    checking = Checking(workspace.state)
    wrong, right = (checking.check(row, [arm, leg]) for row in (MISLABELLED, 31))
    assert (wrong.labelled_by, wrong.instead, right.instead) == ("assistant", leg, None)
    assert wrong.marks["text"][1::2] == ["KNEE"]


def test_a_grid_has_unchecked_rows_of_one_group(workspace):
    project = workspace.project
    first = project.check_questions()[0].row
    grid = Checking(workspace.state).grid_around(first, only_batch=False)
    assert grid[0] == first and len(grid) == len({*grid}) > 1
    assert min(grid) >= 24 and len({*project.labels()[grid]}) == 1


def test_a_table_has_no_grid_and_no_marks(refined_folder):
    checking = Checking(Workspace(refined_folder).state)
    assert checking.grid_size == 0 and checking.check(0, [0, 1]).marks == {}


def test_the_inbox_lists_the_head_of_the_batchs_queue(workspace):
    project = workspace.project
    vague = [f"😀 In year one he {event} and went home" for event in EVENTS[:3]]
    project.append(pd.DataFrame({"text": [*vague, *TEXTS[24:33]]}))
    project.refine()
    doubtful = workspace.inbox().doubtful.tolist()
    assert {60, 61, 62} <= {*doubtful} < {*range(60, 72)}
    assert min(asked := [each.row for each in workspace.dealer.deal(None, "batch")]) >= 60
    assert asked[0] == doubtful[0] and {*doubtful} <= {*asked}
    assert min(Checking(workspace.state).grid_around(doubtful[0], only_batch=True)) >= 60


def test_a_group_that_awaits_its_first_refinement_can_be_offered(workspace):
    workspace.project.assign([40, 41, 42], "New")
    own = workspace.project.assignments()["cluster"].iloc[-1]
    assert [each.cluster for each in workspace.choices.previews_of([own, 999])] == [own]
