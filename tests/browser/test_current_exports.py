"""What Export, Download CSV and Settings hand over or show is what is saved."""

import pandas as pd
from playwright.sync_api import expect

from linkwise.core.store.locks import holding
from linkwise.core.store.store import Store


def cluster_count(screen, button):
    with screen.page.expect_download() as arrival:
        button.click()
    return pd.read_csv(arrival.value.path())["cluster"].nunique()


def test_export_waits_for_a_merge_or_says_that_it_is_missing(screen, workspace):
    page, download = screen.page, screen.page.locator(".lw-file-link")
    page.goto(f"{screen.url}/export?project={workspace.name}")
    expect(screen.note).to_contain_text("Still unnamed: 3 of 3 groups")
    for cluster, name in enumerate(["Ants", "Bees", "Cats"]):
        workspace.project.rename(cluster, name)
    expect(screen.note).to_have_count(0)
    workspace.project.merge(0, 1)
    expect(screen.note).to_contain_text("Version 1 lacks 1 saved change")
    screen.button("Use version 1 as it is").click()
    expect(download).to_have_text("Download without the changes")
    assert cluster_count(screen, download) == 3

    with holding(Store(workspace.folder).refinement_lock):  # keeps the worker from starting
        screen.button("Prepare the file").click()
        expect(page.get_by_text("Refining first")).to_be_visible()
        workspace.jobs.cancel()
        expect(screen.problem).to_contain_text("was cancelled, so no file was prepared")
    screen.button("Prepare the file").click()
    expect(download).to_have_text("Download")
    assert cluster_count(screen, download) == 2
    expect(screen.note).to_have_count(0)

    workspace.project.rename(workspace.project.labels()[0], "Renamed elsewhere")
    expect(download).to_contain_text("Download the earlier file")
    expect(screen.note).to_contain_text("has changed since")


def test_a_download_outlasts_other_tabs_and_says_when_its_file_is_gone(
    screen, new_screen, server, workspace, tmp_path
):
    page, others = screen.page, [new_screen(server, context=screen.page.context) for _ in "12"]
    for tab, path in zip([*others, screen], ["export", "new-rows", "export"], strict=True):
        tab.page.goto(f"{screen.url}/{path}?project={workspace.name}")
    page.get_by_text("Map", exact=True).last.click()
    screen.choose("Also show these columns", "kind")
    page.keyboard.press("Escape")
    page.get_by_label("Also save it in a folder").fill(str(tmp_path / "saved"))
    first = screen.download("Prepare the file", tmp_path)
    assert first.name == f"{workspace.name}-map.html" and '"bee"' in first.read_text("utf-8")

    link = page.get_by_role("link", name="Download")
    others[0].download("Prepare the file", tmp_path)
    others[1].page.get_by_text("Only label them").click()
    others[1].settle()
    with page.expect_download() as again:
        link.click()
    assert again.value.path().read_bytes() == first.read_bytes()
    (tmp_path / "saved" / first.name).unlink()
    link.click()
    expect(screen.problem).to_contain_text("no longer there")


def test_what_is_typed_but_not_entered_counts_at_the_next_click(screen, workspace, tmp_path):
    page = screen.page
    page.goto(f"{screen.url}/export?project={workspace.name}")
    screen.edit_cell(0, 400)
    page.locator(".gdg-input").fill("Ants")
    with page.expect_download() as arrival:
        screen.button("Prepare the file").click()
        page.get_by_role("link", name="Download", exact=True).click()
    assert "Ants" in arrival.value.path().read_text("utf-8")

    screen.edit_cell(1, 400)
    page.locator(".gdg-input").fill("Bees")
    screen.go_to("Map")
    screen.wait_for_umap()
    assert workspace.project.names()[1] == "Bees"


def test_the_preview_takes_a_number_that_is_typed_but_not_entered(screen, server, blobs, tmp_path):
    blobs.to_csv(tmp_path / "typed.csv", index=False)
    screen.upload(tmp_path / "typed.csv")
    count = screen.page.get_by_role("spinbutton", name="Number of clusters")
    expect(screen.button("Create project")).to_be_enabled()
    count.fill("1")
    screen.button("Create project").click()
    expect(count).to_have_attribute("aria-invalid", "true")
    count.fill("4")
    screen.button("Create project").click()
    expect(screen.map).to_be_visible()
    assert Store(server.home / "typed").settings().clusters == 4


def test_a_name_typed_in_export_does_not_come_back_with_the_next(screen, workspace, wait_for):
    def type_name(row, name):
        screen.edit_cell(row, 400)
        screen.page.locator(".gdg-input").fill(name)
        screen.page.keyboard.press("Enter")
        wait_for(lambda: workspace.project.names()[row] == name)

    screen.page.goto(f"{screen.url}/export?project={workspace.name}")
    type_name(0, "Mine")
    workspace.project.rename(0, "Theirs")
    expect(screen.page.locator(".st-key-card-names td", has_text="Theirs")).to_be_attached()
    type_name(1, "Second")
    assert workspace.project.names()[0] == "Theirs"


def test_download_csv_waits_for_a_merge_or_says_that_it_is_missing(screen, workspace):
    workspace.project.merge(0, 1)
    screen.open(workspace.name)
    link, dialog = (
        screen.page.get_by_role("link", name="Download CSV"),
        screen.page.locator("dialog"),
    )
    link.click()
    expect(dialog).to_contain_text("The clusters lack 1 change")
    assert cluster_count(screen, screen.button("Download without the changes")) == 3
    link.click()
    assert cluster_count(screen, dialog.get_by_role("button", name="Refine now")) == 2
    expect(dialog).to_have_count(0)


def test_settings_open_on_what_is_saved_and_send_only_what_was_changed(screen, workspace):
    page, project = screen.page, workspace.project
    method, count = page.get_by_role("combobox", name="Method"), page.get_by_role("spinbutton")
    screen.open(workspace.name)
    with holding(Store(workspace.folder).refinement_lock):  # nothing here needs training
        screen.button("Settings").click()
        count.fill("7")  # and never applied
        screen.button("Settings").click()
        expect(count).to_have_count(0)
        project.configure(method="sdec", clusters=None, overrides={"gamma": 3})
        screen.button("Settings").click()
        expect(method).to_have_value("sdec: SDEC, few-answer weighting")
        expect(count).to_have_value("")

        project.configure(method="dec", overrides={"lambda": 2})  # as another tab would
        count.fill("4")
        page.get_by_text("Expert settings", exact=True).click()
        page.get_by_role("textbox", name="steps").fill("20")
        screen.button("Apply").click()
        expect(page.get_by_text("Applied.")).to_be_visible()
        saved = project.settings
        assert (saved.method, saved.clusters) == ("dec", 4)
        assert saved.overrides == {"lambda": 2, "steps": 20}
        expect(method).to_have_value("dec: does not use answers")
        workspace.jobs.cancel()


def test_settings_follow_an_undo(screen, workspace):
    screen.open(workspace.name)
    with holding(Store(workspace.folder).refinement_lock):
        screen.button("Settings").click()
        screen.page.get_by_role("spinbutton").fill("5")
        screen.page.get_by_text("Refine by itself").click()
        screen.button("Apply").click()
        expect(screen.page.get_by_text("Applied.")).to_be_visible()
        screen.button("Settings").click()
        workspace.jobs.cancel()
    screen.button("Undo").click()
    expect(screen.button("Redo")).to_be_enabled()
    screen.wait_until_saved()
    screen.button("Settings").click()
    expect(screen.page.get_by_role("spinbutton")).to_have_value("3")
    expect(screen.page.get_by_label("Refine by itself")).not_to_be_checked()
