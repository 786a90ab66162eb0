"""What Windows and forked processes need of our files, as far as any system can show it."""

import multiprocessing
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath

import numpy as np
import psutil
import pyarrow as pa
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core import files
from linkwise.core.data.cells import Cells
from linkwise.core.experiments.design import Design
from linkwise.core.experiments.folder import Status
from linkwise.core.experiments.manager import ExperimentManager
from linkwise.core.experiments.schedule import ExperimentProgress
from linkwise.core.hosting.home import Trash, list_projects, project_folder
from linkwise.core.hosting.options import Hosting
from linkwise.core.hosting.visitor import Visitor
from linkwise.core.hosting.workspaces import Workspaces
from linkwise.core.store.connections import address_of

only_on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it looks in /proc, or forks")


@pytest.fixture
def moves(monkeypatch):
    """Each move's target, with the files in its way that are open or mapped at that moment."""
    seen, replace, process = {}, Path.replace, psutil.Process()

    def watched(source, target):
        held = [each.path for each in (*process.open_files(), *process.memory_maps(grouped=False))]
        in_the_way = [path for path in held if path.startswith((str(source), str(target)))]
        seen.setdefault(target.name, []).extend(in_the_way)
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", watched)
    return seen


@only_on_linux
def test_no_file_is_open_when_a_project_is_created_unpacked_or_deleted(tmp_path, blobs, moves):
    array = blobs[[*"abcd"]].to_numpy()  # which the project maps
    Project.create(tmp_path / "made", array, label=blobs["kind"]).save_archive(tmp_path / "p.zip")
    Project.open_archive(tmp_path / "p.zip", tmp_path / "unpacked")
    workspaces = Workspaces(Hosting(tmp_path))
    in_another_tab = workspaces.for_page(Visitor(), "unpacked")
    assert in_another_tab.item(0)
    workspaces.delete("unpacked")
    (deleted,) = Trash(tmp_path).contents()
    assert {"made", "unpacked", deleted.folder.name} <= moves.keys()
    assert not any(moves.values())


@only_on_linux
def test_an_outdated_backup_is_closed_before_it_is_replaced(new_folder, moves):
    project = Project.open(new_folder)
    with closing(sqlite3.connect(new_folder / "backup.db")) as backup:
        backup.execute("PRAGMA user_version = 1")
    project.answer(0, 1, "must")
    assert any(name.startswith("backup.db.old") for name in moves)
    assert not any(moves.values())


@only_on_linux
@pytest.mark.parametrize("is_saved", [False, True])
def test_forked_processes_read_the_same_cells(tmp_path, is_saved):
    def read():
        assert all(np.array_equal(cells.column(name), table[name]) for name in [*table] * 3)

    table = dict(zip("abcdefgh", np.random.default_rng(0).random((8, 40_000)), strict=True))
    whole = pa.table(table)
    cells = Cells.spool(whole.schema, (whole.slice(row, 200) for row in range(0, 40_000, 200)))
    if is_saved:
        with (tmp_path / "cells").open("wb") as file:
            cells.copy_to(file)
        cells = Cells.open(tmp_path / "cells")
    children = [multiprocessing.get_context("fork").Process(target=read) for _ in range(4)]
    for child in children:
        child.start()
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0] * 4


@pytest.mark.skipif(os.name == "nt", reason="there the share would have to exist")
def test_sqlite_takes_the_path_of_a_network_drive_as_it_is(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = PureWindowsPath(r"\\server\share\50% é #1\project.db")
    with closing(sqlite3.connect(address_of(path, "rwc"), uri=True)) as connection:
        connection.execute("CREATE TABLE t (x)")
    assert [each.name for each in tmp_path.iterdir()] == [str(path)]


def test_a_status_that_someone_has_open_does_not_fail_an_experiment(new_folder, monkeypatch):
    def refuse(method, times):
        real, left = getattr(Path, method), iter(range(times))

        def refusing(*given):
            if next(left, None) is not None:
                raise PermissionError(13, "Access is denied")
            return real(*given)

        monkeypatch.setattr(Path, method, refusing)

    experiment = ExperimentManager(new_folder).create(Design("compare", simulated=10))
    monkeypatch.setattr(files, "_RETRY_PAUSES", [0] * 3)
    refuse("replace", 4)
    ExperimentProgress(experiment)("Training", 0.5)
    refuse("replace", 3)
    experiment.report(Status("done"))
    refuse("read_bytes", 3)
    assert experiment.status().state == "done"


@pytest.mark.parametrize("name", ["CON", "nul.csv", "com1", "LPT² .x", "why?", "x.", "x ", 'a"b'])
def test_a_name_that_windows_refuses_is_refused_everywhere(tmp_path, name):
    with pytest.raises(LinkwiseError, match="name"):
        project_folder(tmp_path, name)


@pytest.mark.skipif(os.name == "nt", reason="no folder there has such a name")
def test_a_project_that_has_such_a_name_already_still_opens(new_folder):
    home = new_folder.parent
    new_folder.rename(home / "why?")
    assert project_folder(home, "console v1.2").name == "console v1.2"
    assert len(Workspaces(Hosting(home)).for_page(Visitor(), "why?").project) == 120
    Trash(home).delete("why?")
    assert list_projects(home) == []


KILLED_WHILE_WRITING = """
import os, pathlib, sys
from linkwise.core.files import building, replacing
with replacing(pathlib.Path("out.csv")), building(pathlib.Path("project")):
    os._exit(1)
"""


def test_the_next_write_removes_abandoned_drafts_and_no_others(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING], cwd=tmp_path, check=False)
    assert len([*tmp_path.glob(".*.part")]) == 2
    elsewhere = [f".{digit * 32}-00000000-1.part" for digit in "ab"]
    for name in (*elsewhere, ".download.part"):
        (tmp_path / name).touch()
    for name in (elsewhere[0], ".download.part"):
        os.utime(tmp_path / name, (0, 0))
    with files.replacing(tmp_path / "slow"), files.replacing(tmp_path / "quick"):
        pass
    left = {each.name for each in tmp_path.iterdir()}
    assert left == {"slow", "quick", elsewhere[1], ".download.part"}


WAITS_FOR_ITS_PARENT = """
import os, sys, time
from linkwise.core.jobs.processes import exit_with_parent, pipes_of_parent
from_parent, to_parent = pipes_of_parent()
exit_with_parent(from_parent)
print(os.read(0, 1), file=to_parent, flush=True)
time.sleep(60)
sys.exit(1)
"""


def test_a_child_has_the_null_device_as_its_input_and_still_ends_with_its_parent():
    command = [sys.executable, "-c", WAITS_FOR_ITS_PARENT]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"b''"
    assert child.returncode == 0
