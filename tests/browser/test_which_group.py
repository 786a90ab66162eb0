"""Saying which group rows are in: in Review, on the Map, and in the lists of answers."""

import sys

from playwright.sync_api import expect

MODIFIER = "Control" if sys.platform == "darwin" else "Alt"
MARKUP = "<img src=x> **ants**"

# Notes the row on screen and its offered groups as each key goes down, before the app hears of it.
WATCH_KEYS = """() => {
  window.seen = [];
  const note = () => {
    const { dataset } = document.querySelector(".lw-chooser");
    const options = document.querySelectorAll(".lw-option");
    seen.push([Number(dataset.rows), [...options].map((each) => Number(each.dataset.cluster))]);
  };
  window.addEventListener("keydown", note, { capture: true });
}"""


def assigned(workspace, column="cluster"):
    return workspace.project.assignments()[["row", column]].values.tolist()


def test_quick_keys_land_on_the_rows_and_groups_that_were_shown(screen, workspace):
    workspace.jobs.auto_refine = True
    screen.review(workspace.name, "Rows")
    screen.shown_row()
    screen.page.evaluate(WATCH_KEYS)
    for key in "1213":
        screen.page.keyboard.press(key)
    screen.wait_until_saved()
    seen = zip(screen.page.evaluate("seen"), (0, 1, 0, 2), strict=True)
    meant = [[row, offered[place]] for (row, offered), place in seen]
    assert assigned(workspace) == meant and len(dict(meant)) == 4
    expect(screen.score("answers")).to_have_text("4")

    screen.ask_about("Pairs")
    screen.page.reload()
    screen.shown_pair()
    screen.page.keyboard.press("1")
    expect(screen.receipt).to_contain_text("for a question about one row")


def test_back_takes_back_a_group_unsure_and_junk_in_turn(screen, workspace):
    keys, rows = screen.page.keyboard, []
    screen.review(workspace.name, "Rows")
    for key in "1uj":
        rows.append(screen.shown_row())
        keys.press(key)
    expect(screen.receipt).to_have_text("Saved: 1 row set aside.")
    standing = workspace.log.standing()
    (assigned, unsure), (junk,) = standing.assignments, standing.fixes
    assert (assigned.is_decided, unsure.is_decided, junk.kind) == (True, False, "aside")
    assert [*assigned.rows, *unsure.rows, *junk.rows] == rows
    for row in reversed(rows):
        keys.press("z")
        assert screen.shown_row() == row
    screen.wait_until_saved()
    assert not len(workspace.log.standing().work.ids)


def test_typing_finds_listed_names_founds_groups_and_names_a_cluster(screen, workspace):
    keys, rows = screen.page.keyboard, []
    screen.review(workspace.name, "Rows", one_key=False)
    screen.button("Add a codebook").click()
    screen.page.get_by_label("Groups to add").fill("Worker_Ants\n\n  queen bees \nworker_ants")
    for _ in range(2):  # out of the field, and then out of the dialog
        keys.press("Escape")
    screen.button("Keep working").click()
    screen.button("Save the codebook").click()
    expect(screen.receipt).to_have_text("Saved: your codebook of 2 groups.")
    for typed in ("worker a\n", f"/{MARKUP}\n", "/WORKER_ants \n"):
        rows.append(screen.shown_row())
        keys.type(typed)
    expect(screen.receipt).to_have_text(f"Saved: row {rows[2]} is in Worker_Ants.")
    names = ["Worker_Ants", MARKUP, "Worker_Ants"]
    assert assigned(workspace, "group") == [*map(list, zip(rows, names, strict=True))]

    keys.type("img")
    expect(screen.chooser.locator(".lw-option-heading b")).to_have_text([MARKUP, "img"])
    keys.press("Escape")
    unnamed = screen.chooser.locator(".lw-option:has(i)").first
    cluster = int(unnamed.get_attribute("data-cluster"))
    unnamed.get_by_role("button", name="Name ").last.click()
    keys.type("worker_ants\n")
    expect(screen.receipt).to_contain_text("Another group has that name")
    screen.page.get_by_label("Find or add a group").fill("cats")
    keys.press("Enter")
    expect(screen.chooser.locator(f"[data-cluster='{cluster}'] b")).to_have_text("cats")
    screen.wait_until_saved()
    assert workspace.project.names()[cluster] == "cats" and len(assigned(workspace)) == 3


