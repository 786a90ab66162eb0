import re
import shutil

from playwright.sync_api import expect

from linkwise.core.hosting.home import Trash
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.store.log_writer import Author

from ..five_blobs import first_version, rows_of

KINDS = {"s": "must", "d": "cannot", "a": "should", "f": "should-not", "u": "unsure"}

# Notes the pair on screen as each key goes down, before the app hears of it.
WATCH_KEYS = """() => {
  window.seen = [];
  window.note ??= () => seen.push(document.querySelector(".lw-pair").dataset.rows);
  window.addEventListener("keydown", note, { capture: true });
}"""


def stored(workspace):
    return [(f"{row.a},{row.b}", row.kind) for row in workspace.project.answers().itertuples()]


def press_quickly(screen, keys):
    """Returns the answers as the person meant them."""
    screen.page.evaluate(WATCH_KEYS)
    for key in keys:
        screen.page.keyboard.press(key)
    return list(zip(screen.page.evaluate("seen"), map(KINDS.get, keys), strict=True))


def test_quick_keys_land_on_the_pairs_that_were_shown(screen, workspace):
    workspace.jobs.auto_refine = True
    screen.review(workspace.name, "Pairs")
    screen.shown_pair()
    meant = press_quickly(screen, "sdafusdafu")
    screen.wait_until_saved()
    assert stored(workspace) == meant
    assert len(dict(meant)) == 10
    assert not workspace.project.answers()["insist"].any()


def test_pair_stays_while_the_queue_and_the_clusters_change(screen, workspace):
    screen.review(workspace.name, "Pairs")
    pair = screen.shown_pair()
    (best,) = workspace.project.questions(1)
    expect(screen.page.locator(".lw-reason")).to_have_text(best.reason)
    with screen.page.expect_response("**/api/questions*"):
        workspace.project.answer(*pair, "unsure")  # the server now suggests another
    screen.button("Refine now").click()
    screen.wait_for_version(2)
    assert screen.shown_pair() == pair


def test_back_asks_the_last_pair_again(screen, workspace):
    screen.review(workspace.name, "Pairs")
    a, b = screen.shown_pair()
    for key in "szd":
        screen.page.keyboard.press(key)
    screen.wait_until_saved()
    assert stored(workspace) == [(f"{a},{b}", "cannot")]


def test_held_key_and_double_click_each_answer_once(screen, workspace):
    screen.review(workspace.name, "Pairs")
    screen.shown_pair()
    for _ in range(3):
        screen.page.keyboard.down("s")
    screen.page.keyboard.up("s")
    screen.button("Different groups").dblclick()
    screen.wait_until_saved()
    assert [kind for _, kind in stored(workspace)] == ["must", "cannot"]


def test_answers_are_stored_once_despite_lost_replies_and_a_reload(screen, workspace):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    screen.review(workspace.name, "Pairs")
    screen.shown_pair()
    screen.cut_off(lose_the_reply)
    meant = press_quickly(screen, "sd")
    expect(screen.receipt).to_contain_text("2 actions not saved yet")
    screen.page.route("**/api/sync*", lambda route: route.abort())
    meant += press_quickly(screen, "a")
    screen.page.reload()
    expect(screen.receipt).to_contain_text("3 actions not saved yet")
    screen.page.unroute_all(behavior="ignoreErrors")
    screen.wait_until_saved()
    assert stored(workspace) == meant


def test_waiting_answers_keep_to_their_project_when_another_takes_its_name(
    screen, server, workspace, refined_once
):
    screen.review(workspace.name, "Pairs")
    screen.shown_pair()
    screen.cut_off()
    meant, trash = press_quickly(screen, "sd"), Trash(server.home)
    trash.delete(workspace.name)
    namesake = Workspace(shutil.copytree(refined_once, workspace.folder))
    screen.page.unroute_all(behavior="ignoreErrors")
    expect(screen.banner).to_contain_text("has been deleted. This tab keeps 2 unsaved actions")

    restored = trash.restore(trash.contents()[0])
    expect(screen.page.locator(".lw-brand")).to_contain_text(restored)
    assert stored(Workspace(server.home / restored)) == meant
    assert stored(namesake) == []


def test_what_an_earlier_release_kept_of_questions_about_groups_does_no_harm(screen, workspace):
    unsure = {"said": "unsure", "sizes": [40], "samples": [[0]], "about": "1-split-0", "fix": None}
    workspace.log.choose(Author(None), {"judged/1-split-0": unsure})
    screen.review(workspace.name, "Groups")
    expect(screen.page.locator("[data-ask=both]")).to_have_attribute("aria-pressed", "true")
    expect(screen.page.locator(".lw-question h2").first).to_contain_text("?")
    screen.page.keyboard.press("Control+z")
    expect(screen.receipt).to_contain_text("Undone: an answer about whole groups")


def test_other_is_chosen_by_a_key_and_taken_back(screen, workspace):
    screen.review(workspace.name, "Rows")
    row = screen.shown_row()
    screen.page.keyboard.press("0")
    expect(screen.receipt).to_contain_text(f"row {row} is in Other")
    screen.page.keyboard.press("z")
    expect(screen.receipt).to_contain_text(f"Undone: row {row} is in Other")
    assert screen.shown_row() == row


def test_group_is_kept_whole_or_apart_and_then_divided_on_its_own_map(screen, server):
    workspace, keys = Workspace(first_version(server.home / "five", 4)), screen.page.keyboard
    workspace.jobs.auto_refine, project = False, workspace.project
    cluster = project.labels()[0]
    screen.page.goto(f"{server.url}/groups?project=five")
    screen.button("Split…").click()
    screen.button("Keep it whole").click()
    expect(screen.receipt).to_contain_text("kept whole")
    screen.page.get_by_label("Merge with").select_option(index=1)
    screen.button("Keep them apart").click()
    expect(screen.receipt).to_contain_text("kept apart")
    fixes = project.fixes()[["kind", "cluster"]]
    assert fixes.values.tolist() == [["whole", cluster], ["apart", cluster]]
    keys.type("zz")
    expect(screen.receipt).to_contain_text(re.compile("Undone: .* kept whole"))

    screen.button("Own map").first.click()
    dialog = screen.page.get_by_role("dialog")
    expect(dialog.get_by_label("Number of parts")).to_have_value("2")
    places = screen.places()
    screen.lasso(sorted(places, key=places.get)[:10])  # never a whole part, however the map lies
    keys.press("n")
    expect(dialog.get_by_label("Number of parts")).to_have_value("3")
    keys.press("z")  # it steps back in the dialog, and undoes nothing behind it
    expect(dialog.get_by_label("Number of parts")).to_have_value("2")
    for part in (1, 2):
        dialog.get_by_label(f"Name of part {part}").fill("<b>ants")
    expect(screen.button("Divide into 2")).to_be_disabled()
    dialog.get_by_label("Name of part 2").fill("bees")
    for _ in range(5):  # out of the field, and then in and out of the question
        keys.press("Escape")
    dialog.get_by_role("button", name="Cancel").click()
    screen.button("Keep working").click()
    screen.button("Divide into 2").click()
    expect(screen.receipt).to_contain_text("Saved: the division")
    (split,) = workspace.log.standing().fixes
    assert split.source == cluster and split.rows.tolist() in [[*rows_of(0)], [*rows_of(1)]]
    assert sorted(workspace.state.groups().names.values()) == ["<b>ants", "bees"]
