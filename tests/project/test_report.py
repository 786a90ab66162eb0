import numpy as np
import pandas as pd
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.data.writers.map_figure import map_figure
from linkwise.core.data.writers.markup import as_html
from linkwise.core.data.writers.outline import Branch, markers_for
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.project import assignments
from linkwise.core.records import no_progress
from linkwise.core.store.log_writer import Author
from linkwise.pages.server import payloads
from tests.report_page import Page

MARKUP = "<img src=x> & </table>"
KINDS = ["Ants", "Bees", "Cats"]


@pytest.fixture
def named(refined_folder):
    project = Project.open(refined_folder)
    for row, name in enumerate(KINDS):
        project.rename(project.labels()[row], name)
    return project


def test_the_report_has_the_tree_with_its_shares_and_users_text_stays_text(refined_folder):
    project = Project.open(refined_folder)
    project.rename(0, MARKUP)
    project.edit_group(0, description=f"About {MARKUP}")
    project.set_parent([0, 1], "Insects")
    page = Page(project)
    assert page.headings[0] == "Shares" and page.headings[-1] == "Map of the groups"
    assert page.line("Insects")[:3] == ["Insects 2 groups", "66.7%", "80"]
    assert page.line(MARKUP)[1:3] == ["33.3%", "40"]
    assert f"About {MARKUP}" in page.article(MARKUP) and "median" in page.article(MARKUP)
    assert page.text.count(project.suggested_names()[2]) == 3
    assert not {"img", "script", "link", "a"} & {tag for tag, _ in page.tags}
    assert not {"ant", "bee", "cat", "kind:", "audit", "batch"} & {*page.text.split()}
    assert "no margins" in page.text and "Nobody has checked" in page.text
    with pytest.raises(LinkwiseError, match=r"ends in \.html"):
        project.export_report(refined_folder / "report.pdf")


def test_shares_are_those_that_the_spot_check_has_corrected(named):
    named.set_parent(["Ants", "Bees"], "Insects")
    named.list_groups([*KINDS, "Dogs"])
    named.assign(range(0, 120, 40), "Cats")
    rows = named.spot_check_rows(41)
    ants = [row for row in rows[1:] if row % 3 == 0]
    named.spot_check(rows[0], None, by="Zoë")
    for row in rows[1:]:
        named.spot_check(row, "Cats" if row in ants else KINDS[row % 3], by="Zoë")
    page, accuracy = Page(named), named.accuracy()
    for each in named.shares().itertuples():
        expected = [f"{each.share:.1%}", f"{each.low:.1%} to {each.high:.1%}", str(each.rows)]
        assert page.line(each.name)[1:4] == expected
    assert page.line("Dogs")[3] == "0"
    assert page.line("Insects")[1] == f"{1 - named.shares().iloc[0]['share']:.1%}"
    assert "Zoë judged 40 random rows without seeing the labels, and skipped 1 more" in page.text
    assert f"between {accuracy.low:.0%} and {accuracy.high:.0%}" in page.text
    assert f"“Ants” where “Cats” was right ({len(ants)} rows)" in page.text


def test_groups_that_were_merged_since_the_version_count_once(named):
    named.spot_check(row := named.spot_check_rows()[0], KINDS[row % 3])
    named.merge("Ants", "Bees")
    assert [line[3] for line in Page(named).lines] == ["Rows", "80", "40"]


def test_it_says_who_labelled_how_many_rows(named):
    named.assign([0, 1], ["Ants", "Bees"], by="Ana")
    named.assign([3, 6, 9], "Ants", by="Ben")
    helper = Author("tiny-llm")
    assignments.assign(named._state, helper, {"Cats": np.array([0, 2, 5])}, source="assistant")
    named.set_aside([118, 119])
    named.refine()
    page = Page(named)
    for words in (
        "2 rows were judged one by one, by Ana.",
        "3 rows were placed in bulk, as from a search, by Ben.",
        "2 rows were model-labelled by an AI assistant (tiny-llm), and not by a person.",
        "Linkwise's own model labelled the other 111 rows",
        "Left out of all figures, as empty or junk: 2 rows.",
    ):
        assert words in page.text
    assert page.line("Ants")[1] == f"{40 / 118:.1%}"


