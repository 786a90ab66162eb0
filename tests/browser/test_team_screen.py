"""Two simulated people at once, and keeping their work."""

import sqlite3
from contextlib import closing

from playwright.sync_api import expect

from linkwise import Project

MARKED = "<img src=lure> ![simulated](lure) **one**"


def test_two_people_answer_undo_their_own_and_settle_a_disagreement(
    screen, new_screen, server, workspace
):
    one, two, requests = screen, new_screen(server), []
    workspace.project.overlap = 0
    for screen, name in ((one, MARKED), (two, "simulated two")):
        screen.page.on("request", lambda request: requests.append(request.url))
        screen.page.goto(f"{server.url}/team?project={workspace.name}")
        screen.go_to("Give your name")
        screen.type_in("Your name", name)
        expect(screen.page.get_by_role("heading", name=f"You answer as {name}")).to_be_visible()
    for screen in (one, two):
        screen.go_to("Review")
        screen.ask_about("Pairs")
    assert {*one.shown_pair()} != {*two.shown_pair()}
    first = one.shown_pair()
    for screen in (one, two):
        screen.button("Same group").click()
        expect(screen.receipt).to_contain_text("Saved: rows")
    expect(one.score("answers")).to_have_text("2")
    one.page.keyboard.press("z")
    expect(two.score("answers")).to_have_text("1")
    assert (one.shown_pair(), workspace.project.answers()["by"].tolist()) == (
        first,
        ["simulated two"],
    )
    one.button("Different groups").click()
    expect(two.score("answers")).to_have_text("2")
    workspace.project.answer(*first, "must", by="simulated two")
    one.button("Refine now").click()
    two.wait_for_version(2)

    two.go_to("Team")
    expect(two.page.locator(".lw-contradiction")).to_contain_text(MARKED)
    two.button("Settle: different").click()
    expect(two.page.get_by_role("heading", name="Disagreements: 0")).to_be_visible()
    two.page.get_by_label("Overlap").select_option("0.2")
    two.page.locator(".lw-person", has_text=MARKED).get_by_role("button").click()
    two.button("Retract them all").click()
    expect(two.score("answers")).to_have_text("1")
    two.button("Undo").click()
    expect(two.score("answers")).to_have_text("2")
    assert workspace.project.overlap == 0.2
    assert [url for url in requests if url.endswith("/lure")] == []


def test_an_answer_waits_while_the_database_refuses_and_a_recovery_is_told(screen, workspace):
    def run(statement):
        with closing(sqlite3.connect(workspace.folder / "project.db", 60)) as connection:
            connection.execute(statement)

    screen.review(workspace.name, "Pairs")
    screen.shown_pair()
    run("CREATE TRIGGER t BEFORE INSERT ON events BEGIN SELECT raise(FAIL, 'no room'); END")
    screen.button("Same group").dblclick()
    expect(screen.banner).to_contain_text("no room")
    expect(screen.receipt).to_contain_text("1 action not saved yet")
    run("DROP TRIGGER t")
    expect(screen.receipt).to_contain_text("Saved: rows")

    (workspace.folder / "project.db").unlink()
    expect(screen.banner).to_contain_text("automatic backup")
    screen.button("Understood").click()
    expect(screen.banner).to_be_hidden()
    assert len(workspace.project.answers()) == 1


def test_a_project_is_archived_deleted_restored_and_opened_again(
    screen, server, workspace, tmp_path
):
    workspace.project.answer(0, 3, "must")
    screen.page.goto(f"{server.url}/export?project={workspace.name}")
    screen.page.get_by_role("radiogroup").get_by_text("Whole project").click()
    archive = screen.download("Prepare the file", tmp_path)
    screen.page.get_by_role("link", name="All projects").click()
    screen.page.locator(f".st-key-delete-{workspace.name} button:visible").click()
    expect(screen.page.locator(".st-key-card-deleted")).to_contain_text(workspace.name)
    assert not workspace.folder.exists()
    screen.button("Restore").click()
    expect(screen.page.locator(".st-key-card-list")).to_contain_text(workspace.name)

    screen.upload(archive)
    screen.button("Open the project").click()
    expect(screen.problem).to_contain_text("already exists")
    screen.type_in("Project name", "unpacked")
    screen.settle()
    screen.button("Open the project").click()
    expect(screen.score("answers")).to_have_text("1")
    assert len(Project.open(server.home / "unpacked").answers()) == 1
