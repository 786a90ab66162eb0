"""The assistant in the app, with a stand-in for its server."""

import itertools
import threading

from playwright.sync_api import expect

from benchmarks.chat_stand_in import ChatStandIn, failure

KEY = "made-up-key-0123456789"
MARKED = "High <img src=lure> values"


def test_a_model_proposes_a_codebook_reads_rows_and_is_retracted(screen, workspace, wait_for):
    page, project = screen.page, workspace.project
    panel, dialog = page.locator(".lw-assistant"), page.get_by_role("dialog")
    released, turns = threading.Event(), itertools.count()

    def read(request):
        turn = next(turns)
        released.wait(300)
        return failure(429, "No credit", "insufficient_quota") if turn == 1 else "Small"

    with ChatStandIn(lambda request: f"Low: Small values.\n{MARKED}: Large.\nOdd: No.") as model:
        page.goto(f"{screen.url}/team?project={workspace.name}")
        screen.button("Choose a model").click()
        for label, text in {"Address": model.url, "Model": "tiny", "Key": KEY}.items():
            dialog.get_by_label(label).fill(text)
        screen.button("Use this model").click()

        screen.button("Propose a codebook").click()
        dialog.get_by_label("How should the rows be grouped?").fill("by size")
        expect(dialog).to_contain_text(f"tiny at {model.url}")
        expect(dialog).to_contain_text("a, b, c, d. No other column is sent.")
        assert model.requests == []
        screen.button("Send").click()
        screen.button("Look through them").click()
        dialog.get_by_label("Name", exact=True).first.fill("Small")
        dialog.get_by_label("Use Odd").uncheck()
        screen.button("Add to the codebook").click()

        screen.button("Read rows").click()
        dialog.get_by_label("Rows to read").fill("6")
        expect(dialog).to_contain_text("Up to 6 rows")
        expect(dialog).to_contain_text("- Small: Small values.")
        assert project.codebook()["name"].tolist() == ["Small", MARKED]
        model.respond, model.requests = read, []
        screen.button("Send").click()
        wait_for(lambda: model.requests)
        screen.button("Stop").click()
        expect(panel).to_contain_text("Stopping")
        released.set()
        expect(panel).to_contain_text("Stopped: 1 of 6 rows read, and 1 assigned.")
        screen.button("Resume").click()
        expect(panel).to_contain_text("No credit")
        expect(screen.banner).to_contain_text("The assistant has stopped.")
        page.reload()
        screen.button("Resume").click()
        expect(panel).to_contain_text("Done: 5 of 5 rows read, and 5 assigned.")
        expect(screen.banner).to_be_hidden()
        assert (len(model.rows), len({*model.rows})) == (7, 6)
        assert {each.headers["authorization"] for each in model.requests} == {f"Bearer {KEY}"}

    member = page.locator(".lw-person", has_text="tiny")
    expect(member).to_contain_text("%")
    assert KEY not in page.content() + page.evaluate(
        "JSON.stringify([localStorage, sessionStorage])"
    )
    member.get_by_role("button").click()
    screen.button("Retract them all").click()
    expect(member).to_have_count(0)
    assert project.assignments().empty
