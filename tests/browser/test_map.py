import re
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect


def stored(workspace):
    return list(workspace.project.answers()[["a", "b", "kind"]].itertuples(index=False, name=None))


def test_quick_clicks_and_keys_land_on_their_own_pairs(screen, workspace):
    screen.open(workspace.name)
    view, places = screen.view(), screen.places()
    kinds = {"s": "must", "d": "cannot", "a": "should", "f": "should-not", "u": "unsure"}
    given = [(2 * step, 2 * step + 1, key) for step, key in enumerate([*kinds] * 2)]
    for a, b, key in given:
        screen.page.mouse.dblclick(*places[a])
        screen.page.mouse.click(*places[b])
        screen.page.keyboard.press(key)
    screen.wait_until_saved()
    assert stored(workspace) == [(a, b, kinds[key]) for a, b, key in given]
    assert screen.view() == view
    assert workspace.project.answers()["insist"].all()


def test_zoom_outlasts_a_refinement_another_screen_and_a_reload(screen, workspace):
    screen.open(workspace.name)
    whole, mouse = screen.view(), screen.page.mouse
    mouse.move(*screen.places()[0])
    mouse.wheel(0, -300)
    screen.page.wait_for_function(
        "left => document.querySelector('.lw-plot').shown.view[0] !== left", arg=whole[0]
    )
    x, y = screen.places()[0]
    mouse.down()
    mouse.move(x + 25, y + 15, steps=3)
    mouse.up()
    expect(screen.pair).to_have_attribute("data-rows", "")  # a drag is not a click
    screen.click_rows(0)
    expect(screen.pair).to_have_attribute("data-rows", "0")
    screen.page.keyboard.press("Escape")
    zoomed = screen.view()
    assert zoomed[1] - zoomed[0] < whole[1] - whole[0]

    screen.button("Refine now").click()
    screen.wait_for_version(2)
    assert screen.view() == pytest.approx(zoomed, abs=1e-3)
    screen.page.get_by_role("link", name="Review").click()
    expect(screen.page.locator(".lw-review-screen .lw-map")).to_have_attribute("data-version", "2")
    assert screen.view() == pytest.approx(zoomed, abs=1e-3)
    screen.page.reload()
    screen.wait_for_version(2)
    assert screen.view() == pytest.approx(zoomed, abs=1e-3)


def test_new_map_waits_until_the_pick_is_complete(screen, workspace):
    screen.open(workspace.name)
    screen.click_rows(0)
    workspace.jobs.request()
    expect(screen.button("New map ready")).to_be_visible()
    assert screen.map.get_attribute("data-version") == "1"
    screen.click_rows(1)
    screen.wait_for_version(2)
    assert screen.shown_pair() == (0, 1)


def test_contradiction_is_flagged_and_a_link_breaks_only_once_refined(screen, workspace):
    screen.open(workspace.name)
    for a, b, key in [(0, 3, "s"), (3, 6, "s"), (0, 6, "d")]:
        screen.answer(a, b, key)
    expect(screen.receipt).to_contain_text("0 ≠ 6 contradicts 0 = 3, 3 = 6")
    expect(screen.score("contradictions")).to_have_text("1")
    assert [screen.links(status).inner_text() for status in ("waiting", "broken")] == ["3", "0"]

    screen.button("Refine now").click()
    expect(screen.links("broken")).to_have_text("1")
    expect(screen.links("waiting")).to_have_text("0")
    expect(screen.score("honoured")).to_have_text("67%")
    screen.page.keyboard.press("z")
    expect(screen.score("contradictions")).to_have_count(0)


def test_each_kind_of_link_is_drawn_in_its_own_way(screen, workspace):
    screen.open(workspace.name)
    picture = "canvas => new Promise(requestAnimationFrame).then(() => canvas.toDataURL())"
    pictures = set()
    for key in "usdaf":  # "unsure" draws nothing
        screen.answer(0, 1, key)
        screen.wait_until_saved()
        pictures.add(screen.page.locator(".lw-overlay").evaluate(picture))
        screen.page.keyboard.press("z")
    assert len(pictures) == 5


def test_hover_and_pair_show_the_cells_with_their_differences(screen, workspace, blobs):
    screen.open(workspace.name)
    screen.page.mouse.move(*screen.places()[5])
    expect(screen.page.get_by_role("tooltip")).to_contain_text(f"{blobs.at[5, 'c']:.7g}")
    screen.click_rows(0, 1)
    numbers = blobs.drop(columns="kind")
    far_apart = (numbers.loc[0] - numbers.loc[1]).abs() / numbers.std() >= 1
    assert far_apart.any()
    expect(screen.pair.locator(".lw-differs th")).to_have_text([*numbers.columns[far_apart]])


