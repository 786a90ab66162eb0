from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.data.writers.map_figure import map_figure
from linkwise.core.data.writers.markup import as_html
from linkwise.core.data.writers.outline import Branch, markers_for
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.records import no_progress

MARKUP = "<img src=x> & </table>"


class Page(HTMLParser):
    """A report's words, its tags with their attributes, and the cells of each line of a table."""

    def __init__(self, workspace):
        super().__init__()
        self.text, self.tags, self.lines = "", [], [[""]]
        workspace.export("report", path := workspace.folder.parent / "r.html", False, no_progress)
        self.feed(path.read_text("utf-8").partition("</style>")[2])

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "tr":
            self.lines.append([])
        if tag in ("th", "td", "h2"):
            self.lines[-1].append("")

    def handle_data(self, text):
        self.text += f" {text}"
        self.lines[-1][-1] += text

    def line(self, name):
        return next(each for each in reversed(self.lines) if name in each[0])


def test_the_report_has_the_tree_with_its_shares_and_users_text_stays_text(refined_folder):
    project = (workspace := Workspace(refined_folder)).project
    project.rename(0, MARKUP)
    project.set_parent([0, 1], "Insects")
    page = Page(workspace)
    assert page.line("Insects")[:3] == ["Insects 2 groups", "80", "66.7%"]
    assert page.line(MARKUP)[1:3] == ["40", "33.3%"] and "median" in page.line(MARKUP)[3]
    assert page.text.count(MARKUP) == 2 == page.text.count(project.suggested_names()[2])
    assert not {"img", "script", "link", "a"} & {tag for tag, _ in page.tags}
    assert not {"ant", "bee", "cat", "kind:", "audit", "batch"} & {*page.text.split()}
    with pytest.raises(LinkwiseError, match=r"ends in \.html"):
        project.export_report(refined_folder / "report.pdf")


def test_it_gives_the_audit_and_the_change_with_the_latest_batch(refined_folder, blobs):
    project = (workspace := Workspace(refined_folder)).project
    before = workspace.export_key()
    for pair in project.audit_questions(20):
        project.audit(pair.a, pair.b, pair.a % 3 == pair.b % 3)
    assert workspace.export_key() != before
    project.rename(project.labels()[0], "Ants")
    project.append(blobs[blobs["kind"] == "ant"])
    project.refine()
    page = Page(workspace)
    _, low, high = project.quality().precision
    assert page.line("in one group")[1:3] == ["100%", f"{low:.0%} to {high:.0%}"]
    assert "20 random pairs" in page.text and "It was made on version 1" in page.text
    assert ["Ants", "▲ Grew", "40", "33.3%", "100.0%"] in [each[:5] for each in page.lines]
    assert page.text.count("▼ Shrank") == 4


def test_images_are_shown_and_their_folders_are_not(tmp_path, photos):
    Project.create(
        tmp_path / "p", photos, clusters=2, label="folder", image_encoder="pixels"
    ).refine()
    page = Page(Workspace(tmp_path / "p"))
    pictures = [given["src"] for tag, given in page.tags if tag == "img"]
    assert len(pictures) >= 8 and all(each.startswith("data:image/") for each in pictures)
    assert "Like row" in page.text and "discs" not in page.text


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
    assert [*table.columns[-5:-2]] == ["cluster_name", "cluster_path", "confidence"]
    assert {*table["cluster_path"]} == {"Cards > lost card", "Cluster 1", "Cluster 2"}


def test_a_cluster_that_is_only_proposed_has_its_whole_size(refined_folder, blobs):
    project = (workspace := Workspace(refined_folder)).project
    project.configure(clusters=None)
    project.refine()
    project.append(pd.concat([blobs[:24], blobs[:26].assign(a=60.0, b=-60.0, c=60.0, d=-60.0)]))
    project.refine()
    project.assign(169, project.labels()[169])  # one row of the cluster no longer waits
    page = Page(workspace)
    proposed = [each[1:4] for each in page.lines if "Proposed" in "".join(each[3:4])]
    assert proposed == [["26", "15.3%", "52.0%Proposed"]]
    assert "★ New" not in page.text
