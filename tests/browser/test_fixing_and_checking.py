import shutil

import numpy as np
from playwright.sync_api import expect

from ..child_processes.sitecustomize import HOLD_MARK

MARKUP = "<img src=x> **ants**"


def test_a_lasso_sets_junk_aside_in_one_event_and_one_undo(screen, workspace):
    project, ants = workspace.project, range(0, 120, 3)
    screen.open(workspace.name)
    view = screen.view()
    screen.page.keyboard.press("l")
    screen.lasso(ants)
    expect(screen.page.get_by_role("heading", name="40 rows selected")).to_be_visible()
    assert screen.view() == view
    screen.page.keyboard.press("j")
    expect(screen.receipt).to_have_text("Saved: 40 rows set aside.")
    screen.refine(2)
    assert np.flatnonzero(project.labels() == -1).tolist() == [*ants]
    expect(screen.page.locator(".lw-legend")).to_contain_text("Set aside40")
    screen.page.keyboard.press("z")
    expect(screen.button("Undo")).to_be_disabled()
    assert len(project.fixes()) == 0


def test_rows_are_found_paired_and_moved_without_the_mouse(screen, workspace):
    project, page, keys = workspace.project, screen.page, screen.page.keyboard
    screen.open(workspace.name)
    keys.press("/")
    keys.type("17")
    page.get_by_label("Rows like row 17").press("Enter")
    neighbour = project.neighbours(17, 1)[0]
    page.get_by_label(f"Row {neighbour} as B").press("Enter")
    page.get_by_label("Row 17 as A").press("Enter")
    keys.press("s")
    expect(screen.receipt).to_contain_text(f"Saved: rows 17 and {neighbour}, same group")

    page.get_by_label("Find", exact=True).select_option("filter")
    page.get_by_label("Column to filter by").select_option("a")
    page.get_by_label("From").fill("-1.5")
    kept = project.filter("a", low=-1.5)
    expect(page.locator(".lw-finder [role=status]")).to_have_text(f"{len(kept)} rows")
    greyed = "(plot) => plot.shown.traces[0].rows.length"
    page.wait_for_function(f"({greyed})(document.querySelector('.lw-plot')) == {120 - len(kept)}")
    page.get_by_label(f"Tick row {kept[0]}", exact=True).press("Space")
    keys.press("m")
    keys.type("cluster 2\n")
    expect(screen.receipt).to_contain_text(f"Saved: row {kept[0]} is in Cluster 2")
    assert project.assignments()[["row", "cluster"]].values.tolist() == [[kept[0], 2]]
    screen.colour_by("b")
    expect(page.locator(".lw-legend-head .lw-legend-name")).to_have_text("b")


def test_clusters_are_renamed_merged_split_and_returned_to(screen, workspace):
    project, page, first = workspace.project, screen.page, workspace.project.labels()
    screen.open(workspace.name, "clusters")  # the former address of Groups
    screen.type_in("Name", MARKUP)
    expect(page.locator(".lw-profile")).to_have_attribute("data-cluster", "1")
    expect(page.locator(".lw-trait").first).to_contain_text("median")
    page.get_by_label("Merge with").select_option(label=MARKUP)
    screen.button("Merge them").click()
    screen.refine(2)
    assert project.labels().tolist() == np.where(first == 1, 0, first).tolist()
    assert project.names()[0] == MARKUP

    expect(page.locator(".lw-profile")).to_contain_text("80 rows")
    screen.button("Split…").click()
    expect(page.locator(".lw-halves")).to_contain_text("40 rows leave")
    assert len(project.fixes()) == 1
    screen.button("Split them").click()
    screen.refine(3)
    assert project.scores()["acc"] == 1 and project.labels().tolist() != first.tolist()

    screen.go_to("History")
    expect(page.get_by_role("heading", name="40 rows moved from version 2 to 3")).to_be_visible()
    page.locator("[data-entry='1']").get_by_role("button", name="Return").click()
    expect(page.locator("[data-entry='4']")).to_contain_text("copy of 1")
    assert (project.labels().tolist(), len(project.fixes())) == (first.tolist(), 0)