def test_colours_follow_the_true_label_or_the_confidence(screen, workspace):
    screen.open(workspace.name)
    legend = screen.page.get_by_label("Legend", exact=True)
    expect(legend.locator(".lw-legend-size")).to_have_text(["40"] * 3)
    screen.colour_by("True label")
    expect(legend.locator(".lw-legend-entry .lw-legend-name")).to_have_text(["ant", "bee", "cat"])
    screen.colour_by("Confidence")
    expect(legend).to_contain_text("doubtful")
    layers = screen.page.locator(".lw-plot").evaluate("plot => plot.shown.traces.map(t => t.rows)")
    means = [workspace.version().clustering.confidence[rows].mean() for rows in layers if rows]
    assert means == sorted(means, reverse=True) and sum(map(len, layers)) == 120


def test_points_are_painted_in_their_cluster_colour(screen, workspace):
    screen.open(workspace.name)
    pixels = np.asarray(Image.open(BytesIO(screen.page.locator(".lw-area").screenshot())), int)
    for cluster, swatch in enumerate(screen.page.locator(".lw-legend .lw-swatch").all()):
        colour = np.array(re.findall(r"\d+", swatch.evaluate("node => node.style.color")), int)
        assert (np.abs(pixels[..., :3] - colour).max(axis=2) < 45).sum() > 400
        row = np.flatnonzero(workspace.project.labels() == cluster)[0]
        assert np.abs(screen.colour_of(row) - colour).max() < 45


def test_suggested_pair_is_taken_with_one_key(screen, workspace):
    screen.open(workspace.name)
    expect(screen.button("Next suggested pair")).to_be_enabled()
    screen.page.keyboard.press("n")
    (best,) = workspace.project.questions(1)
    assert screen.shown_pair() == (best.a, best.b)
    screen.page.keyboard.press("s")
    screen.wait_until_saved()
    assert workspace.project.answers()["insist"].tolist() == [False]


def test_download_holds_every_row_with_its_cluster(screen, workspace):
    screen.open(workspace.name)
    with screen.page.expect_download() as download:
        screen.page.get_by_role("link", name="Download CSV").click()
    assert download.value.suggested_filename == f"{workspace.name}-clusters.csv"
    assert [*pd.read_csv(download.value.path())["cluster"]] == [*workspace.project.labels()]


def test_a_download_that_fails_says_why(screen, workspace):
    screen.open(workspace.name)
    full = {"error": "The disk is full."}
    screen.page.route("**/api/export?*", lambda route: route.fulfill(status=503, json=full))
    screen.page.get_by_role("link", name="Download CSV").click()
    expect(screen.page.get_by_role("dialog")).to_contain_text(full["error"])


def test_settings_change_the_method_and_keep_the_rest(screen, workspace):
    screen.open(workspace.name)
    screen.answer(0, 3, "s")
    screen.button("Settings").click()
    screen.choose("Method", "dec: does not use answers")
    screen.page.get_by_text("Expert settings").click()
    steps = screen.page.get_by_role("textbox", name="steps")
    steps.press_sequentially("zz")  # the key for undo, had the form not the focus
    screen.button("Apply").click()
    expect(screen.problem).to_have_text('steps must be a number or empty, not "zz".')
    steps.fill("20")
    screen.button("Apply").click()
    expect(screen.banner).to_contain_text("dec does not use answers")
    expect(screen.job).to_contain_text("Version 2 (dec)")
    settings = workspace.project.settings
    assert (settings.clusters, settings.overrides) == (3, {"steps": 20})
    assert stored(workspace) == [(0, 3, "must")]


def test_a_large_map_draws_a_sample_with_its_small_groups_and_fills_in_on_zoom(screen):
    screen.page.goto(f"{screen.url}/web/logo.svg")
    whole, zoomed = screen.page.evaluate("""async () => {
      const { sampleOf } = await import("/web/map/sample.js");
      const x = Float32Array.from({ length: 500_000 }, (_, row) => row / 500_000);
      const rows = [...x.keys()], groups = [{ rows: rows.slice(0, 50) }, { rows: rows.slice(50) }];
      return [1, 0.1].map((high) => {
        const { mask } = sampleOf({ x, y: x }, groups, { range: () => [0, high] }, [499_999]);
        const count = (...ends) => mask.slice(...ends).reduce((a, b) => a + b);
        return { all: count(), small: count(0, 50), near: count(0, 50_000), asked: count(-1) };
      });
    }""")
    assert 95_000 < whole["all"] < 105_000 and (whole["small"], whole["asked"]) == (50, 1)
    assert whole["near"] < 11_000 and zoomed["near"] == 50_000


def test_new_colours_show_during_the_training_and_go_if_it_is_cancelled(screen, workspace):
    screen.open(workspace.name)
    sizes = "plot => plot.shown.traces.map(({ rows }) => rows.length).filter(Boolean).sort().join()"
    workspace.project.configure(overrides={"steps": 10**6})
    workspace.project.move([1, 4], int(workspace.project.labels()[0]), exact=True)
    screen.button("Refine now").click()
    expect(screen.job).to_contain_text("New colours on version 1")
    expect(screen.map).to_contain_text("The colours show your latest answers")
    assert screen.page.locator(".lw-plot").evaluate(sizes) == "38,40,42"
    screen.button("Cancel").click()
    expect(screen.job).to_contain_text("Version 1 (guided)")
    assert screen.page.locator(".lw-plot").evaluate(sizes) == "40,40,40"
