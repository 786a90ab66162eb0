import numpy as np
from playwright.sync_api import expect

from linkwise import Project
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.records import no_progress

from ..project.test_single_cells import KINDS, UMAP, save_cells

MARKUP = "</script><img src=x>"


def test_finding_by_meaning_and_by_gene_with_markers_and_the_files_map(
    screen, server, sentences, tmp_path
):
    page = screen.page
    Project.create(server.home / "texts", sentences, label="topic", text_encoder="tfidf")
    page.goto(f"{screen.url}/?project=texts")
    page.locator(".lw-toolbar").get_by_role("button", name="Find").click()
    page.keyboard.type("how do I roast onions")
    expect(page.locator(".lw-finder [role=status]")).to_have_text("0 rows with these words")
    expect(page.locator(".lw-found").first).to_contain_text("Roast the onions")
    screen.button("Tick these").click()
    expect(page.get_by_role("heading", name="20 rows selected")).to_be_visible()

    file = save_cells(tmp_path / "cells.h5ad", slice(None), UMAP)
    Project.create(server.home / "cells", file, clusters=3).refine()
    project = (workspace := Workspace(server.home / "cells")).project
    screen.open("cells")
    page.get_by_label("File's UMAP").click()
    expect(screen.map).to_have_attribute("data-stage", "file")
    screen.colour_by("A gene…")
    page.keyboard.type("cd79\n")
    expect(page.locator(".lw-legend-head")).to_contain_text("CD79A")
    screen.click_rows(0, 118)
    markers = page.get_by_role("table", name="Markers").locator("tbody")
    expect(markers.locator("tr:nth-child(2) th")).to_have_text(["CD3D", "CD79A"])

    screen.button("Lasso").click()
    screen.lasso(np.flatnonzero(KINDS == 2))
    expect(page.get_by_role("heading", name="40 rows selected")).to_be_visible()
    page.keyboard.press("/")
    page.get_by_label("Find", exact=True).select_option("filter")
    page.get_by_label("Column to filter by").select_option(label="A gene…")
    page.keyboard.type("LYZ")
    page.get_by_label("From").fill("1")
    expect(page.locator(".lw-finder [role=status]")).to_have_text("40 rows")

    screen.go_to("Groups")
    shown = int(page.locator(".lw-profile[data-cluster]").get_attribute("data-cluster"))
    expect(page.locator(".lw-markers tbody th").first).to_have_text(
        project.markers(shown)["gene"][0]
    )

    project.rename(project.labels()[0], MARKUP)
    project.set_parent(project.labels()[:2].tolist(), "Lymphocytes")
    workspace.export("map", tmp_path / "map.html", False, no_progress)
    page.goto("about:blank")
    page.set_content((tmp_path / "map.html").read_text("utf-8"))
    picture = page.locator("canvas")
    assert MARKUP in picture.get_attribute("aria-label")
    page.get_by_label("Groups in Lymphocytes").click()
    assert "names Lymphocytes; LYZ+" in picture.get_attribute("aria-label")
    page.mouse.move(*page.evaluate("placeOf(0)"))
    expect(page.get_by_role("tooltip")).to_contain_text(f"Lymphocytes > {MARKUP}")
