"""From the user's own file to an export, and second thoughts on the way."""

import re

import pandas as pd
from playwright.sync_api import expect

from linkwise import Project, load_model
from linkwise.core.store.locks import holding


def test_doubts_about_a_file_are_settled_in_the_preview(screen, server, tmp_path):
    rows = "".join(f"{n % 7},5;{n % 3}\n" for n in range(30))
    (tmp_path / "maße.csv").write_text(f"Größe;Anzahl\n{rows}2,5;viele\n", "cp1252")
    screen.upload(tmp_path / "maße.csv")
    expect(screen.problem).to_contain_text('Set the "encoding" option')
    screen.page.get_by_text("Options for reading it").click()
    screen.choose("Encoding", "Western Windows (cp1252)")
    expect(screen.problem).to_contain_text('except row 30 ("viele")')
    screen.button("Count such cells as empty").click()
    expect(screen.problem).to_have_count(0)
    screen.button("Create project").click()
    expect(screen.job).to_be_visible()
    assert Project.open(server.home / "maße").roles() == {"Größe": "number", "Anzahl": "number"}


def test_texts_in_a_chosen_sheet_are_shown_whole(screen, sentences, tmp_path):
    with pd.ExcelWriter(tmp_path / "notes.xlsx") as book:
        pd.DataFrame({"x": range(200)}).to_excel(book, sheet_name="Counts", index=False)
        sentences[["text"]].to_excel(book, sheet_name="Texts", index=False)
    screen.upload(tmp_path / "notes.xlsx")
    expect(screen.note).to_contain_text('Sheet "Counts" is read')
    screen.page.get_by_text("Options for reading it").click()
    screen.choose("Sheet", "Texts")
    screen.choose("Text encoder", "TF-IDF: words alone, with no download")
    screen.page.get_by_role("spinbutton", name="Number of clusters").fill("2")
    screen.button("Create project").click()
    screen.wait_for_umap()
    screen.go_to("Review")
    screen.ask_about("Rows")
    row = screen.shown_row()
    expect(screen.page.locator(".lw-page:visible")).to_have_text(sentences["text"][row])
    members = screen.chooser.locator(".lw-gist")
    assert {*members.all_inner_texts()} < {*sentences["text"]} and members.count() == 6
    screen.ask_about("Pairs")
    shown = list(screen.shown_pair())
    expect(screen.page.locator(".lw-page")).to_have_text(sentences["text"][shown].tolist())


def test_a_folder_of_photos_on_the_server_goes_through_to_an_export(screen, photos, tmp_path):
    screen.page.goto(screen.url)
    screen.type_in("path of a file or folder", photos)
    expect(screen.page.locator(".lw-strip img")).to_have_count(12)
    screen.choose("Image encoder", "Pixels, with no download")
    screen.page.get_by_role("spinbutton", name="Number of clusters").fill("2")
    screen.button("Create project").click()
    screen.wait_for_umap()
    expect(screen.score("acc")).to_have_text(re.compile("100"))
    screen.go_to("Review")
    screen.ask_about("Rows")
    expect(screen.chooser.get_by_role("img")).to_have_count(12)
    screen.ask_about("Pairs")
    expect(screen.pair.get_by_role("img")).to_have_count(2)
    screen.go_to("Export")
    screen.choose("Format", "Excel")
    table = pd.read_excel(screen.download("Prepare the file", tmp_path), engine="openpyxl")
    assert table["file"][0] == "discs/00.JPG"
    assert table.groupby("folder")["cluster"].nunique().tolist() == [1, 1]


def test_rows_pairs_and_roles_change_under_an_open_map(screen, workspace, blobs, save):
    project = workspace.project
    screen.open(workspace.name)
    other_tab = type(screen)(screen.page.context.new_page(), screen.url)
    other_tab.page.goto(f"{screen.url}/data?project={workspace.name}")

    other_tab.page.get_by_role("tab", name="Import answers").click()
    upload = other_tab.page.locator("input[type=file]").set_input_files
    upload(save("a,b,kind\n0,3,must\n0,1,cannot\n", "pairs.csv"))
    other_tab.button("Import 2 answers").click()
    expect(other_tab.page.get_by_text("Stored 2 answers.")).to_be_visible()
    other_tab.go_to("New rows")
    expect(other_tab.page.get_by_text("Only label them")).to_be_visible()
    upload(save(blobs[:6].to_csv(index=False), "more.csv"))
    other_tab.button("Add 6 rows").click()
    screen.wait_for_version(2)
    assert len(screen.places()) == 126

    other_tab.go_to("Data")
    other_tab.choose_role(0, "ignored")
    other_tab.button("Apply changes").click()
    screen.wait_for_version(3)
    assert project.roles()["a"] == "ignored"
    assert project.answers()["holds"].tolist() == [True, True]


