"""From a file, through a spot check, to a report with margins. The verdicts are simulated."""

from playwright.sync_api import expect

from linkwise import Project
from linkwise.core.hosting.home import SAMPLE_CODEBOOK, SAMPLE_COMMENTS

CHOSEN = "The guard was lovely and made my little girl's day."


def test_a_file_becomes_a_report_with_margins_and_the_users_quotes(screen, server, tmp_path):
    page = screen.page
    screen.upload(SAMPLE_COMMENTS)
    screen.choose("Text encoder", "TF-IDF: words alone, with no download")
    page.get_by_text("Your codebook, if you know").click()
    page.locator("input[type=file]").last.set_input_files(SAMPLE_CODEBOOK)
    expect(page.get_by_text("9 groups. You can edit them later")).to_be_visible()
    page.get_by_text("Use only these groups").click()
    screen.settle()
    screen.button("Create project").click()
    screen.button("Open the map").click()  # after a note on the empty comments
    screen.wait_for_umap()
    project = Project.open(server.home / "railway-comments")
    project.assign(project.search('"little girl"'), "Staff")

    screen.go_to("Export")
    page.get_by_role("radiogroup").get_by_text("Report").click()
    expect(screen.note.first).to_contain_text("no margins until you have made a spot check")
    screen.button("Go to the spot check").click()
    screen.button("Start a spot check").click()
    for judged in range(1, 6):
        own = screen.offered().index(project.labels()[screen.shown_row()])
        page.keyboard.press(str(1 + (own + (judged == 5)) % 9))  # the last label is wrong
        expect(page.locator(".lw-spot-check")).to_contain_text(f"{judged} done")

    screen.go_to("Export")
    page.get_by_role("radiogroup").get_by_text("Report").click()
    screen.choose("Group", "Staff")
    quoted = page.locator(".lw-quoted")
    for left in reversed(range(len(project.quotes("Staff")))):
        screen.button("Remove").first.click()
        expect(quoted).to_have_count(left)
        screen.settle()
    screen.type_in("Add another", '"little girl"')
    expect(page.locator(".lw-quote")).to_have_text([CHOSEN])
    screen.button("Add").click()
    expect(quoted).to_have_text([CHOSEN])
    report = screen.download("Prepare the file", tmp_path)

    page.set_viewport_size({"width": 360, "height": 700})
    page.goto("about:blank")
    page.set_content(report.read_text("utf-8"))
    shares, accuracy = project.shares(), project.accuracy()
    margins = [f"{each.low:.1%} to {each.high:.1%}" for each in shares.itertuples()]
    assert sorted(page.locator("td.margin").all_inner_texts()) == sorted(margins)
    expect(page.locator("td.margin").first).to_be_in_viewport(ratio=1)
    expect(page.locator(".figures")).to_contain_text(f"between {accuracy.low:.0%} and")
    expect(page.get_by_text("a person judged 5 random rows")).to_be_visible()
    staff = page.locator("article", has=page.get_by_role("heading", name="Staff"))
    expect(staff.locator("blockquote")).to_have_text([CHOSEN])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
