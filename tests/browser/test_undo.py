"""One action is one event, Undo takes back exactly that, and the receipt names it."""

from playwright.sync_api import expect

from .screen import Screen


def visit(screen, workspace, path):
    screen.page.goto(f"{screen.url}/{path}?project={workspace.name}")


def sign_in(screen, workspace, name, path):
    screen.page.goto(f"{screen.url}/login?onward=/{path}?project={workspace.name}")
    screen.type_in("Your name", name)
    expect(screen.job).to_contain_text("Version")


def press(screen, key, receipt):
    screen.page.keyboard.press(key)
    expect(screen.receipt).to_contain_text(receipt)


def said(workspace):
    return workspace.project.answers()[["a", "b", "kind"]].values.tolist()


def test_undo_walks_back_through_a_return_a_name_and_the_settings(screen, workspace):
    project = workspace.project
    project.answer(0, 3, "must")
    workspace.editor(None).configure(method="scdec", clusters=5, overrides={"steps": 20})
    project.refine()
    five = project.labels().tolist()
    largest = max(sorted({*five}), key=five.count)  # which the screen opens on
    visit(screen, workspace, "groups")
    screen.type_in("Name", "Ants")
    expect(screen.receipt).to_have_text(f"Saved: cluster {largest} named “Ants”.")
    screen.go_to("History")
    screen.page.locator("[data-entry='1']").get_by_role("button", name="Return").dblclick()
    expect(screen.receipt).to_have_text("Saved: the return to version 1.")
    assert (project.settings.method, said(workspace)) == ("guided", [])

    press(screen, "z", "Undone: the return to version 1.")
    expect(screen.job).to_contain_text("Up to dateVersion 4 (scdec)")
    assert (project.labels().tolist(), said(workspace)) == (five, [[0, 3, "must"]])
    press(screen, "z", f"Undone: cluster {largest} named “Ants”.")
    press(screen, "z", "Undone: the method scdec, and the new number of clusters")
    expect(screen.job).to_contain_text("1 change not refined yet")
    assert (project.settings.clusters, project.names()[largest]) == (3, f"Cluster {largest}")
    press(screen, "y", "Redone: the method scdec")
    expect(screen.job).to_contain_text("Up to date")


def test_one_verdict_settles_a_pair_and_the_other_person_is_told(
    screen, new_screen, server, workspace
):
    project, ana, ben = workspace.project, screen, new_screen(server)
    for pair in [(0, 3), (1, 4)]:
        for kind, by in [("must", "Ana"), ("cannot", "Ben"), ("should-not", "Cy")]:
            project.answer(*pair, kind, by=by)
    project.lock(2, by="Ben")
    sign_in(ana, workspace, "ana ", "team")
    sign_in(ben, workspace, "Ben", "team")
    expect(ana.page.get_by_role("heading", name="You answer as Ana")).to_be_visible()
    boxes = [each.page.locator(".lw-contradiction", has_text="Rows 1 and 4") for each in (ana, ben)]
    boxes[1].get_by_role("button", name="Settle: different").hover()
    expect(ben.pair).to_have_attribute("data-rows", "1,4")

    ben.cut_off()
    boxes[0].get_by_role("button", name="Settle: same").click()
    expect(ana.receipt).to_contain_text("same group”, with 2 answers retracted")
    boxes[1].get_by_role("button", name="Settle: different").click()
    ben.page.unroute_all(behavior="ignoreErrors")
    expect(ben.receipt).to_have_text("Not saved: Ana has settled that the other way meanwhile.")
    assert said(workspace)[3:] == [[1, 4, "must"]]
    press(ana, "z", "Undone: settled")
    assert len(said(workspace)) == 6

    ana.page.locator(".lw-person", has_text="Ben").get_by_role("button").click()
    expect(ana.page.get_by_role("dialog")).to_contain_text("2 pairs, 0 assigned rows and 1 fix.")
    expect(ana.page.get_by_role("dialog")).to_contain_text("Cluster 2 locked")
    ana.button("Retract them all").click()
    expect(ana.receipt).to_contain_text("Saved: the retraction of all by Ben")
    press(ben, "z", "That changed nothing")
    press(ben, "y", "Redone")
    assert (len(project.fixes()), [*project.people()["by"]]) == (0, ["Ana", "Cy"])


