"""What the report quotes. The comments are made up."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.project import quotes
from tests.report_page import Page

LONG = "Fry the onions in a hot pan with butter and salt, <b>slowly</b>.\n" * 6 + "Then serve."


@pytest.fixture(scope="module")
def made_once(tmp_path_factory, sentences):
    folder = tmp_path_factory.mktemp("quoted") / "p"
    table = pd.DataFrame({"text": [LONG, *sentences["text"][1:]]})
    project = Project.create(folder, table, clusters=2, text_encoder="tfidf", verbatim=True)
    project.assign([0, 1, 2, 3], ["Cooking", "Banking"] * 2)
    project.refine()
    return folder


@pytest.fixture
def project(made_once, tmp_path):
    return Project.open(shutil.copytree(made_once, tmp_path / "p"))


def test_only_confirmed_or_confident_rows_are_quoted_unasked(project, sentences, monkeypatch):
    assert len({*project.quotes("Banking")}) == 3
    final = quotes.shown_labels(project._state, project._state.trained())
    confidence = np.where(np.arange(24) == 7, 0.95, 0.27)
    by = np.where(np.arange(24) == 1, "person", "assistant")
    doubtful = replace(final, confidence=confidence, labelled_by=by)
    monkeypatch.setattr(quotes, "shown_labels", lambda *_: doubtful)
    assert sorted(project.quotes("Banking")) == [1, 7] and project.quotes("Cooking") == []
    page = Page(project)
    assert sorted(page.quotes) == sorted(sentences["text"][[1, 7]])
    assert "None of its rows is sure enough" in page.article("Cooking")


def test_chosen_quotes_are_whole_and_last_until_undone(project, sentences):
    automatic = project.quotes("Banking")
    project.set_quotes("Cooking", [4, 0])
    project.set_quotes("Banking", [])
    project.append(sentences[["text"]][2:8])
    project.refine()
    reopened = Project.open(project._store.folder)
    assert Page(reopened).quotes == [sentences["text"][4], LONG]
    project.set_quotes("Banking", None)
    assert len(project.quotes("Banking")) == len(automatic)
    project.undo()
    assert project.quotes("Banking") == []


def test_a_quote_follows_a_merge_and_leaves_with_its_row(project, caplog):
    project.set_quotes("Cooking", [4, 6])
    project.set_quotes("Banking", [5])
    project.assign(6, "Banking")
    project.refine()
    assert len(Page(project).quotes) == 2 and 'Row 6 is no longer in "Cooking"' in caplog.text
    project.assign([20, 22], "Mushrooms")
    project.refine()
    project.merge("Cooking", "Banking")
    project.refine()
    merged = project.labels()[4]
    assert sorted(project.quotes(merged)) == [4, 5, 6]
    project.set_quotes(merged, 5)
    assert project.quotes(merged) == [5]


def test_a_later_row_with_a_quotes_number_is_not_quoted(project, sentences):
    project.append(sentences[["text"]][2:3])
    project.refine()
    project.set_quotes("Cooking", [24, 4])
    Workspace(project._store.folder).editor(None).take_out_batch(25)
    project.append(sentences[["text"]][6:7])
    project.refine()
    assert project.quotes("Cooking") == [4]


@pytest.mark.parametrize(
    ("group", "rows", "message"),
    [
        ("Cooking", [1], 'Row 1 is in "Banking"'),
        ("Cooking", [24], "from 0 to 23"),
        ("Cooking", "four", "row number"),
        ("Cooking", range(13), "at most 12"),
        (99, [], "no cluster 99"),
    ],
)
def test_a_wrong_choice_is_refused_and_changes_nothing(project, group, rows, message):
    before = project.quotes("Cooking")
    with pytest.raises(LinkwiseError, match=message):
        project.set_quotes(group, rows)
    assert project.quotes("Cooking") == before
