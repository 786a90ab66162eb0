"""Kills, damage, and disks that refuse."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from benchmarks import kills
from linkwise import LinkwiseError, Project, load_model
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.store.store import Store

QUICK = {"steps": 5}


def flip_a_bit(path, at=-9):
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    path.write_bytes(content)


def wipe_pages(path):
    content = path.read_bytes()
    path.write_bytes(content[:4096] + b"\xff" * (len(content) - 4096))


def halve(path):
    os.truncate(path, path.stat().st_size // 2)


DAMAGE = [halve, wipe_pages, Path.unlink, lambda path: path.write_bytes(b"")]


@pytest.mark.slow
def test_kills_lose_no_answer_and_leave_no_job_or_process(tmp_path):
    counts = kills.run(tmp_path, 4, seed=0)
    assert counts["answers acknowledged"] >= 2
    assert counts["kills of the server"] == counts["kills of the worker"] == 1


def test_a_killed_job_is_wanted_again_but_not_for_ever(refined_folder):
    jobs, seen = Store(refined_folder).jobs, []
    for _ in range(3):
        jobs.begin()  # and nobody holds the lock
        seen.append((jobs.is_due(), jobs.latest().state))
    assert seen == [(True, "waiting"), (True, "waiting"), (False, "failed")]
    assert "stopped 3 times" in jobs.latest().message
    jobs.begin()
    jobs.cancel()
    assert jobs.latest().state == "cancelled"


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_database_comes_back_with_everything(refined_folder, damage, caplog):
    project = Project.open(refined_folder)
    project.answer(0, 3, "must", by="simulated")
    project.rename(project.labels()[0], "Ants")
    project.lock(project.labels()[1])
    (pair,) = project.audit_questions()
    project.audit(pair.a, pair.b, True)
    project.pin(1)
    project.answer(0, 1, "cannot")
    before = project.answers(), project.fixes(), project.history(), project.clusters()

    damage(refined_folder / "project.db")
    project = Project.open(refined_folder)
    after = project.answers(), project.fixes(), project.history(), project.clusters()
    assert all(one.equals(other) for one, other in zip(before, after, strict=True))
    assert project.quality().pairs == 1
    assert "backup" in caplog.text and "backup" in Workspace(refined_folder).notices.unread()[0]


def test_damage_under_an_open_project_fails_one_call_and_stores_it_on_the_next(new_folder):
    project = Project.open(new_folder)
    project.answer(0, 3, "must")
    wipe_pages(new_folder / "project.db")
    with pytest.raises(LinkwiseError, match="backup has taken its place"):
        project.answer(0, 1, "cannot")
    project.answer(0, 1, "cannot")
    assert project.answers()["b"].tolist() == [3, 1]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_backup_is_made_again(new_folder, damage):
    project = Project.open(new_folder)
    damage(new_folder / "backup.db")
    project.answer(0, 3, "must")
    (new_folder / "project.db").unlink()
    assert len(Project.open(new_folder).answers()) == 1


def test_a_backup_that_is_ahead_of_an_older_copy_is_kept_aside(new_folder):
    older = (new_folder / "project.db").read_bytes()
    Project.open(new_folder).answer(0, 3, "must")
    (new_folder / "project.db").write_bytes(older)
    Project.open(new_folder).answer(0, 1, "cannot")
    for pattern, row in (("backup.db", 1), ("backup.db.old-*", 3)):
        with closing(sqlite3.connect(next(new_folder.glob(pattern)))) as connection:
            assert connection.execute("SELECT b FROM events").fetchall() == [(row,)]


def test_with_both_damaged_nothing_is_touched(new_folder):
    for name in ("project.db", "backup.db"):
        (new_folder / name).write_text("scribble")
    with pytest.raises(LinkwiseError, match="both damaged"):
        Project.open(new_folder)
    assert (new_folder / "project.db").read_text() == "scribble"


@pytest.fixture(scope="module")
def two_versions(tmp_path_factory, refined_once):
    project = Project.open(
        folder := shutil.copytree(refined_once, tmp_path_factory.mktemp("two") / "p")
    )
    project.configure(overrides=QUICK)
    project.answer(0, 1, "must")
    project.refine()
    return folder


@pytest.mark.parametrize("damage", [flip_a_bit, halve, Path.unlink])
def test_a_damaged_version_gives_way_to_the_last_good_one(
    tmp_path, two_versions, refined_once, damage, caplog
):
    folder = shutil.copytree(two_versions, tmp_path / "p")
    damage(folder / "versions" / "2.safetensors")
    project = Project.open(folder)
    assert project.labels().tolist() == Project.open(refined_once).labels().tolist()
    assert "version 2 was damaged" in caplog.text
    assert Workspace(folder).jobs.latest().state == "waiting"
    assert (project.refine().number, project.answers()["holds"].tolist()) == (3, [True])
    assert project.history()["restorable"].tolist() == [True, False, True]


def test_with_every_network_damaged_the_answers_make_new_ones(tmp_path, two_versions):
    folder = shutil.copytree(two_versions, tmp_path / "p")
    for file in [*folder.glob("versions/*"), *folder.glob("starts/*")]:
        flip_a_bit(file)
    project = Project.open(folder)
    assert (project.refine().number, project.answers()["holds"].tolist()) == (3, [True])


def test_a_damaged_map_is_drawn_again_and_a_damaged_model_refused(refined_folder):
    project = Project.open(refined_folder)
    drawn = project.coordinates()
    flip_a_bit(refined_folder / "maps" / "1.safetensors")
    np.testing.assert_allclose(project.coordinates(), drawn)
    project.save_model(model := refined_folder / "model")
    flip_a_bit(model)
    with pytest.raises(LinkwiseError, match="damaged"):
        load_model(model)


def test_a_project_of_a_newer_release_is_refused_and_left_alone(new_folder):
    with closing(sqlite3.connect(new_folder / "project.db")) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = {file: file.read_bytes() for file in new_folder.glob("*.db")}
    with pytest.raises(LinkwiseError, match="newer Linkwise"):
        Project.open(new_folder)
    assert {file: file.read_bytes() for file in new_folder.glob("*.db*")} == before


ON_A_SMALL_DISK = """
import pathlib, shutil, subprocess, sys
import pytest
from linkwise import LinkwiseError, Project
from linkwise.core.hosting.workspace import Workspace
from linkwise.pages.server.actions import carry_out

