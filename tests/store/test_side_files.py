"""The migration of the files beside the database."""

import json
import os
import shutil
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from linkwise import LinkwiseError, Project, load_model
from linkwise.core.experiments.manager import ExperimentManager
from linkwise.core.store.store import Store

SAVED = Path(__file__).parents[1] / "saved"


@pytest.fixture
def saved(tmp_path):
    """The project "first" went from format 1 to 5, and then took an experiment and six rows."""
    shutil.unpack_archive(SAVED / "format-5-upgraded.zip", tmp_path)
    return json.loads((tmp_path / "expected.json").read_text())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def check_whole(project, folder, saved):
    assert project.labels().tolist() == saved["labels"]
    project.return_to(1)
    assert project.labels().tolist() == saved["first_labels"]
    store = Store(folder)
    assert store.pretrained.get(store.data().features_id, "guided")
    assert project.questions()
    assert not [*folder.glob("notices.txt")]


def test_features_from_format_1_get_one_id_everywhere(tmp_path, saved):
    project = Project.open(tmp_path / "first")
    check_whole(project, tmp_path / "first", saved)
    manager = ExperimentManager(tmp_path / "first")
    assert manager.get(1).basis.features_id == manager.store.data().features_id != ""
    project.answer(0, 6, "must")
    project.refine()
    assert project.labels().tolist() == saved["first_labels"]


def test_an_archive_of_them_opens_too(tmp_path, saved):
    archive = shutil.make_archive(tmp_path / "archive", "zip", tmp_path / "first")
    check_whole(Project.open_archive(archive, tmp_path / "copy"), tmp_path / "copy", saved)


def test_a_migration_that_stops_at_any_file_is_finished_later(tmp_path, saved, monkeypatch):
    replace = Path.replace
    for stop in count():
        folder, done = shutil.copytree(tmp_path / "first", tmp_path / str(stop)), []

        def replace_some(source, target, done=done, stop=stop):
            if len(done) == stop:
                raise OSError("No space left on device")
            done.append(replace(source, target))

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", replace_some)
            try:
                Store(folder)
                break
            except LinkwiseError:
                pass
        check_whole(Project.open(folder), folder, saved)
    assert stop > 5


def test_a_project_that_shares_files_by_hard_links_is_left_alone(tmp_path, saved):
    original, copy = tmp_path / "first", tmp_path / "copy"
    before = contents(original)
    shutil.copytree(original, copy, copy_function=os.link, ignore=shutil.ignore_patterns("*.db"))
    shutil.copy(original / "project.db", copy)
    check_whole(Project.open(copy), copy, saved)
    assert contents(original) == before


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_text("[1]")])
def test_damaged_or_missing_files_do_not_stop_it(tmp_path, saved, harm):
    folder = tmp_path / "first"
    for name in ("versions/1.safetensors", "starts/neighbours.safetensors", "data/features.npy"):
        harm(folder / name)
    for path in [*folder.glob("experiments/1/*"), *folder.glob("maps/*")]:
        harm(path)
    assert Project.open(folder).labels().tolist() == saved["labels"]


def test_a_file_that_fails_its_checksum_is_not_given_a_new_one(tmp_path):
    shutil.unpack_archive(SAVED / "format-4-groups.zip", tmp_path)
    file = tmp_path / "merged" / "versions" / "3.safetensors"
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    assert Store(tmp_path / "merged").versions.sound().number == 2


def test_the_units_of_a_projects_genes_are_recorded(tmp_path, saved):
    assert Store(tmp_path / "cells").data().recipe.steps[0].units["form"] == "counts"


def test_the_answers_of_an_old_experiment_insist(tmp_path):
    shutil.unpack_archive(SAVED / "format-4-adopted.zip", tmp_path)
    answers = ExperimentManager(tmp_path / "adopted").get(1).answers()
    assert np.array_equal(answers.insist, np.ones(len(answers.ids), bool))


def test_an_old_model_file_is_read_without_being_changed(tmp_path):
    shutil.unpack_archive(SAVED / "format-3.zip", tmp_path)
    before = (file := tmp_path / "desk.linkwise").read_bytes()
    assert "First" in load_model(file).names().values()
    assert file.read_bytes() == before
