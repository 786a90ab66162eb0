"""These run a real worker process."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from linkwise import Project
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.jobs.processes import Supervisor
from linkwise.core.store.locks import holding
from linkwise.core.store.store import Store

from ..child_processes.sitecustomize import HOLD_MARK

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def supervisor(home):
    supervisor = Supervisor(home)
    supervisor.start()
    yield supervisor
    supervisor.stop()


@pytest.fixture
def workspace(request, home, supervisor, refined_once):
    return Workspace(shutil.copytree(refined_once, home / request.node.name))


@pytest.fixture
def first_job(request, home, supervisor, blobs, wait_for):
    """A new project, held in the training of its first refinement."""
    folder = home / f"first {request.node.name}"
    Project.create(folder, blobs, clusters=3, label="kind")
    (folder / HOLD_MARK).touch()
    workspace = Workspace(folder)
    wait_for(lambda: workspace.jobs.latest().stage == "Training")
    yield workspace
    workspace.jobs.cancel()


def worker_of(home):
    (worker,) = (child for child in psutil.Process().children() if str(home) in child.cmdline())
    return worker


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_answers_that_pile_up_make_one_job_with_its_map(workspace, home, supervisor, wait_for):
    assert wait_for(supervisor.device)
    with holding(Store(home / workspace.name).refinement_lock):  # as a script's refine() does
        for row in range(3, 18, 3):
            workspace.project.answer(0, row, "must")
    wait_for(lambda: workspace.jobs.latest().state == "idle")
    assert Store(workspace.folder).versions.maps.has(2)
    assert (workspace.version().number, workspace.pending()) == (2, 0)


def test_a_job_is_found_though_its_folder_seems_long_untouched(
    home, supervisor, refined_folder, wait_for
):
    Workspace(refined_folder).project.answer(0, 3, "must")
    os.utime(refined_folder, (0, 0))
    store = Store(refined_folder.rename(home / "long untouched"))
    assert wait_for(lambda: store.versions.current().number == 2)


def test_only_opened_projects_are_refined_and_only_when_wanted(
    workspace, home, refined_once, wait_for
):
    unopened = Project.open(shutil.copytree(refined_once, home / "unopened"))
    unopened.answer(0, 1, "must")
    workspace.jobs.auto_refine = False
    workspace.project.answer(0, 1, "must")
    # Once a later answer in another project has been served, the worker has had its chance.
    other = Workspace(shutil.copytree(refined_once, home / "other"))
    for row in (3, 6):
        other.project.answer(0, row, "must")
        wait_for(lambda: other.pending() == 0)
    assert not unopened.answers()["holds"].any()
    assert (workspace.version().number, workspace.jobs.latest().state) == (1, "idle")

    workspace.jobs.request()
    wait_for(lambda: workspace.version().number == 2)


def test_an_answer_given_during_a_job_leads_to_one_more(workspace, wait_for):
    (workspace.folder / HOLD_MARK).touch()
    workspace.project.answer(0, 6, "must")
    wait_for(lambda: workspace.jobs.latest().stage == "Training")
    workspace.project.answer(0, 3, "must")
    (workspace.folder / HOLD_MARK).unlink()
    wait_for(lambda: workspace.jobs.latest().state == "idle")
    assert (workspace.version().number, workspace.pending()) == (3, 0)


def test_a_running_job_can_be_cancelled(first_job, wait_for):
    first_job.jobs.cancel()
    wait_for(lambda: first_job.jobs.latest().state != "running")
    assert (first_job.jobs.latest().state, first_job.version()) == ("cancelled", None)


def test_closing_the_app_leaves_its_job_for_next_time(first_job, home, supervisor, wait_for):
    worker = worker_of(home)
    supervisor.stop()
    assert has_ended(worker)
    assert first_job.jobs.latest().state == "waiting"
    supervisor.start()
    wait_for(lambda: first_job.jobs.latest().state == "running")


def test_no_process_outlives_a_killed_app(tmp_path, wait_for):
    script = """
import sys, time
from linkwise.core.jobs.processes import Supervisor
supervisor = Supervisor(sys.argv[1])
supervisor.start()
while not supervisor.device():
    time.sleep(0.05)
print(flush=True)
input()
"""
    command = [sys.executable, "-c", script, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as app:
        app.stdout.readline()
        descendants = psutil.Process(app.pid).children(recursive=True)
        app.kill()
    assert descendants
    wait_for(lambda: all(map(has_ended, descendants)))


ON_A_NEW_INSTALL = """
import pathlib, sys, time
import linkwise
from linkwise.core.jobs.processes import Supervisor
from linkwise.core.hosting.workspace import Workspace

assert pathlib.Path(linkwise.__file__).resolve().parents[1] == pathlib.Path.cwd()
folder = pathlib.Path(sys.argv[1])
(workspace := Workspace(folder)).project.answer(0, 3, "must")
(supervisor := Supervisor(folder.parent)).start()
while workspace.jobs.latest().state in ("waiting", "running"):
    time.sleep(0.1)
supervisor.stop()
assert workspace.version().number == 2 and workspace.project.questions()
"""


def test_a_new_install_compiles_into_a_private_folder_outside_the_package(refined_folder, tmp_path):
    checkout, copy = Path(__file__).parents[2], tmp_path / "linkwise"
    shutil.copytree(checkout / "core", copy / "core", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(checkout / "__init__.py", copy)
    installed = set(copy.rglob("*"))
    command = [sys.executable, "-c", ON_A_NEW_INSTALL, refined_folder]
    settings = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    subprocess.run(command, cwd=tmp_path, env=os.environ | settings, check=True, timeout=300)

    added = {path.name for path in set(copy.rglob("*")) - installed if path.suffix != ".pyc"}
    assert added <= {"__pycache__"}  # an uninstall removes Python's own files
    assert len([*(tmp_path / "cache" / "linkwise").rglob("*.nbc")]) == 1
    if os.name == "posix":
        assert (tmp_path / "cache" / "linkwise").stat().st_mode & 0o077 == 0