def test_any_name_can_be_typed_and_a_shortcut_takes_a_modifier(screen, workspace):
    keys, names = screen.page.keyboard, ["ants", "zero", "2fa codes", "junk mail", "0"]
    screen.review(workspace.name, "Rows", one_key=False)
    for name in names:
        screen.shown_row()
        keys.type(f"{name}\n")
    row, offered = screen.shown_row(), screen.offered()
    keys.press(f"{MODIFIER}+2")
    screen.wait_until_saved()
    assert [group for _, group in assigned(workspace, "group")[:-1]] == names
    assert assigned(workspace)[-1] == [row, offered[1]]

    screen.go_to("Map")
    screen.wait_for_umap()
    keys.press("l")
    screen.lasso(range(0, 120, 3))
    keys.type("clogs\n")  # C, L and G are shortcuts there
    expect(screen.receipt).to_have_text("Saved: 40 rows are in clogs.")


def test_with_one_key_answers_a_stray_word_pauses_the_keys(screen, workspace):
    keys = screen.page.keyboard
    screen.review(workspace.name, "Rows", one_key=False)
    screen.shown_row()  # until then, the box is another one
    screen.page.get_by_role("checkbox", name="One-key answers").check()
    screen.page.reload()
    row = screen.shown_row()
    keys.type("bug 12\n")
    expect(screen.page.locator(".lw-paused:visible")).to_be_focused()
    keys.type("/2fa\n")
    screen.shown_row()
    keys.press("0")
    screen.wait_until_saved()
    assert assigned(workspace, "group")[0] == [row, "2fa"]
    assert [group for _, group in assigned(workspace, "group")] == ["2fa", "Other"]


def test_in_the_mix_a_name_typed_at_a_pair_answers_and_undoes_nothing(screen, workspace):
    keys, paused = screen.page.keyboard, screen.page.locator(".lw-paused:visible")
    pairs = [{"a": row, "b": row + 1, "reason": "Doubtful."} for row in (0, 10, 20)]
    screen.page.route("**/api/questions?*", lambda route: route.fulfill(json=pairs))
    screen.review(workspace.name, "Both", one_key=False)
    screen.button("Same group").click()  # it keeps the focus, so a space would press it again
    keys.type("zero sales")
    keys.press("Backspace")
    keys.press("Enter")
    expect(paused).to_be_focused()
    assert screen.shown_pair() == (10, 11)
    keys.press(f"{MODIFIER}+d")
    screen.page.get_by_role("checkbox", name="One-key answers").check()
    keys.type("/sales\n")
    keys.press("Escape")
    keys.press("a")
    screen.wait_until_saved()
    assert workspace.project.answers()["kind"].tolist() == ["must", "cannot", "should"]


def test_typing_a_suggested_name_gives_the_cluster_that_name(screen, workspace):
    screen.review(workspace.name, "Rows", one_key=False)
    row, cluster = screen.shown_row(), screen.offered()[1]
    name = workspace.project.suggested_names()[cluster]
    screen.page.keyboard.type(f"{name}\n")
    expect(screen.receipt).to_have_text(f"Saved: row {row} is in {name}.")
    assert workspace.project.names()[cluster] == name
    screen.page.keyboard.press("Control+z")
    expect(screen.receipt).to_contain_text("Undone")
    assert screen.shown_row() == row
    assert workspace.project.names()[cluster] == f"Cluster {cluster}"


def test_a_picked_point_and_a_selection_get_the_same_chooser(screen, workspace):
    keys, ants = screen.page.keyboard, range(0, 120, 3)
    screen.open(workspace.name)
    screen.click_rows(row := screen.rows_by_room()[0])
    assert screen.shown_row() == row
    offered = screen.offered()
    assert offered[0] == workspace.project.labels()[row]
    keys.press("2")
    screen.wait_until_saved()
    assert assigned(workspace) == [[row, offered[1]]]
    keys.press("z")
    expect(screen.score("answers")).to_have_text("0")

    keys.press("l")
    screen.lasso(ants)
    keys.press("m")
    keys.type("Ants\n")
    expect(screen.receipt).to_have_text("Saved: 40 rows are in Ants.")
    screen.refine(2)
    expect(screen.page.locator(".lw-legend")).to_contain_text("Ants40")
    screen.go_to("History")
    expect(screen.page.locator("[data-entry='2'] > span").nth(3)).to_have_text("40")


