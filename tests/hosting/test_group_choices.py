import json

import numpy as np

from linkwise import Project
from linkwise.core.hosting.workspace import Workspace
from linkwise.pages.server import payloads


def test_previews_hold_typical_members_and_are_made_once_for_each_version(refined_folder):
    workspace = Workspace(refined_folder)
    project, previews = workspace.project, workspace.choices.previews()
    assert {each.cluster: each.suggested for each in previews.values()} == project.suggested_names()
    for cluster, preview in previews.items():
        assert (preview.size, len(preview.members)) == (40, 7)
        assert {*preview.members} <= {*project.describe(cluster).typical}
    project.answer(0, 3, "must")
    assert workspace.choices.previews() is previews
    project.refine()
    assert workspace.choices.previews() is not previews


def test_nothing_is_offered_before_the_first_clusters_but_names_can_be_found(new_folder):
    workspace = Workspace(new_folder)
    workspace.project.list_groups(["ants", "bees"])
    workspace.project.assign(0, "Ants")
    assert (workspace.likeliest_groups([0]), workspace.choices.previews()) == ([], {})
    groups = workspace.choices.listing().groups
    assert [(each.has_rows, each.name) for each in groups] == [(True, "ants"), (False, "bees")]


def test_a_cluster_that_ended_while_it_was_offered_stands_for_its_members(refined_folder):
    workspace = Workspace(refined_folder)
    project, members = workspace.project, workspace.choices.previews()[1].members
    assert workspace.chosen_group(1, members) == 1
    project.merge(0, 1)
    project.refine()
    assert workspace.chosen_group(1, members) == 0
    assert workspace.chosen_group(" new  name", members) == "new name"


def test_the_browser_gets_each_assignment_once_and_only_a_sample_of_its_rows(refined_folder):
    workspace, digest = Workspace(refined_folder), None

    def news():
        nonlocal digest
        saved = json.loads(json.dumps(payloads.saved_answers(workspace, None, digest)))
        digest = saved["digest"] if saved else digest
        return saved

    many = workspace.project.assign(np.arange(0, 120, 3), "ants")
    ((event, _, _, name, size, rows, *_),) = news()["assigned"]
    assert (event, name, size, len(rows), news()) == (many, "ants", 40, 10, None)
    one = workspace.project.assign(3, "ants")
    later = news()
    assert [each[0] for each in later["assigned"]] == [one] and "groups" not in later
    workspace.project.retract(many)
    assert news()["gone"] == [many]
    workspace.project.undo()
    assert [each[0] for each in news()["assigned"]] == [many]


def test_a_pair_can_contradict_a_known_label(tmp_path, blobs):
    Project.create(tmp_path / "p", blobs, known="kind")
    workspace = Workspace(tmp_path / "p")
    saved = payloads.saved_answers(workspace, None, None)
    assert (saved["added"], len(saved["assigned"])) == ([], 3)
    ants, different = saved["assigned"][0][0], workspace.project.answer(0, 3, "cannot")
    saved = payloads.saved_answers(workspace, None, saved["digest"])
    assert saved["conflicts"] == [[ants, different]]
