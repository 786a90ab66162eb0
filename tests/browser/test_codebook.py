"""From a file and a codebook, through Review and the checking queue, to an export."""

import pandas as pd
from playwright.sync_api import expect

from linkwise import Project

MARKUP = "<img src=x> **joint**"
PARTS = {"Knee": ["knee", "patella"], "Hand": ["hand", "thumb"], "Eye": ["eye", "cornea"]}
EVENTS = ["slipped on ice", "fell off a ladder", "dropped a wrench", "lifted a crate", "cut a pipe"]
PLACES = ["shop", "yard", "tunnel"]
# Made up. What happened is their main theme, and the codebook goes by one word.
REPORTS = {
    f"He {event} in the {place} and hurt his {word}": part
    for event in EVENTS
    for place in PLACES
    for part, words in PARTS.items()
    for word in words
}
TEXTS, TRUTH = [*REPORTS], [*REPORTS.values()]
CODEBOOK = f"name,description,keywords\nKnee,The {MARKUP},patella\nHand,,thumb\nEye,Sight,\n"


def test_a_file_and_a_codebook_lead_through_review_and_checks_to_an_export(
    screen, server, save, tmp_path
):
    page, keys = screen.page, screen.page.keyboard
    screen.upload(save("text\n" + "\n".join(TEXTS), "reports.csv"))
    screen.choose("Text encoder", "TF-IDF: words alone, with no download")
    page.get_by_text("Your codebook, if you know").click()
    page.get_by_text("Use only these groups").click()
    expect(screen.problem).to_contain_text("list at least two")
    expect(screen.button("Create project")).to_be_disabled()
    page.locator("input[type=file]").last.set_input_files(save(CODEBOOK, "codebook.csv"))
    expect(page.get_by_text("3 groups. You can edit them later")).to_be_visible()
    screen.button("Create project").click()
    screen.wait_for_umap()
    project = Project.open(server.home / "reports")
    assert {*project.names().values()} == {*PARTS}

    # A search becomes keywords.
    page.locator(".lw-toolbar").get_by_role("button", name="Find").click()
    page.get_by_role("searchbox", name="Search").fill("corn*")
    screen.button("Save as keywords").click()
    page.get_by_role("dialog").get_by_role("combobox").select_option(label="Eye")
    expect(page.get_by_role("dialog").get_by_role("status")).to_have_text("15 rows found")
    screen.button("Save the keywords").click()
    expect(screen.receipt).to_have_text("Saved: the keywords of “Eye”.")

    # A group that no row has is listed, and described.
    screen.go_to("Groups")
    screen.button("Codebook…").click()
    page.get_by_label("Groups to add").fill("Tooth")
    screen.button("Save the codebook").click()
    expect(screen.receipt).to_have_text("Saved: your codebook of 4 groups.")
    page.locator(".lw-group-tree").get_by_role("button", name="Tooth").click()
    screen.type_in("Description", "Teeth and gums")
    expect(screen.receipt).to_have_text("Saved: the description of “Tooth”.")
    screen.button("Codebook…").click()
    with page.expect_download() as arrival:
        page.get_by_role("link", name="Download").click()
    saved = pd.read_csv(arrival.value.path(), keep_default_na=False)
    assert saved["description"].tolist() == [f"The {MARKUP}", "", "Sight", "Teeth and gums"]
    assert saved["keywords"].tolist() == ["patella", "thumb", "corn*", ""]
    screen.button("Cancel").last.click()

    # With a closed list, Review asks about a row, and shows the descriptions.
    screen.go_to("Review")
    asked = screen.shown_row()
    expect(screen.chooser.get_by_text(f"The {MARKUP}")).to_be_visible()
    keys.type(f"{TRUTH[asked]}\n")
    expect(screen.receipt).to_have_text(f"Saved: row {asked} is in {TRUTH[asked]}.")

    # One key accepts a check.
    screen.ask_about("Checks")
    page.get_by_label("Target").select_option("0.95")
    expect(screen.receipt).to_have_text("Saved: a target of 95%.")
    expect(page.locator(".lw-checks-left")).to_contain_text("own estimate")
    accepted, group = screen.shown_row(), page.locator(".lw-check .lw-proposed-name b").inner_text()
    expect(page.locator(".lw-page:visible")).to_have_text(TEXTS[accepted])
    expect(page.locator(".lw-page mark", has_text=TEXTS[accepted].split()[-1])).to_be_visible()
    keys.press("Escape")  # out of the menu
    keys.press("Enter")
    expect(screen.receipt).to_have_text(f"Saved: row {accepted} is in {group}.")

    # A grid is one action, and its marked rows come up singly.
    page.set_viewport_size({"width": 1366, "height": 560})
    screen.button("Grid").click()
    grid, cells = page.locator(".lw-grid"), page.locator(".lw-grid-cell:visible")
    expect(cells.last).to_be_in_viewport(ratio=1)
    first, marked, *others = (int(each.get_attribute("data-row")) for each in cells.all())
    assert cells.count() < page.locator(".lw-grid-cell").count()  # the rest are not confirmed
    for key in ("ArrowRight", "ArrowRight", "Space", "Enter"):
        keys.press(key)
    confirmed = f"{1 + len(others)} rows confirmed in {TRUTH[first]}."
    expect(screen.receipt).to_have_text(f"Saved: {confirmed}")
    assert screen.shown_row() == marked
    keys.press("Control+z")
    expect(screen.receipt).to_have_text(f"Undone: {confirmed}")
    expect(grid.get_by_label(f"Row {marked} does not belong")).to_be_checked()
    screen.button(f"Confirm {1 + len(others)} rows").click()
    assert screen.shown_row() == marked
    keys.type("Tooth\n")
    expect(screen.receipt).to_have_text(f"Saved: row {marked} is in Tooth.")

    screen.go_to("Export")
    rows = pd.read_csv(screen.download("Prepare the file", tmp_path))
    by_person = rows.loc[rows["labelled_by"] == "person", "cluster_name"].to_dict()
    right = {row: TRUTH[row] for row in (asked, accepted, first, *others)}
    assert by_person == right | {marked: "Tooth"}
    assert {*rows["cluster_name"]} == {*PARTS, "Tooth"}