def test_assignments_are_listed_doubted_changed_and_retracted(screen, workspace):
    project, page = workspace.project, screen.page
    ants = project.assign(range(0, 60, 3), "ants")
    project.assign(range(1, 60, 3), "bees")
    wrong = project.assign(61, "ants", by=MARKUP)
    page.goto(f"{screen.url}/answers?project={workspace.name}")
    expect(page.locator(f"[data-answer='{ants}']")).to_contain_text("ants20 rows")
    page.get_by_role("tab", name="Probably mistaken").click()
    first = page.locator(".lw-answer-entry").first
    expect(first).to_have_attribute("data-answer", str(wrong))
    expect(first).to_contain_text(MARKUP)
    first.get_by_role("button", name="Change").click()
    assert screen.shown_row() == 61
    page.keyboard.type("bee\n")
    expect(screen.receipt).to_have_text("Saved: row 61 is in bees, in place of ants.")
    assert [group for row, group in assigned(workspace, "group") if row == 61] == ["bees"]

    page.get_by_role("tab", name="All answers").click()
    page.locator(f"[data-answer='{ants}']").get_by_role("button", name="Retract").click()
    expect(screen.score("answers")).to_have_text("2")
    screen.button("Undo").click()
    expect(page.locator(f"[data-answer='{ants}']")).to_be_visible()


def test_a_disagreement_on_a_row_is_settled(screen, workspace):
    for person, group in [("simulated one", "ants"), ("simulated two", "bees")]:
        workspace.project.assign(0, group, by=person)
    screen.page.goto(f"{screen.url}/team?project={workspace.name}")
    expect(screen.page.locator(".lw-contradiction")).to_contain_text("Row 0")
    counts = screen.page.locator(".lw-person", has_text="simulated two").locator("> span")
    expect(counts.nth(2)).to_have_text("1")
    screen.button("Settle: ants").click()
    expect(screen.page.get_by_role("heading", name="Disagreements: 0")).to_be_visible()
    assert assigned(workspace, "group") == [[0, "ants"]]


def test_an_outweighed_answer_is_no_error_and_one_click_insists(screen, workspace):
    project = workspace.project
    for a, b, kind in [(0, 3, "must"), (1, 4, "must"), (3, 4, "cannot"), (6, 7, "cannot")]:
        project.answer(a, b, kind)
    project.answer(6, 4, "must", insist=False)
    project.answer(6, 0, "must", insist=False)
    screen.open(workspace.name)
    expect(screen.score("contradictions")).to_have_text("1")
    screen.button("Refine now").click()
    expect(screen.links("outweighed")).to_have_text("1")
    expect(screen.links("broken")).to_have_text("0")
    expect(screen.score("honoured")).to_have_count(0)
    expect(screen.score("contradictions")).to_have_count(0)

    screen.go_to("see")
    expect(screen.page.locator(".lw-answer-entry")).to_contain_text("Outweighed")
    screen.button("Insist").click()
    expect(screen.score("outweighed")).to_have_count(0)
    last = project.answers().iloc[-1]
    assert (last["a"], last["b"], last["kind"], last["insist"]) == (6, 4, "must", True)


def test_settings_ask_before_a_count_that_the_users_groups_exceed(screen, workspace):
    project = workspace.project
    for cluster in range(3):
        project.rename(cluster, f"kind {cluster}")
    screen.open(workspace.name)
    screen.button("Settings").click()
    screen.page.get_by_role("spinbutton", name="Number of clusters").fill("2")
    screen.button("Apply").click()
    expect(screen.note).to_contain_text("There would be 3 clusters, and not 2")
    assert project.settings.clusters == 3
    screen.button("Apply anyway").click()
    expect(screen.page.get_by_text("Applied.")).to_be_visible()
    assert project.settings.clusters == 2


def test_a_double_click_or_a_held_enter_names_one_group_and_not_the_next(screen, workspace):
    page = screen.page
    page.goto(f"{screen.url}/groups?project={workspace.name}")
    unnamed = page.locator(".lw-group-tree [data-node] i")
    expect(unnamed).to_have_count(3)
    screen.button("Name it, and next").dblclick()
    expect(unnamed).to_have_count(2)
    page.get_by_label("Name", exact=True).focus()
    for _ in range(2):
        page.keyboard.down("Enter")
    expect(unnamed).to_have_count(1)
    screen.wait_until_saved()
    assert len(workspace.state.groups().names) == 2


def test_dividing_a_parent_asks_before_it_ends_a_named_group(screen, workspace):
    project, page = workspace.project, screen.page
    for cluster, name in enumerate(["ants", "bees", "cats"]):
        project.rename(cluster, name)
        project.set_parent(cluster, "Animals")
    page.goto(f"{screen.url}/groups?project={workspace.name}")
    page.locator(".lw-parent-view").get_by_role("button", name="Own map").click()
    screen.button("Fewer parts").click()
    screen.button("Divide into 2").click()
    question = page.get_by_role("dialog", name="End 1 named group?").locator("p").first
    said = question.inner_text()
    screen.button("Divide anyway").click()
    expect(screen.receipt).to_contain_text("Saved: the division")
    left = {each.name for each in workspace.choices.listing().groups}
    (ended,) = {"ants", "bees", "cats"} - left
    assert f"ends your group “{ended}”" in said
