import os

import numpy as np
from playwright.sync_api import expect

from linkwise.core.experiments import adoption, running
from linkwise.core.experiments.design import Design, Run
from linkwise.core.experiments.folder import LOCK_FILE
from linkwise.core.experiments.manager import ExperimentManager
from linkwise.core.store.locks import holding


def test_watch_a_demo_adopt_a_result_then_start_and_cancel(screen, server, workspace):
    manager, page = ExperimentManager(server.home / workspace.name), screen.page
    running.run(
        manager.create(Design("compare", ("kmeans", "dec"), simulated=9, epochs=1, steps=1))
    )
    running.run(manager.create(Design("demo", simulated=2)))

    page.goto(f"{screen.url}/experiments?project={workspace.name}")
    screen.wait_for_version(2)  # of the copy
    expect(page.locator(".lw-gain")).to_contain_text("after 2 simulated answers")
    assert (workspace.version().number, len(workspace.project.answers())) == (1, 0)

    screen.choose("Experiment", "1. Comparison of 2 methods")
    expect(page.locator(".lw-results td:first-child")).to_have_text(["k-means", "DEC"])
    expect(screen.button("Adopt as current version")).to_be_disabled()
    expect(page.locator(".st-key-adoption")).to_contain_text("1 (guided), has ACC 100.0%")
    screen.choose("Run to adopt", f"DEC: {manager.get(1).runs()[1].scores['acc']:.1%}")
    screen.button("Adopt as current version").click()
    expect(page.get_by_text("Adopted as version 2")).to_be_visible()
    assert workspace.version().method == "dec"

    screen.button("Start the comparison").click()
    screen.button("Cancel").click()
    expect(screen.button("Resume")).to_be_visible()
    assert manager.get(3).status().state == "cancelled"


def test_scores_say_so_once_a_run_on_simulated_answers_is_adopted(screen, workspace):
    manager, page = ExperimentManager(workspace.folder), screen.page
    running.run(experiment := manager.create(Design("compare", ("guided",), simulated=9)))
    caveat, marks = page.locator(".lw-caveat"), page.locator(".lw-version:has(.lw-caveat-mark)")
    page.goto(f"{screen.url}/history?project={workspace.name}")
    screen.wait_for_version(1)
    expect(caveat).to_be_hidden()

    adoption.adopt(manager.store, experiment, "guided")
    expect(caveat).to_contain_text("learned from the true labels")
    expect(marks).to_have_attribute("data-entry", "2")
    screen.button("Return").click()
    screen.wait_for_version(3)
    expect(caveat).to_be_hidden()
    expect(marks).to_have_attribute("data-entry", "2")


def test_a_poor_run_and_a_stalled_experiment_say_so(screen, workspace):
    manager, page = ExperimentManager(workspace.folder), screen.page
    experiment = manager.create(Design("compare", ("sdec", "scdec"), simulated=9))
    curve = [{"step": 0, "acc": 0.58}, {"step": 60, "acc": 0.46}]
    scores = {"acc": 0.46, "nmi": 0.5, "ari": 0.3}
    experiment.add_run(Run("sdec", 0, {}, scores, 1.0, curve), {"labels": np.zeros(120)})
    with holding(experiment.folder / LOCK_FILE):  # as a process that gets no time does
        os.utime(experiment.folder / "status.json", (0, 0))
        page.goto(f"{screen.url}/experiments?project={workspace.name}")
        expect(page.get_by_text("It is going slowly")).to_be_visible()
    expect(screen.button("Resume")).to_be_visible()
    screen.choose("Run to adopt", "SDEC: 46.0%")
    expect(page.locator(".st-key-adoption")).to_contain_text("54.0 points lower")
    workspace.jobs.request()
    expect(page.locator(".st-key-adoption")).to_contain_text("The current version, 2 ")