def test_keys_stay_with_the_changed_answer_and_review_takes_the_change_back(screen, workspace):
    project, page = workspace.project, screen.page
    for a in range(3):
        project.answer(a, a + 3, "must", insist=False)
    visit(screen, workspace, "answers")
    page.get_by_label("Answer on rows 1 and 4").focus()
    press(screen, "ArrowDown", "to “different groups”")
    press(screen, "ArrowDown", "from “different groups” to “probably the same”")
    assert sorted(said(workspace)) == [[0, 3, "must"], [1, 4, "should"], [2, 5, "must"]]
    expect(page.locator(".lw-answer-entry select").nth(1)).to_be_focused()

    page.get_by_role("tab", name="Probably mistaken").click()
    doubted = page.locator(".lw-answer-entry", has=page.get_by_label("Answer on rows 0 and 3"))
    doubted.get_by_role("button", name="It is right").click()
    expect(doubted).to_be_hidden()
    expect(screen.receipt).to_contain_text("is right")
    assert project.answers().query("a == 0")["insist"].tolist() == [True]

    screen.go_to("Review")
    expect(screen.button("Back").first).to_be_enabled()
    press(screen, "Control+z", "Undone: that “rows 0 and 3, same group” is right.")
    press(screen, "Control+z", "Undone: rows 1 and 4, changed from “different groups”")
    assert said(workspace) == [[0, 3, "must"], [2, 5, "must"], [1, 4, "cannot"]]


def test_back_twice_asks_both_pairs_again_and_two_tabs_store_an_answer_once(screen, workspace):
    screen.review(workspace.name, "Pairs")
    pairs = []
    for _ in range(2):
        pairs.append(screen.shown_pair())
        press(screen, "s", f"Saved: rows {pairs[-1][0]} and {pairs[-1][1]}")
    third = screen.shown_pair()
    for a, b in reversed(pairs):
        with screen.page.expect_response("**/api/questions*"):
            press(screen, "z", f"Undone: rows {a} and {b}")
    for pair in pairs:
        assert screen.shown_pair() == pair
        press(screen, "d", f"Saved: rows {pair[0]} and {pair[1]}, different")
    assert screen.shown_pair() == third

    tab = Screen(screen.page.context.new_page(), screen.url)
    tab.open(workspace.name)
    tab.answer(0, 3, "s")
    expect(tab.receipt).to_contain_text("Saved: rows")
    screen.open(workspace.name)
    screen.answer(3, 0, "s")
    expect(screen.receipt).to_have_text("Saved: nothing new, as that was so already.")
    assert len(said(workspace)) == 3


def test_the_audit_goes_back_twice_and_counts_only_what_stands(screen, workspace):
    project, page, pairs = workspace.project, screen.page, []
    visit(screen, workspace, "progress")
    screen.button("Start an audit").click()
    for judged in (1, 2):
        expect(page.locator(".lw-pair:not([data-rows=''])")).to_contain_text("Row")
        pairs.append(screen.shown_pair())
        page.keyboard.press("d")
        expect(page.locator(".lw-audit")).to_contain_text(f"From {judged} pair")
    expect(page.locator("[data-measure=recall] strong")).to_have_text("\N{EN DASH}")
    for a, b in reversed(pairs):
        press(screen, "z", f"Undone: the audit's verdict on rows {a} and {b}")
    assert project.quality() is None
    for pair in pairs:
        assert screen.shown_pair() == pair
        page.keyboard.press("d")

    for pair in project.audit_questions(40):
        project.audit(pair.a, pair.b, False)
    expect(page.locator(".lw-advice")).to_contain_text("The audit found mixed clusters")


def test_a_double_click_splits_once(screen, workspace):
    visit(screen, workspace, "groups")
    screen.button("Split…").click()
    screen.button("Split them").dblclick()
    expect(screen.receipt).to_contain_text("split off as")
    assert workspace.project.fixes()["kind"].tolist() == ["split"]


def test_waiting_answers_stay_with_their_author_and_a_second_opinion_is_blind(screen, workspace):
    project, page = workspace.project, screen.page
    project.overlap = 1
    project.answer(0, 3, "must", by="Cy")
    sign_in(screen, workspace, "Ana", "review")
    screen.ask_about("Pairs")
    assert screen.shown_pair() == (0, 3)
    expect(page.locator(".lw-reason")).to_contain_text("second opinion")
    assert screen.pair.locator(".lw-cluster").count() == 0
    screen.cut_off()
    press(screen, "s", "1 action not saved yet")
    page.on("dialog", lambda dialog: dialog.accept())

    for name, authors in [("Ben", ["Cy"]), ("ANA", ["Cy", "ANA"])]:
        page.goto(f"{screen.url}/logout")
        page.unroute_all(behavior="ignoreErrors")
        sign_in(screen, workspace, name, "review")
        if name == "Ben":
            expect(screen.banner).to_contain_text("Ana left 1 unsaved action in this tab")
        screen.wait_until_saved()
        assert project.answers()["by"].tolist() == authors