def test_a_contradiction_is_mended_and_an_answer_changed(screen, workspace):
    project, page = workspace.project, screen.page
    for a, b, kind in [(0, 3, "must"), (3, 1, "must"), (0, 1, "cannot")]:
        project.answer(a, b, kind, by=MARKUP)
    page.goto(f"{screen.url}/answers?project={workspace.name}")
    expect(page.locator(".lw-contradiction")).to_contain_text("0 = 3, 3 = 1, 0 ≠ 1")
    screen.button("Mend: retract 3 = 1").click()
    expect(screen.score("contradictions")).to_be_hidden()
    assert (project.conflicts(), project.answers()["id"].tolist()) == ([], [1, 3])

    page.get_by_role("tab", name="All answers").click()
    expect(page.locator(".lw-facts").first).to_contain_text(MARKUP)
    page.get_by_label("Answer on rows 0 and 3").select_option("cannot")
    expect(screen.receipt).to_contain_text("Saved: rows 0 and 3, changed from “same group” to")
    page.get_by_role("tab", name="Probably mistaken").click()
    expect(page.locator(".lw-answer-entry").first).to_have_attribute("data-key", "1")


def test_a_pair_against_two_groups_is_flagged_and_a_verdict_is_listed(screen, workspace):
    project, page = workspace.project, screen.page
    project.assign([0, 1], ["Apple", MARKUP])
    project.keep_apart("Apple", int(project.labels()[2]))
    project.answer(0, 1, "must")
    page.goto(f"{screen.url}/answers?project={workspace.name}")
    expect(screen.receipt).to_contain_text(
        f"contradicts “row 0 is in Apple”, “row 1 is in {MARKUP}"
    )
    screen.button("Refine now").click()
    expect(screen.score("contradictions")).to_have_text("1")
    expect(screen.score("honoured")).to_have_text("75%")
    screen.button("Mend: retract").click()
    expect(screen.score("contradictions")).to_be_hidden()

    page.get_by_role("tab", name="All answers").click()
    verdict = page.locator("[data-fix=apart]")
    expect(verdict).to_contain_text("Holds")
    verdict.get_by_role("button", name="Retract").click()
    expect(screen.receipt).to_contain_text("the retraction of “Apple and")
    assert project.fixes().empty


def test_an_audit_waits_for_the_first_trained_version(screen, server, new_folder):
    folder = shutil.copytree(new_folder, server.home / "draft")
    (folder / HOLD_MARK).touch()
    screen.page.goto(f"{screen.url}/?project=draft")
    expect(screen.map).to_have_attribute("data-stage", "draft")
    screen.go_to("Progress")
    expect(screen.button("Start an audit")).to_be_disabled()
    (folder / HOLD_MARK).unlink()
    expect(screen.button("Start an audit")).to_be_enabled()


def test_an_audit_is_blind_trains_nothing_and_goes_out_of_date(screen, workspace):
    project, page = workspace.project, screen.page
    page.goto(f"{screen.url}/progress?project={workspace.name}")
    expect(page.locator(".lw-advice")).to_contain_text("too early to tell")
    screen.button("Start an audit").click()
    for judged in range(1, 15):
        expect(page.locator(".lw-pair:not([data-rows=''])")).to_contain_text("Row")
        a, b = screen.shown_pair()
        page.keyboard.press("s" if a % 3 == b % 3 else "d")
        expect(page.locator(".lw-audit")).to_contain_text(f"From {judged} pair")
    assert page.locator(".lw-cluster").count() == len(project.answers()) == 0
    expect(page.locator("[data-measure=precision] strong")).to_have_text("100%")
    project.merge(0, 1)
    screen.button("Refine now").click()
    expect(page.locator(".lw-audit")).to_contain_text("Out of date")


def test_history_says_what_a_return_does_to_added_rows_and_undo_brings_them_back(
    screen, workspace, blobs
):
    project, page = workspace.project, screen.page
    project.append(blobs[:6])
    project.assign(123, "ants")
    page.goto(f"{screen.url}/history?project={workspace.name}")
    screen.button("Return…").click()
    expect(page.get_by_role("dialog")).to_contain_text("takes out the 6 rows added since")
    expect(page.get_by_role("dialog")).to_contain_text("no version has the present data")
    screen.button("Stay here").click()
    assert len(project) == 126

    screen.button("Return…").click()
    screen.button("Return with its data").click()
    expect(page.locator(".lw-version.lw-entry").first).to_contain_text("copy of 1")
    assert (len(project), len(project.assignments())) == (120, 0)
    screen.button("Undo").click()
    expect(screen.score("answers")).to_have_text("1")
    assert (len(project), project.assignments()["row"].tolist()) == (126, [123])
