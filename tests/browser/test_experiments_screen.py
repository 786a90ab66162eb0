from playwright.sync_api import expect

from linkwise.core.experiments import adoption, running
from linkwise.core.experiments.design import Design
from linkwise.core.experiments.manager import ExperimentManager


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