def test_apply_keeps_an_edit_through_another_tabs_change_and_says_when_there_is_none(
    screen, workspace
):
    page, project = screen.page, workspace.project
    page.goto(f"{screen.url}/data?project={workspace.name}")
    last_event = workspace.log.last_event()
    screen.button("Apply changes").click()
    expect(page.get_by_text("There is nothing to apply")).to_be_visible()
    assert workspace.log.last_event() == last_event

    screen.choose_role(0, "ignored")
    expect(page.get_by_text("There is nothing to apply")).to_have_count(0)
    screen.settle()
    project.revise(roles={"b": "ignored"}, label=None)
    screen.button("Apply changes").click()
    expect(page.get_by_text("Done. Your answers are kept")).to_be_visible()
    assert [project.roles()[each] for each in "abc"] == ["ignored", "ignored", "number"]
    assert workspace.data().survey.plan.label is None


def test_an_append_that_fails_after_the_user_has_left_is_told_on_other_screens(
    screen, workspace, blobs, save
):
    page = screen.page
    page.goto(f"{screen.url}/new-rows?project={workspace.name}")
    lacking = save(blobs[:6].drop(columns="a").to_csv(index=False), "more.csv")
    page.locator("input[type=file]").set_input_files(lacking)
    screen.button("Add 6 rows").click()
    expect(screen.problem).to_contain_text('"a"')
    expect(screen.button("Understood")).to_have_count(0)

    with holding(workspace.folder / "data.lock"):  # the append waits for it
        screen.button("Add 6 rows").click()
        expect(screen.button("Stop")).to_be_visible()
        screen.go_to("Map")
        screen.wait_for_umap()
    told = page.get_by_text(re.compile('The new rows were not added.*"a"'))
    expect(told).to_be_visible()
    screen.go_to("Data")
    expect(screen.button("Apply changes")).to_be_visible()
    expect(told).to_be_visible()
    screen.button("Understood").click()
    expect(told).to_have_count(0)


def test_clusters_are_named_and_the_model_labels_new_data(
    screen, workspace, blobs, save, tmp_path, wait_for
):
    page, labels = screen.page, workspace.project.labels()
    page.goto(f"{screen.url}/export?project={workspace.name}")
    screen.edit_cell(0, 400)
    page.locator(".gdg-input").fill("=First")
    page.keyboard.press("Enter")
    wait_for(lambda: "=First" in workspace.project.names().values())  # the table sends it late
    table = pd.read_csv(screen.download("Prepare the file", tmp_path))
    assert set(table["cluster_name"][labels == labels.min()]) == {"'=First"}
    expect(screen.note.last).to_contain_text("apostrophe was put before 40 cells")

    page.get_by_role("radiogroup").get_by_text("Model").click()
    expect(page.get_by_text("One file that labels new data")).to_be_visible()
    expect(page.get_by_role("combobox", name="Format")).to_have_count(0)  # the field has moved
    screen.type_in("Also save it in a folder", tmp_path / "kept")
    saved = screen.download("Prepare the file", tmp_path)
    assert saved.read_bytes() == (tmp_path / "kept" / saved.name).read_bytes()
    assert load_model(saved).names()[labels.min()] == "=First"

    new = pd.concat([blobs[:3], blobs[:1].assign(a=99)]).drop(columns="kind")
    screen.go_to("New rows")
    expect(page.get_by_text("Only label them")).to_be_visible()
    screen.settle()
    page.get_by_text("Only label them").click()
    screen.settle()  # a redraw would replace the field under the upload
    page.locator("input[type=file]").set_input_files(save(new.to_csv(index=False), "new.csv"))
    labelled = pd.read_csv(screen.download("Label the rows", tmp_path))
    assert labelled["cluster"][:3].tolist() == labels[:3].tolist()
    assert labelled["unusual"].tolist() == [False, False, False, True]
    expect(screen.note.last).to_contain_text("1 of 4 rows")
