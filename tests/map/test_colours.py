import json
import re

import numpy as np

from linkwise.core.data.palette import COLOURS
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.map.colours import markers_on
from linkwise.core.records import no_progress
from linkwise.pages.server import payloads

NONE = np.zeros((0, 2), int)


def islands(ids, across):
    """On a grid, where each touches those beside it."""
    centres = np.array([divmod(place, across) for place in range(len(ids))], float)
    noise = np.random.default_rng(0).normal(0, 0.27, (50 * len(ids), 2))
    return np.repeat(centres, 50, axis=0) + noise, np.repeat(ids, 50)


def test_ten_clusters_left_of_sixteen_have_ten_colours_and_few_change():
    draft = markers_on(*islands(range(16), 4), NONE)
    left = [0, 10, 1, 2, 3, 4, 5, 6, 12, 15]
    before = dict(draft.tolist())
    after = dict(markers_on(*islands(left, 4), draft).tolist())
    assert len({after[each] % 10 for each in left}) == 10
    changed = [each for each in left if after[each] != before[each]]
    assert len(changed) == 10 - len({before[each] % 10 for each in left})


def test_neighbours_among_a_hundred_differ_in_colour_and_then_stay_as_they_are():
    coordinates, labels = islands(range(100), 10)  # by their ids, each column would be one colour
    first = markers_on(coordinates, labels, NONE)
    colours = first[:, 1].reshape(10, 10) % 10
    assert (colours[1:] != colours[:-1]).all() and (colours[:, 1:] != colours[:, :-1]).all()
    assert len({*first[:, 1]}) == 100
    assert (markers_on(coordinates + 0.01, labels, first) == first).all()


def test_cluster_that_comes_back_has_its_marker_again():
    first = markers_on(*islands([0, 1, 2], 3), np.array([[0, 4], [1, 7], [2, 9]]))
    merged = markers_on(*islands([0, 1], 3), first)
    assert markers_on(*islands([0, 1, 2], 3), merged).tolist() == [[0, 4], [1, 7], [2, 9]]


def test_app_and_exports_agree_on_the_colours_after_a_split(refined_folder, tmp_path):
    project = (workspace := Workspace(refined_folder)).project
    before = payloads.layout(workspace)["version"]["markers"]
    workspace._store.ids.reserve(7)  # so the next id is 10, which by itself is 0's colour
    project.split(0, np.flatnonzero(project.labels() == 0)[:20])
    project.refine()
    markers = payloads.layout(workspace)["version"]["markers"]
    assert before.items() < markers.items()
    assert len({each % 10 for each in markers.values()}) == 4

    for cluster in markers:
        project.rename(cluster, f"kind{cluster}x")
    in_app = {f"kind{cluster}x": COLOURS[marker % 10] for cluster, marker in markers.items()}
    for what in ("map", "report"):
        workspace.export(what, tmp_path / f"{what}.html", False, no_progress)
    page, report = ((tmp_path / f"{what}.html").read_text("utf-8") for what in ("map", "report"))
    tree = json.JSONDecoder().raw_decode(page.partition('"tree": ')[2])[0]
    assert {each["name"]: each["marker"][0] for each in tree} == in_app
    labels = re.findall(r'fill="(#\w+)"[^>]*>(?:</path>)?<text[^>]*>(kind\d+x)', report)
    assert {name: colour for colour, name in labels} == in_app
