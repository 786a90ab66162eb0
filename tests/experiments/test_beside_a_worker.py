"""An experiment's own process, beside a real worker."""

from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from linkwise.core.experiments.design import MOST_EPOCHS, Design
from linkwise.core.experiments.manager import ExperimentManager
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.jobs.processes import Supervisor

from ..child_processes.sitecustomize import HOLD_MARK

pytestmark = pytest.mark.slow


def child_with(folder):
    for each in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):
            if str(folder) in each.cmdline():
                return each


@pytest.fixture
def busy(refined_folder, wait_for):
    """A project whose refinement is held in its training."""
    workspace, supervisor = Workspace(refined_folder), Supervisor(refined_folder.parent)
    (refined_folder / HOLD_MARK).touch()
    workspace.project.answer(0, 1, "must")
    supervisor.start()
    wait_for(lambda: workspace.jobs.latest().stage == "Training")
    yield workspace
    supervisor.stop()


def test_it_has_the_workers_priority_and_is_cancelled_or_finishes_during_a_refinement(
    busy, wait_for
):
    manager = ExperimentManager(busy.folder)
    endless = manager.start(Design("compare", ("dec",), simulated=9, epochs=MOST_EPOCHS))
    process = child_with(endless.folder)
    assert process.nice() == child_with(busy.folder.parent).nice()
    # Linux may share the cores among sessions first, and this process has one of its own.
    if (session := Path(f"/proc/{process.pid}/autogroup")).exists():
        assert session.read_text().endswith("nice 0\n")
    endless.cancel()
    assert endless.status().state == "cancelled"

    experiment = manager.start(Design("compare", ("kmeans",), simulated=9))
    wait_for(lambda: experiment.status().state != "running")
    assert (experiment.status().state, experiment.runs()[0].scores["acc"]) == ("done", 1)
    assert busy.jobs.latest().state == "running"
