"""What all screens share: loading, keys, a lost connection, and small windows."""

from playwright.sync_api import expect

# A screen that was left must not be mounted at all: whether it would displace the other is chance.
WATCH_MOUNTS = """() => {
  const { append } = Element.prototype;
  window.mounted = [];
  Element.prototype.append = function (...nodes) {
    if (nodes[0]?.matches?.(".lw-screen")) mounted.push(nodes[0].className);
    append.apply(this, nodes);
  };
}"""

# The dialog may be gone again before anyone could look for it.
WATCH_FOR_DIALOG = """() => new MutationObserver((changes) => {
  const added = changes.flatMap((change) => [...change.addedNodes]);
  window.dialogCame ||= added.some((node) => node.textContent.includes("Connection error"));
}).observe(document.body, { childList: true, subtree: true })"""

# Controls that reach beyond their card or the window, and words that are printed over others.
MISPLACED = """() => {
  const shown = (selector) => [...document.querySelectorAll(`.lw-screen ${selector}`)]
    .filter((node) => node.checkVisibility());
  const clipped = (box, node) => {
    let { left, right, top, bottom } = box;
    for (; node; node = node.parentElement) {
      if (getComputedStyle(node).overflow === "visible") continue;
      const frame = node.getBoundingClientRect();
      [left, right] = [Math.max(left, frame.left), Math.min(right, frame.right)];
      [top, bottom] = [Math.max(top, frame.top), Math.min(bottom, frame.bottom)];
    }
    return { left, right, top, bottom };
  };
  const cut = shown(":is(button, select, input, a)").filter((node) => {
    const box = node.getBoundingClientRect();
    const { left, right } = clipped(box, node);
    const card = node.closest(".lw-card, .lw-screen").getBoundingClientRect();
    return Math.min(right, card.right) - Math.max(left, card.left) < box.width - 1;
  });
  // The note on paused keys is clipped away until it has the focus.
  const words = shown(":not(svg *, option, .lw-paused:not(:focus), .lw-paused *)").flatMap((node) =>
    [...node.childNodes].filter((child) => child.nodeValue?.trim()).flatMap((text) => {
      const range = new Range();
      range.selectNode(text);
      return [...range.getClientRects()].map((box) => ({ text, ...clipped(box, node) }));
    }));
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 6;
  const covered = words.filter((a) => words.some((b) => a.text !== b.text && overlap(a, b)));
  return [...cut.map((node) => node.outerHTML), ...covered.map(({ text }) => text.data)];
}"""


def test_review_appears_when_chosen_while_the_map_is_loading(screen, workspace):
    held = []
    screen.page.route("**/mount.js", lambda route: held.append(route))
    with screen.page.expect_request("**/mount.js"):
        screen.page.goto(f"{screen.url}/?project={workspace.name}", wait_until="commit")
    screen.go_to("Review")
    expect(screen.page.locator(".st-key-review")).to_be_attached()
    screen.settle()
    screen.page.evaluate(WATCH_MOUNTS)
    held[0].continue_()
    screen.ask_about("Pairs")
    screen.shown_pair()
    screen.page.keyboard.press("s")
    screen.wait_until_saved()
    assert len(workspace.project.answers()) == 1
    assert screen.page.evaluate("mounted") == ["lw-screen lw-review-screen"]


def test_keys_answer_after_a_menu_and_a_field_says_that_it_has_them(screen, workspace):
    keyboard, menu = screen.page.keyboard, screen.page.get_by_label("Colour by")
    screen.open(workspace.name)
    screen.click_rows(*screen.rows_by_room()[:2])
    menu.focus()
    keyboard.press("ArrowDown")
    keyboard.type("td")  # "True label" and the column "d" are in the menu
    screen.wait_until_saved()
    expect(menu).to_have_value("confidence")
    assert workspace.project.answers()["kind"].tolist() == ["cannot"]

    hint = screen.page.get_by_text("brings back the shortcut keys")
    expect(hint).to_be_hidden()
    keyboard.press("/")
    expect(hint).to_be_visible()
    keyboard.press("Escape")
    expect(hint).to_be_hidden()


def test_answers_are_taken_while_the_server_is_down(screen, server, workspace):
    screen.review(workspace.name, "Pairs")
    screen.shown_pair()
    screen.page.evaluate(WATCH_FOR_DIALOG)
    server.stop()
    try:
        screen.page.wait_for_function("() => window.dialogCame")
        expect(screen.page.get_by_role("dialog")).to_have_count(0)
        screen.page.keyboard.press("s")
        screen.button("Different groups").click()
        expect(screen.receipt).to_contain_text("2 actions not saved yet")
    finally:
        server.start()
    screen.wait_until_saved()
    assert workspace.project.answers()["kind"].tolist() == ["must", "cannot"]


def test_a_contradiction_moves_nothing_and_every_screen_fits_a_phone(screen, workspace):
    page, project = screen.page, workspace.project
    page.set_viewport_size({"width": 1280, "height": 720})
    project.answer(0, 3, "must", by="simulated Maximiliane")
    project.refine()
    screen.open(workspace.name)
    expect(screen.score("moved")).to_be_visible()
    before = screen.map.bounding_box()
    project.answer(0, 3, "cannot", by="simulated two")
    expect(screen.score("contradictions")).to_be_visible()
    assert screen.map.bounding_box() == before
    assert page.evaluate(MISPLACED) == []

    page.set_viewport_size({"width": 390, "height": 844})
    for name, last_drawn in {
        "Answers": ".lw-contradiction",
        "History": ".lw-version.lw-entry",
        "Team": ".lw-person button",
        "Groups": ".lw-profile[data-cluster]",
        "Inbox": ".lw-nothing",
        "Review": ".lw-reason",
    }.items():
        screen.go_to(name)
        expect(page.locator(f".lw-{name.lower()}-screen {last_drawn}").first).to_be_visible()
        assert page.evaluate(MISPLACED) == [], name
