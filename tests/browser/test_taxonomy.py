import itertools

import pandas as pd
from playwright.sync_api import expect

from linkwise import Project

MARKUP = "<img src=x>Money"
TOPICS = {
    "cards": "card lost stolen replacement wallet",
    "transfers": "transfer pending recipient abroad account",
    "lamps": "lamp dim bright bedroom bulb",
    "music": "song album playlist volume singer",
    "flights": "flight airport luggage boarding delayed",
}


def texts(topics, rows):
    """Row `i` is about topic `i % len(topics)`."""
    wordings = [[*itertools.permutations(TOPICS[each].split(), 4)][rows] for each in topics]
    return pd.DataFrame(
        {"text": [" ".join(w) for each in zip(*wordings, strict=True) for w in each]}
    )


def test_texts_become_a_named_tree_that_takes_a_batch_and_gives_a_report(screen, server, tmp_path):
    page, known = screen.page, [*TOPICS][:4]
    texts(known, slice(0, 120, 3)).to_csv(first := tmp_path / "tickets.csv", index=False)
    batch = pd.concat([texts(known, slice(1, 120, 12)), texts(["flights"], slice(0, 120, 4))])
    batch.to_csv(next_week := tmp_path / "next.csv", index=False)
    screen.upload(first)
    screen.choose("Text encoder", "TF-IDF: words alone, with no download")
    screen.button("Create project").click()
    screen.wait_for_version(1)
    project = Project.open(server.home / "tickets")
    ids = dict(zip(known, project.labels()[:4].tolist(), strict=True))

    def line(node):
        return page.locator(f".lw-group-tree [data-node='{ids.get(node, node)}']")

    screen.go_to("Groups")
    for name in known:
        line(name).get_by_role("button").click()
        expect(page.locator(".lw-profile")).to_have_attribute("data-cluster", str(ids[name]))
        screen.type_in("Name", name)
        expect(line(name).locator("i")).to_have_count(0)
    line("lamps").get_by_role("button").click()
    screen.type_in("Name", "Cards")
    screen.button("Choose another name").click()

    line("cards").drag_to(line("transfers"))
    screen.type_in("Parent", MARKUP)
    expect(line(MARKUP)).to_contain_text("80")
    for name in ("lamps", "music"):
        line(name).get_by_role("button").click()
        page.keyboard.press("x")
    page.keyboard.type("pHome\n")
    expect(line("Home")).to_contain_text("80")
    assert project.parents() == dict(zip(ids.values(), [MARKUP] * 2 + ["Home"] * 2, strict=True))

    for name, path in [("cards", f"{MARKUP} > General"), ("lamps", "Home > General")]:
        line(name).get_by_role("button").click()
        page.keyboard.type(f"p{path}\n")
        expect(line(path)).to_contain_text("General40")
    assert project.parents()[ids["cards"]] == f"{MARKUP} > General"
    page.keyboard.type("zz")
    expect(line(f"{MARKUP} > General")).to_be_hidden()

    line("Home").get_by_role("button").last.click()
    table = page.locator(".lw-parent-view .lw-rows")
    table.get_by_role("button", name="text").click()
    expect(table.locator("td[data-role=text]").first).to_contain_text("album")
    table.locator("p").scroll_into_view_if_needed()
    expect(table.locator("tbody tr")).to_have_count(80)

    screen.go_to("Map")
    page.get_by_label("Level").select_option(label="Top level")
    expect(page.locator(".lw-legend .lw-legend-entry")).to_have_count(2)
    colours = page.locator(".lw-plot").evaluate(
        "(plot) => plot.shown.traces.map((t) => t.rows.length)"
    )
    assert colours == [0, 80, 80]

    screen.go_to("New rows")
    page.locator("input[type=file]").set_input_files(next_week)
    screen.button("Add 70 rows").click()
    expect(page.get_by_role("heading", name="1 new group proposed")).to_be_visible()
    screen.type_in("Name of the new group", "flights")
    expect(page.get_by_role("heading", name="No new group is proposed")).to_be_visible()

    screen.go_to("Export")
    page.get_by_role("radiogroup").get_by_text("Report").click()
    report = screen.download("Prepare the file", tmp_path)
    names = project.names()
    assert [names[each] for each in project.labels()[-31:]] == ["music", *["flights"] * 30]
    page.set_content(report.read_text("utf-8"))
    for words in (MARKUP, "Home", "flights"):
        expect(page.get_by_text(words).first).to_be_visible()

    page.goto(f"{screen.url}/inbox?project=tickets")
    screen.button("Take this batch out").click()
    with page.expect_event("load"):
        screen.button("Take out 70 rows").click()
    expect(page.get_by_text("Next week's rows arrive here")).to_be_visible()
    assert len(project) == 160 and len(project.parents()) == 4
