"""In the app, a new project shows a draft of its first rows while the rest are encoded."""

import threading
from itertools import product

import numpy as np
import pandas as pd
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.data.features import first_rows
from linkwise.core.experiments.design import Design
from linkwise.core.experiments.manager import ExperimentManager
from linkwise.core.hosting.encoding_rest import EarlyProject
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.jobs.refining import refine_holding_lock
from linkwise.core.model.encoders import PretrainedEncoders
from linkwise.core.store.store import Store
from linkwise.pages.server import payloads

FOODS, THINGS = ("onions", "carrots", "leeks", "beans", "peas"), ("card", "loan", "fee", "cheque")
COOKING = [f"{a} the {b} {c}" for a, b, c in product(("Fry", "Boil", "Roast"), FOODS, "abcdefgh")]
BANKING = [f"My bank {a} was {b} {c}" for a, b, c in product(THINGS, ("late", "lost"), range(15))]
TABLE = pd.DataFrame({"text": COOKING + BANKING, "topic": ["cooking"] * 120 + ["banking"] * 120})
FIRST = 36


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("LEAST_ROWS", "_MOST_ROWS"):
        monkeypatch.setattr(first_rows, name, FIRST)
    EarlyProject.create(tmp_path / "p", TABLE, clusters=2, label="topic")
    return tmp_path / "p"


@pytest.fixture
def gate(folder, monkeypatch):
    """The encoder waits until it is set."""
    gate, texts = threading.Event(), PretrainedEncoders.texts

    def once_let(encoders, *given, **options):
        while not gate.wait(0.01):
            encoders.progress("Encoding the texts", 0.5)
        return texts(encoders, *given, **options)

    monkeypatch.setattr(PretrainedEncoders, "texts", once_let)
    yield gate
    gate.set()


def vectors(folder):
    (found,) = Store(folder).data().encoded().values()
    return found


def test_work_on_a_draft_of_the_first_rows_counts_for_all_rows(folder, gate, wait_for):
    workspace = Workspace(folder)
    wait_for(lambda: workspace.job().stage == "Encoding the texts")
    refine_holding_lock(Store(folder))
    labels = workspace.shown().clustering.labels
    cooking, banking = np.flatnonzero(labels[:120] >= 0), 120 + np.flatnonzero(labels[120:] >= 0)
    assert len(cooking) + len(banking) == FIRST and min(len(cooking), len(banking)) > 10
    assert workspace.version() is None and payloads.layout(workspace)["version"]["isPartial"]
    (pair,), (row,) = (workspace.dealer.deal(None, ask)[:1] for ask in ("pairs", "rows"))
    assert min(labels[[pair.a, pair.b, row.row]]) >= 0

    editor, waiting = workspace.editor(None), np.flatnonzero(labels[120:] < 0)[0] + 120
    editor.rename(int(labels[cooking[0]]), "Cooking")
    editor.assign([waiting], "Money")
    editor.answer(cooking[0], banking[0], "cannot")
    refine_holding_lock(Store(folder))
    assert (workspace.version(), workspace.job().state) == (None, "running")
    with pytest.raises(LinkwiseError, match="not encoded yet"):
        ExperimentManager(folder).start(Design("compare"))

    before = payloads.state(workspace, None, None)
    gate.set()
    workspace.task.ended.wait()
    after = payloads.state(workspace, None, None)
    assert after["job"]["state"] == "waiting"
    assert (after["data"], after["layout"]) == (before["data"], before["layout"])
    assert all(workspace.dealer.deal(None, ask) for ask in ("pairs", "rows"))

    assert refine_holding_lock(Store(folder)).scores["acc"] == 1
    project = workspace.project
    assert [project.names()[each] for each in project.labels()[[0, -1]]] == ["Cooking", "Money"]
    assert [project.undo() for _ in range(4)] == [True, True, True, False]
    assert not Store(folder).data().is_partial


def test_it_can_be_cancelled_and_goes_on_at_a_request_or_a_restart(folder, gate, wait_for):
    workspace = Workspace(folder)
    for start in (workspace.request_job, lambda: None):
        workspace.cancel_job()
        wait_for(lambda: workspace.task.finished)
        assert workspace.job().state == "cancelled"
        start()
    gate.set()
    Workspace(folder).task.ended.wait()
    assert not np.isnan(vectors(folder)).any()


def test_a_failure_is_shown_as_the_jobs(folder, monkeypatch):
    def refuse(*_, **__):
        raise LinkwiseError("The encoder is gone.")

    monkeypatch.setattr(PretrainedEncoders, "texts", refuse)
    (workspace := Workspace(folder)).task.ended.wait()
    assert (workspace.job().state, workspace.job().message) == ("failed", "The encoder is gone.")


@pytest.mark.parametrize(
    "go_on", [Project.refine, lambda project: project.append(TABLE[:3])], ids=["refine", "append"]
)
def test_a_script_finishes_it_with_the_vectors_of_a_whole_project(folder, tmp_path, go_on):
    Project.create(tmp_path / "whole", TABLE, clusters=2, label="topic")
    Project.open(folder).save_archive(tmp_path / "p.zip")
    go_on(Project.open_archive(tmp_path / "p.zip", tmp_path / "copy"))
    np.testing.assert_array_equal(vectors(tmp_path / "copy")[:240], vectors(tmp_path / "whole"))


def test_without_a_number_the_first_rows_get_many_clusters_and_not_too_few(folder, gate):
    Project.open(folder).configure(clusters=None)
    assert refine_holding_lock(Store(folder)).clusters >= 8
