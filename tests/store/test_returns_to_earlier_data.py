"""A return to the version before an append or a change of roles, and the way back."""

from dataclasses import replace

import numpy as np
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.project import answering
from linkwise.core.records import NewAnswer
from linkwise.core.store import versions
from linkwise.core.store.log_writer import Author
from linkwise.core.store.store import Store

ONE, TWO = "simulated 1", "simulated 2"


@pytest.fixture
def project(refined_folder):
    project = Project.open(refined_folder)
    project.configure(overrides={"steps": 20})
    return project


def pairs(project):
    return project.answers()[["a", "b"]].to_numpy().tolist()


def test_a_return_takes_appended_rows_away_and_undo_brings_them_back(project, blobs, tmp_path):
    before = project.labels().tolist()
    project.append(blobs[:9])
    project.answer(0, 120, "must")
    project.assign([1, 121], "Bees")
    project.refine()
    after = project.labels().tolist()

    assert project.return_to(1).moved == np.sum(np.array(after[:120]) != before)
    assert (len(project), project.labels().tolist(), pairs(project)) == (120, before, [])
    assert project.assignments().empty and len(project.neighbours(0)) == 10
    assert project.history()["restorable"].all()
    project.save_archive(tmp_path / "saved.zip")

    for each in (project, Project.open_archive(tmp_path / "saved.zip", tmp_path / "copy")):
        assert each.undo()
        assert (len(each), each.labels().tolist(), pairs(each)) == (129, after, [[0, 120]])
        assert each.assignments()["row"].tolist() == [1, 121]
    project.refine()
    assert project.redo() and project.labels().tolist() == before
    project.refine()
    project.return_to(2)
    assert (project.labels().tolist(), pairs(project)) == (after, [[0, 120]])


def test_a_return_restores_the_roles_without_pretraining_again(project, blobs, monkeypatch):
    roles, labels = project.roles(), project.labels().tolist()
    project.revise(roles={"a": "ignored"})
    project.refine()
    project.return_to(1)
    assert (project.roles(), project.predict(blobs).tolist()) == (roles, labels)
    monkeypatch.setattr("linkwise.core.jobs.snapshot.pretrain", None)
    assert project.refine().moved == 0


def test_a_return_keeps_a_later_choice_of_true_labels(project):
    project.revise(label=None, roles={"kind": "ignored"})
    project.return_to(1)
    assert project.scores() is None


def test_other_rows_can_take_the_place_of_those_that_went(project, blobs):
    project.append(blobs[:9])
    retracted = project.answer(0, 120, "must", by=ONE)
    project.retract(retracted, by=ONE)
    project.refine()
    project.return_to(1, by=TWO)
    project.append(blobs[1:4])
    assert not project.undo(by=TWO)  # it would drop the newest rows
    assert project.undo(by=ONE) and pairs(project) == []  # row 120 is another one now
    project.refine()
    assert project.labels()[120:].tolist() == project.labels()[1:4].tolist()
    assert project.moved_between(2, 4).empty
    project.return_to(2)
    assert len(project) == 129


def test_an_answer_that_comes_too_late_for_its_row_is_refused(project, refined_folder, blobs):
    project.append(blobs[:9])
    project.return_to(1)
    with pytest.raises(LinkwiseError, match="Row 125 has gone"):
        answering.answer(Store(refined_folder).log, Author(), NewAnswer(0, 125, "must", None))


def test_only_the_latest_states_of_the_data_are_kept_unless_pinned(
    project, refined_folder, blobs, monkeypatch
):
    monkeypatch.setattr(versions, "FEATURES_KEPT", 2)
    project.pin(1)
    for _ in range(3):
        project.append(blobs[:3])
        project.refine()
    assert project.history()["restorable"].tolist() == [True, False, True, True]
    kept = [len([*refined_folder.glob(each)]) for each in ("data/features*", "starts/*")]
    assert kept == [3, 3]
    project.return_to(1)
    assert len(project.questions(3)) == 3 and project.history()["restorable"][3]


@pytest.mark.parametrize("seed", range(3))
def test_nothing_that_stands_ever_names_a_row_that_is_not_there(refined_folder, blobs, seed):
    """Each appended row has a mark of its own, so one that takes another's number is found out."""
    project, store = Project.open(refined_folder), Store(refined_folder)
    rng, marks_named = np.random.default_rng(seed), {}
    first = store.versions.clustering(store.versions.current())

    def marks():
        return store.data().source.column("a").text.tolist()

    def publish():  # a version of these rows, without the wait for training
        data, standing = store.data(), store.log.standing()
        labels, confidence = (np.resize(e, data.rows) for e in (first.labels, first.confidence))
        grown = replace(first, labels=labels, confidence=confidence, grouping=None)
        store.versions.publish(data, grown, store.settings(), standing.last_event, None)

    for step in range(70):
        by, row = [ONE, TWO][rng.integers(2)], len(project) - 1 - int(rng.integers(3))
        match rng.choice(
            ["answer", "assign", "append", "return", "retract", *["undo", "redo"] * 2]
        ):
            case "answer":
                marks_named[project.answer(0, row, "should", by=by)] = row, marks()[row]
            case "assign":
                marks_named[project.assign(row, "Some", by=by)] = row, marks()[row]
            case "append":
                project.append(blobs[:2].assign(a=[step, step + 0.5]))
                publish()
            case "return":
                project.return_to(
                    rng.choice(project.history().query("restorable")["version"]), by=by
                )
            case "retract" if marks_named:
                project.retract(rng.choice([*marks_named]), by=by)
            case "undo":
                project.undo(by=by)
            case "redo":
                project.redo(by=by)
        standing, now = Store(refined_folder).log.standing(), marks()
        assert standing.manifest == store.data().name and len(project.labels()) == len(now)
        for each in [*standing.records, *standing.assignments, *standing.fixes]:
            row, mark = marks_named[each.id]
            assert now[row : row + 1] == [mark]
