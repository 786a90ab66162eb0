import os
import shutil
import time

import numpy as np
from playwright.sync_api import expect

from linkwise import Project
from linkwise.core.hosting.home import list_projects


def test_uploaded_table_becomes_a_project_with_the_chosen_settings(screen, server, blobs, tmp_path):
    many = blobs.loc[blobs.index.repeat(60)].copy()  # so that there is time to cancel
    many[[*"abcd"]] += np.random.default_rng(0).normal(size=(len(many), 4))
    many.to_csv(tmp_path / "insects.csv", index=False)
    screen.upload(tmp_path / "insects.csv")
    screen.page.get_by_role("spinbutton", name="Number of clusters").fill("3")
    screen.choose("Method", "sdec: SDEC, few-answer weighting")
    screen.choose("True-label column", "kind")
    screen.choose_role(3, "ignored")
    screen.page.get_by_role("textbox", name="Project name").fill("insects ")
    screen.button("Create project").click(delay=1500)  # the field's rerun comes in mid-click
    screen.button("Cancel").click()  # the autoencoder is slow to train
    expect(screen.job).to_contain_text("Refinement cancelled")
    screen.wait_for_version(0)
    assert len(screen.places()) == 7200  # something to explore before any clusters
    settings = Project.open(server.home / "insects").settings
    assert (settings.clusters, settings.method) == (3, "sdec")
    assert Project.open(server.home / "insects").roles()["d"] == "ignored"
    screen.colour_by("True label")
    expect(screen.page.locator(".lw-legend-entry .lw-legend-name")).to_have_text(
        ["ant", "bee", "cat"]
    )

    screen.page.get_by_role("link", name="All projects").click()
    expect(screen.page.get_by_text("7,200 rows · 0 answers · sdec")).to_be_visible()
    screen.page.locator(".st-key-open-insects button").click()
    screen.wait_for_version(0)
    assert screen.page.url == f"{server.url}/?project=insects"


def test_a_column_called_label_is_offered_as_the_true_label(screen, blobs, tmp_path):
    blobs.drop(columns="kind").assign(Label=[0, 1, 2] * 40).to_csv(tmp_path / "a.csv", index=False)
    screen.upload(tmp_path / "a.csv")
    screen.button("Create project").click()
    screen.colour_by("True label")
    expect(screen.page.locator(".lw-legend-entry .lw-legend-name")).to_have_text(["0", "1", "2"])


def test_images_without_labels_show_the_models_own_estimate_and_no_acc(screen, server, tmp_path):
    noise = np.random.default_rng(0).random((40, 6, 6))
    np.save(tmp_path / "tiles.npy", noise + 3 * (np.arange(40) % 2)[:, None, None])
    screen.upload(tmp_path / "tiles.npy")
    screen.button("Create project").click()
    screen.wait_for_umap()
    assert Project.open(server.home / "tiles").settings.clusters is None
    screen.click_rows(0, 2)
    expect(screen.pair.get_by_role("img")).to_have_count(2)
    screen.button("Same group").click()
    expect(screen.score("answers")).to_have_text("1")
    expect(screen.page.locator("[data-score=right]")).to_contain_text("model's estimate")
    expect(screen.score("acc")).to_have_count(0)
    expect(screen.page.locator("option[value=truth]")).to_be_disabled()


def test_bad_file_gets_a_message_and_leaves_no_project(screen, server, tmp_path):
    before = set(server.home.iterdir())
    (tmp_path / "bad.csv").write_text("height,weight\n1,2\n3,12 kg\n5,6\n7,8\n")
    (tmp_path / "bad.npz").write_text("not an archive")
    for name, message in [("bad.csv", "12 kg"), ("bad.npz", '"bad.npz" is damaged')]:
        screen.upload(tmp_path / name)
        expect(screen.problem).to_contain_text(message)
        expect(screen.button("Create project").and_(screen.page.locator(":enabled"))).to_have_count(
            0
        )
    assert set(server.home.iterdir()) == before


def test_unknown_project_is_named_beside_the_list(screen, server):
    screen.page.goto(f"{server.url}/review?project=nowhere")
    expect(screen.problem).to_have_text('There is no project named "nowhere".')
    expect(screen.button("Try the digits")).to_be_visible()


