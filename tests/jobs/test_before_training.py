"""What the app shows before a version is trained: the draft, and an answer's new colours."""

import shutil

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from linkwise import LinkwiseError, Project
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.jobs.refining import refine_holding_lock
from linkwise.core.metrics import accuracy
from linkwise.core.model import pretraining
from linkwise.core.records import no_progress
from linkwise.core.store.store import Store
from linkwise.pages.server import payloads

from .. import five_blobs


def run_job(folder, stage="", then=lambda: None):
    """As the worker does, with something done as that stage begins."""
    waiting = [then]
    return refine_holding_lock(
        Store(folder), lambda now, _: now == stage and waiting and waiting.pop()()
    )


def stop():
    raise KeyboardInterrupt


@pytest.fixture
def drafted(new_folder):
    with pytest.raises(KeyboardInterrupt):
        run_job(new_folder, "Learning the embedding", stop)
    return Workspace(new_folder)


def test_the_draft_has_clusters_and_questions_but_no_scores_exports_or_model(drafted, tmp_path):
    layout, project = payloads.layout(drafted), drafted.project
    assert (layout["stage"], layout["version"]["scores"]) == ("draft", None)
    assert accuracy(np.arange(120) % 3, drafted.shown().clustering.labels) == 1
    assert all(drafted.dealer.deal(None, ask) for ask in ("pairs", "rows", "both"))
    assert drafted.version() is None and project.history().empty
    for asking in (project.labels, project.scores, project.model, project.coordinates):
        with pytest.raises(LinkwiseError, match="not trained yet"):
            asking()
    for what, suffix in [
        ("labels", "csv"),
        ("embedding", "csv"),
        ("map", "html"),
        ("report", "html"),
    ]:
        with pytest.raises(LinkwiseError, match="not trained yet"):
            drafted.export(what, tmp_path / f"out.{suffix}", False, no_progress)


def test_work_on_the_draft_and_its_picture_outlast_a_restart_into_the_first_version(drafted):
    draft = drafted.shown()
    labels, places = draft.clustering.labels, drafted.coordinates(draft)
    drafted.project.rename(int(labels[0]), "Ants")
    drafted.project.assign([4], int(labels[1]))
    drafted.project.answer(2, 3, "must")
    version = (project := Project.open(drafted.folder)).refine()
    assert (version.number, version.moved, drafted.pending()) == (1, 0, 0)
    assert project.history()["version"].tolist() == [1]
    assert np.sum(project.labels() != labels) == 1 and project.labels()[2] == project.labels()[3]
    assert project.names()[labels[0]] == "Ants"
    assert np.median(np.linalg.norm(project.coordinates() - places, axis=1)) < 1
    with pytest.raises(LinkwiseError):
        project.return_to(0)


def test_an_answer_during_the_pretraining_is_in_the_first_version(new_folder):
    project = Project.open(new_folder)
    version = run_job(new_folder, "Learning the embedding", lambda: project.answer(0, 1, "must"))
    assert version.number == 1 and project.answers()["holds"].all()


def test_rows_appended_to_a_draft_are_in_the_first_version(drafted, blobs):
    drafted.project.append(blobs[:30].assign(a=blobs["a"] + 0.01))
    assert drafted.shown() is None
    assert run_job(drafted.folder).scores["acc"] == 1 and len(drafted.project.labels()) == 150


def test_known_labels_give_the_same_groups_with_a_draft_as_without(tmp_path, blobs):
    table = blobs.assign(kind=blobs["kind"].where(blobs.index < 2))
    script = Project.create(tmp_path / "script", table, known="kind")
    run_job(app := shutil.copytree(tmp_path / "script", tmp_path / "app"))
    script.refine()
    assert accuracy(script.labels(), Project.open(app).labels()) == 1
    assert Project.open(app).names()[Project.open(app).labels()[3]] == "ant"


def test_an_answers_colours_come_before_the_training_and_go_with_the_job(refined_folder):
    workspace, seen = Workspace(refined_folder), []
    first = workspace.project.labels()
    workspace.project.answer(0, 1, "must")

    def look():
        seen.append(workspace._store.recolouring.get())
        assert np.array_equal(workspace.project.labels(), first)

    run_job(refined_folder, "Training", look)
    recoloured = first.copy()
    recoloured[seen[0].rows] = seen[0].labels
    assert len(seen[0].rows) and np.array_equal(recoloured, workspace.project.labels())
    workspace.project.answer(2, 4, "must")
    with pytest.raises(KeyboardInterrupt):
        run_job(refined_folder, "Training", stop)
    assert workspace._store.recolouring.get() is None


def test_a_small_batch_goes_on_from_the_pretraining_and_the_map(tmp_path, monkeypatch):
    rows, truth = make_blobs(1500, n_features=8, centers=5, random_state=0)
    project, steps = Project.create(tmp_path / "p", rows[:1000], clusters=5), []
    project.refine()
    labels, places, run = (
        project.labels(),
        project.coordinates(),
        pretraining.Training.run_on_batches,
    )

    def counted(training, *given):
        run(training, *given)
        steps.extend([training.step] * ("Learning the embedding" in given))

    monkeypatch.setattr(pretraining.Training, "run_on_batches", counted)
    for end in (1100, 1500):  # a tenth more, and then too many
        project.append(rows[len(project) : end])
        project.refine()
        assert accuracy(truth[:end], project.labels()) == 1
        assert np.array_equal(project.labels()[:1000], labels)
        assert np.median(np.linalg.norm(project.coordinates()[:1000] - places, axis=1)) < 1
    assert steps[0] == 60 and steps[1] >= 400


def test_a_row_that_is_named_on_the_draft_does_not_keep_the_drafts_cluster_whole(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("linkwise.core.model.draft.propose_count", lambda _: 3)  # for five groups
    Project.create(tmp_path / "p", five_blobs.POINTS)
    with pytest.raises(KeyboardInterrupt):
        run_job(tmp_path / "p", "Learning the embedding", stop)
    workspace = Workspace(tmp_path / "p")
    assert len(set(workspace.shown().clustering.labels[:2])) == 1
    workspace.project.assign(0, "Ants")
    workspace.project.refine()
    labels = workspace.project.labels()
    assert accuracy(five_blobs.TRUTH, labels) == 1
    assert workspace.project.names()[labels[0]] == "Ants"