def test_it_gives_the_audit_and_the_change_with_the_latest_batch(refined_folder, blobs):
    project = (workspace := Workspace(refined_folder)).project
    before = workspace.export_key()
    for pair in project.audit_questions(20):
        project.audit(pair.a, pair.b, pair.a % 3 == pair.b % 3)
    assert workspace.export_key() != before
    project.rename(project.labels()[0], "Ants")
    project.append(blobs[blobs["kind"] == "ant"])
    project.refine()
    page = Page(project)
    _, low, high = project.quality().precision
    assert page.line("in one group")[1:3] == ["100%", f"{low:.0%} to {high:.0%}"]
    assert "20 random pairs" in page.text and "It was made on version 1" in page.text
    assert ["Ants", "▲ Grew", "40", "33.3%", "100.0%"] in page.lines
    assert page.text.count("▼ Shrank") == 4


def test_a_group_of_images_is_shown_by_a_picture_until_it_has_a_name(tmp_path, photos):
    project = Project.create(
        tmp_path / "p", photos, clusters=2, label="folder", image_encoder="pixels"
    )
    project.refine()
    project.rename(1, "Stripes")
    page, workspace = Page(project), Workspace(tmp_path / "p")
    in_app = payloads.layout(workspace)["version"]["pictures"]
    assert in_app[0].startswith("data:image/") and in_app[0] != in_app[1]
    assert [given["href"] for tag, given in page.tags if tag == "image"] == [in_app[0]]
    assert len([given for _, given in page.tags if given.get("alt") == "An example"]) >= 8
    assert page.line("Cluster 0") and "discs" not in page.text and "Like row" not in page.text
    assert [each.suggested for each in workspace.choices.previews().values()] == [None, None]
    assert workspace.contrast(np.arange(8), np.arange(8, 16)) == ["Group 1", "Group 2"]


def test_a_map_of_a_million_rows_in_150_groups_is_small_and_labels_each():
    rng, rows = np.random.default_rng(0), np.arange(10**6)
    places = rng.uniform(0, 30, (150, 2))[rows % 150] + rng.normal(0, 0.2, (len(rows), 2))
    groups = [Branch(f"Group named {n}", rows[n::150], n, marker=n) for n in range(150)]
    markers = markers_for(groups)
    figure, has_numbers = map_figure(places, markers, {each: each.cluster for each in groups})
    assert len({*markers.values()}) == 150 and len(as_html(figure)) < 500_000
    labelled = [int(each.text.split()[-1]) for each in figure.iter("text")]
    assert has_numbers and sorted(labelled) == [*range(150)]


def test_the_export_has_paths_once_there_are_parents(refined_folder, tmp_path):
    project = (workspace := Workspace(refined_folder)).project
    project.rename(0, "lost card")
    project.set_parent([0], "Cards")
    workspace.export("labels", tmp_path / "out.csv", False, no_progress)
    table = pd.read_csv(tmp_path / "out.csv")
    assert [*table.columns[-6:-3]] == ["cluster_name", "cluster_path", "confidence"]
    assert {*table["cluster_path"]} == {"Cards > lost card", "Cluster 1", "Cluster 2"}


def test_a_cluster_that_is_only_proposed_has_its_whole_size(refined_folder, blobs):
    project = Project.open(refined_folder)
    project.configure(clusters=None)
    project.refine()
    project.append(pd.concat([blobs[:24], blobs[:26].assign(a=60.0, b=-60.0, c=60.0, d=-60.0)]))
    project.refine()
    project.assign(169, project.labels()[169])  # one row of the cluster no longer waits
    page = Page(project)
    [proposed] = [each for each in page.articles if "Proposed" in each]
    assert "15.3% · 26 rows · 52.0% of the latest batch" in proposed
    assert "★ New" not in page.text
