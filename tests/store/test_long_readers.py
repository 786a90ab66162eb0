"""Colleagues append while a long task reads the data as it was."""

import subprocess
import sys

import pandas as pd
import pytest

from linkwise import Project
from linkwise.core.store import archive, versions
from linkwise.core.store.store import Store

KEEP_UNTIL_KILLED = """
import pathlib, sys
from linkwise.core.store.readers import Readers
with Readers(pathlib.Path(sys.argv[1])).keeping(sys.argv[2]):
    print(flush=True)
    input()
"""


def once(action):
    """As a `progress`, it holds the task at its first report while `action` runs."""
    waiting = [action]
    return lambda *_: waiting and waiting.pop()()


@pytest.fixture
def move_on(new_folder, blobs, monkeypatch):
    """Does so much that no version, undo or redo needs the first state of the data."""
    monkeypatch.setattr(versions, "RECENT_KEPT", 1)
    monkeypatch.setattr(versions, "FEATURES_KEPT", 1)

    def append_and_refine():
        colleague = Project.open(new_folder)
        for _ in range(3):
            colleague.append(blobs[:6])
            colleague.refine()

    return append_and_refine


def append_twice(folder, blobs):
    for _ in range(2):
        Project.open(folder).append(blobs[:6])


def test_a_refinement_ends_well_though_two_batches_come_meanwhile(new_folder, blobs):
    project = Project.open(new_folder)
    version = project.refine(progress=once(lambda: append_twice(new_folder, blobs)))
    assert version.scores["acc"] == 1
    project.refine()
    assert len(project.labels()) == 132


def test_an_export_and_a_model_keep_to_the_rows_that_they_began_with(
    new_folder, blobs, move_on, tmp_path
):
    project, store = Project.open(new_folder), Store(new_folder)
    project.refine()
    labels, model, first = project.labels().tolist(), project.model(), store.data().name

    def move_on_and_look():
        move_on()
        assert store.has_data(first) and not store.versions.is_whole(1)

    project.export(tmp_path / "out.csv", progress=once(move_on_and_look))
    assert pd.read_csv(tmp_path / "out.csv")["cluster"].tolist() == labels
    project.append(blobs[:6])
    assert not store.has_data(first)
    assert model.predict_table(blobs)["cluster"].tolist() == labels


def test_an_archive_is_whole_though_two_batches_come_meanwhile(
    new_folder, blobs, tmp_path, monkeypatch
):
    lasting_files = archive.lasting_files

    def append_after_listing(store):
        files = lasting_files(store)
        append_twice(new_folder, blobs)
        return files

    with monkeypatch.context() as patch:
        patch.setattr(archive, "lasting_files", append_after_listing)
        Project.open(new_folder).save_archive(tmp_path / "project.zip")
    Project.open_archive(tmp_path / "project.zip", tmp_path / "copy")
    assert len(Store(tmp_path / "copy").data().features()) == 120


def test_another_process_keeps_the_data_only_while_it_lives(new_folder, blobs):
    store = Store(new_folder)
    first = store.data().name
    command = [sys.executable, "-c", KEEP_UNTIL_KILLED, new_folder, first]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        with store.keeping_data():  # a second reader, who leaves first
            pass
        append_twice(new_folder, blobs)
        assert store.has_data(first)
        reader.kill()
    Project.open(new_folder).append(blobs[:6])
    assert not store.has_data(first)
