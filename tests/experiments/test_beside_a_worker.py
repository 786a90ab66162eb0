"""An experiment's own process, at the priority that it ships with, beside a real worker."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from linkwise.core.experiments.design import Design
from linkwise.core.experiments.manager import ExperimentManager
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.jobs.processes import Supervisor

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="puts two processes on one core"),
]


def child_with(folder):
    for each in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):
            if str(folder) in each.cmdline():
                return each


def run_on(cores, *processes):
    for process in processes:
        for thread in process.threads():
            os.sched_setaffinity(thread.id, cores)


def stop_giving_way(process):
    """As far as the system allows, or the tests that run beside this would hold it up too."""
    with suppress(OSError):
        Path(f"/proc/{process.pid}/autogroup").write_text("0")
    with suppress(psutil.AccessDenied):
        process.nice(0)


def processor_seconds(process):
    return sum(process.cpu_times()[:2])


@pytest.fixture
def busy(refined_folder, wait_for):
    """A project whose refinement goes on until it is cancelled."""
    workspace, supervisor = Workspace(refined_folder), Supervisor(refined_folder.parent)
    workspace.jobs.auto_refine = False
    workspace.project.answer(0, 1, "must")
    workspace.project.configure(overrides={"steps": 10**6})
    workspace.jobs.request()
    supervisor.start()
    wait_for(lambda: workspace.jobs.latest().stage == "Training")
    yield workspace
    supervisor.stop()


def test_it_gives_way_says_so_can_be_cancelled_and_finishes_afterwards(busy, wait_for):
    manager, cores = ExperimentManager(busy.folder), os.sched_getaffinity(0)
    experiment = manager.start(Design("compare", ("kmeans",), simulated=9))
    both = worker, process = child_with(busy.folder.parent), child_with(experiment.folder)
    run_on({min(cores)}, *both)
    had = [*map(processor_seconds, both)]
    wait_for(lambda: processor_seconds(worker) - had[0] > 2)
    assert processor_seconds(process) - had[1] < 0.5
    assert "A refinement is under way" in manager.reason_for_delay(experiment)

    busy.project.answer(3, 6, "must")
    experiment.cancel()
    assert (experiment.status().state, busy.jobs.latest().state) == ("cancelled", "running")

    manager.resume(experiment)
    stop_giving_way(child_with(experiment.folder))
    busy.jobs.cancel()
    wait_for(lambda: experiment.status().state != "running")
    assert (experiment.status().state, experiment.runs()[0].scores["acc"]) == ("done", 1)
