from playwright.sync_api import expect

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
    screen.page.route("**/api/sync*", lose_the_reply)
    meant = press_quickly(screen, "sd")
    expect(screen.receipt).to_contain_text("2 actions not saved yet")
    screen.page.route("**/api/sync*", lambda route: route.abort())
    meant += press_quickly(screen, "a")
    screen.page.reload()
    expect(screen.receipt).to_contain_text("3 actions not saved yet")
    screen.page.unroute_all(behavior="ignoreErrors")
    screen.wait_until_saved()
    assert stored(workspace) == meant