def test_markup_stays_text_everywhere(screen, server, blobs, tmp_path):
    def markup(place):
        return f"<img src=lure> ![{place}](lure) **{place}**"

    name = "&lt;b&gt; ![name](lure) __name__"  # with nothing that Windows refuses
    requests, page = [], screen.page
    page.on("request", lambda request: requests.append(request.url))
    table = blobs.assign(
        kind=blobs["kind"].map(markup),
        note=blobs["kind"].map(
            {"ant": markup("cell"), "bee": markup("cell"), "cat": markup("cell") + "!"}
        ),
        same=markup("cell"),
    )
    table = table.rename(columns={"note": markup("giveaway"), "same": markup("column")})
    table.to_csv(tmp_path / "marked.csv", index=False)
    screen.upload(tmp_path / "marked.csv")
    page.get_by_role("textbox", name="Project name").fill(name)
    page.get_by_role("spinbutton", name="Number of clusters").fill("3")
    screen.choose("True-label column", "kind")
    expect(screen.note).to_contain_text(markup("giveaway"))
    screen.button("Ignore those columns").click()
    expect(screen.note).to_have_count(0)
    screen.button("Create project").click()

    screen.wait_for_umap()
    expect(page.locator(".lw-brand")).to_contain_text(name)
    screen.colour_by("True label")
    expect(page.get_by_label("Legend", exact=True)).to_contain_text(markup("ant"))
    screen.click_rows(0, 1)
    page.mouse.move(*screen.places()[2])
    for shown in (screen.pair, page.get_by_role("tooltip")):
        expect(shown).to_contain_text(markup("column") + markup("cell"))
    project = Project.open(server.home / name)
    project.rename(project.labels()[2], markup("cluster") + "</script>")
    screen.colour_by("Cluster")
    expect(page.get_by_label("Legend", exact=True)).to_contain_text(markup("cluster"))

    screen.go_to("Export")
    page.get_by_role("radiogroup").get_by_text("Map").click()
    screen.choose("Also show these columns", markup("column"))
    page.keyboard.press("Escape")
    standalone = page.context.new_page()
    standalone.on("request", lambda request: requests.append(request.url))
    standalone.goto(screen.download("Prepare the file", tmp_path).as_uri())
    expect(standalone.get_by_role("heading")).to_have_text(name)
    expect(standalone.get_by_role("button", name=markup("cluster") + "</script>")).to_contain_text(
        "40"
    )
    standalone.mouse.move(*standalone.evaluate("placeOf(0)"))
    expect(standalone.get_by_role("tooltip")).to_contain_text(markup("column") + markup("cell"))

    page.get_by_role("link", name="All projects").click()
    expect(page.locator(".lw-project-name").filter(has_text=name)).to_be_visible()
    assert name in list_projects(server.home)
    assert [url for url in requests if url.endswith("/lure")] == []


def test_a_double_click_on_delete_spares_the_next_project(screen, server, workspace):
    other = shutil.copytree(workspace.folder, server.home / f"{workspace.name}-other")
    for ahead, folder in enumerate([other, workspace.folder], 600):
        os.utime(folder, (time.time() + ahead,) * 2)  # above any that the worker is still refining
    screen.page.goto(screen.url)
    first, second = list_projects(server.home)[:2]
    screen.settle()
    delete = screen.page.locator(f".st-key-delete-{first} button:visible")
    box, mouse = delete.bounding_box(), screen.page.mouse
    mouse.click(box["x"] + 9, box["y"] + 9)
    expect(delete).to_have_count(0)
    screen.settle()
    assert screen.page.locator(f".st-key-delete-{second} button:visible").bounding_box() == box
    mouse.down(click_count=2)
    mouse.up(click_count=2)
    screen.button("Restore").first.click()
    expect(delete).to_be_visible()
    assert other.exists() and workspace.folder.exists()


def test_corrected_roles_outlast_other_options_for_reading(screen, server, blobs, save):
    screen.upload(save(blobs.to_csv(index=False), "reread.csv"))
    screen.choose("True-label column", "kind")
    screen.choose_role(1, "ignored")
    screen.type_in("Project name", "corrected")
    screen.page.get_by_text("Options for reading it").click()
    screen.type_in("Skip lines", "two")
    expect(screen.problem).to_contain_text("must be numbers")
    screen.type_in("Skip lines", "2")
    expect(screen.page.get_by_text("119 rows")).to_be_visible()
    screen.button("Create project").click()
    expect(screen.score("acc")).to_be_visible()
    assert Project.open(server.home / "corrected").roles()["b"] == "ignored"
