from playwright.sync_api import expect

KINDS = ["ant", "bee", "cat"]


def test_a_spot_check_is_blind_takes_one_key_a_row_and_leads_to_the_target(screen, workspace):
    project, page = workspace.project, screen.page
    ids = project.labels()[:3].tolist()
    for cluster, name in zip(ids, KINDS, strict=True):
        project.rename(cluster, name)
    page.goto(f"{screen.url}/progress?project={workspace.name}")
    card, figure = page.locator(".lw-spot-check"), page.locator("[data-score=right]")
    expect(figure).to_contain_text("model's estimate")
    expect(screen.button("Start an audit")).to_be_hidden()

    screen.button("Start a spot check").click()
    for judged in range(1, 4):
        row = screen.shown_row()
        assert screen.offered() == sorted(ids)
        page.keyboard.press(str(1 + sorted(ids).index(ids[row % 3])))
        expect(card).to_contain_text(f"{judged} done")
    assert card.locator(".lw-cluster").count() == len(project.assignments()) == 0
    page.keyboard.press("Alt+z")
    expect(card).to_contain_text("2 done, 98 to go")
    assert screen.shown_row() == row
    screen.button("Skip").click()
    expect(screen.chooser).not_to_have_attribute("data-rows", str(row))
    expect(card.locator(".lw-receipt")).to_have_attribute("data-tone", "saved")

    # Someone else finishes it, for whom the last half of the bees are cats.
    for row in project.spot_check_rows(98):
        project.spot_check(row, "cat" if row % 3 == 1 and row > 60 else KINDS[row % 3])
    found = project.accuracy()
    assert (found.checked, found.skipped) == (100, 1)
    expect(card.locator(".lw-overall")).to_contain_text(f"{found.estimate:.0%} right between")
    expect(card.locator(".lw-confusions")).to_contain_text("rows in bee belong in cat")
    expect(screen.score("right")).to_have_text(f"{found.estimate:.0%}")

    page.get_by_label("Target").select_option("0.99")
    expect(page.locator(".lw-checks-left")).to_contain_text("checks left")
    assert project.target == 0.99
    screen.go_to("Export")
    expect(page.locator(".st-key-bar")).to_contain_text(f"{found.estimate:.0%} right")