disk = pathlib.Path(sys.argv[2])
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "none", disk], check=True)
workspace = Workspace(shutil.copytree(sys.argv[1], disk / "p"))
project = workspace.project
project.configure(overrides={"steps": 5})
project.refine()
version_bytes = (disk / "p" / "versions" / "1.safetensors").stat().st_size
project.answer(0, 3, "must")

def fill(spare):
    (disk / "filler").unlink(missing_ok=True)
    (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - spare))

fill(0)
action = {"type": "answer", "a": 0, "b": 1, "kind": "cannot", "key": "k"}
with pytest.raises(LinkwiseError, match="disk is full"):
    carry_out(workspace, None, [action], 1)
fill(version_bytes - 10_000)  # room for an answer, but not for a version
reply = carry_out(workspace, None, [action], 1)
assert (reply["acknowledged"], reply["refusals"]) == (["k"], [])
with pytest.raises(LinkwiseError, match="No space left"):
    project.refine()
assert (workspace.jobs.latest().state, workspace.version().number) == ("failed", 1)
assert not [*disk.rglob("*.part")]
(disk / "filler").unlink()
assert project.refine().number == 2

del project, workspace
subprocess.run(["mount", "-o", "remount,ro,bind", disk], check=True)
project = Project.open(disk / "p")
assert (project.answers()["b"].tolist(), len(project.labels())) == ([3, 1], 120)
project.save_archive(disk.parent / "rescued.zip")
with pytest.raises(LinkwiseError, match="read-only"):
    project.answer(0, 2, "cannot")
for write in (project.refine, lambda: Workspace(disk / "p")):
    with pytest.raises(LinkwiseError, match="Read-only"):
        write()
"""


@pytest.mark.slow
def test_a_full_disk_and_a_read_only_one_are_explained_and_lose_nothing(tmp_path, new_folder):
    private = ["unshare", "--map-root-user", "--mount"]
    (disk := tmp_path / "disk").mkdir()
    trial = [*private, "mount", "-t", "tmpfs", "none", disk]
    if not shutil.which("unshare") or subprocess.run(trial).returncode:
        pytest.skip("needs Linux's namespaces, for a small disk of its own")
    subprocess.run([*private, sys.executable, "-c", ON_A_SMALL_DISK, new_folder, disk], check=True)
    assert len(Project.open_archive(tmp_path / "rescued.zip", tmp_path / "p").answers()) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
@pytest.mark.slow
def test_damaged_input_is_taken_or_refused_within_the_caps(tmp_path):
    command = [sys.executable, "-m", "benchmarks.fuzz", "--cases=3", f"--out={tmp_path}"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
