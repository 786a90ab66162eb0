"""Actions in the app that meet another person's, or come from a page that lags behind."""

import pytest

from linkwise import LinkwiseError
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.jobs.refining import refine_holding_lock
from linkwise.core.store.locks import holding
from linkwise.core.store.store import Store
from linkwise.pages.server.actions import carry_out


@pytest.fixture
def workspace(refined_folder):
    return Workspace(refined_folder)


def kinds(workspace):
    return workspace.project.answers()["kind"].tolist()


def test_a_scripts_undo_passes_over_names_settings_and_new_rows(workspace, blobs):
    project, editor = workspace.project, workspace.editor("Ana")
    project.answer(0, 3, "must")
    editor.rename({0: "Ants"})
    editor.configure(clusters=4)
    editor.project.append(blobs[:3])
    assert (project.undo(), project.undo(), kinds(workspace)) == (True, False, [])
    project.configure(clusters=5)
    assert (project.redo(), kinds(workspace)) == (True, ["must"])
    assert (len(project), project.settings.clusters) == (123, 5)
    assert workspace.choices.listing().groups[0] == (0, "Ants")


def test_undo_and_redo_do_not_revive_what_a_colleague_has_retracted(workspace):
    ana, project = workspace.editor("Ana"), workspace.project
    ana.answer(0, 3, "must", True)
    project.retract_all("ana", by="Ben")
    for step in ("undo", "redo"):
        ana.step(step)
        assert kinds(workspace) == []
    workspace.editor("ben").step("undo")
    assert kinds(workspace) == ["must"]


def test_mend_and_change_take_the_copies_that_a_script_has_stored(workspace):
    project, editor = workspace.project, workspace.editor(None)
    first, _ = (project.answer(0, 3, "must") for _ in range(2))
    editor.change(first, "cannot")
    assert kinds(workspace) == ["cannot"]
    editor.step("undo")
    project.answer(3, 0, "cannot", by="Ben")
    editor.mend(first)
    assert (kinds(workspace), project.conflicts()) == (["cannot"], [])


def test_of_two_opposite_verdicts_on_a_row_the_first_stands(workspace):
    project = workspace.project
    ants, bees = project.assign([0, 3], "Ants", by="Ana"), project.assign([0, 1], "Bees", by="Ben")
    workspace.editor("Ana").settle(ants, [0])
    with pytest.raises(LinkwiseError, match="Ana has settled that the other way"):
        workspace.editor("Ben").settle(bees, [0])
    assert project.assignments().query("row == 0")["group"].tolist()[-1] == "Ants"


def test_added_rows_are_not_undone_under_a_colleagues_work(workspace, blobs):
    workspace.editor("Ana").project.append(blobs[:3])
    workspace.editor("Ben").answer(0, 121, "must", True)
    with pytest.raises(LinkwiseError, match="Others have answered"):
        workspace.editor("Ana").step("undo")
    for person in ("Ben", "Ana"):
        workspace.editor(person).step("undo")
    assert (len(workspace.project), workspace.pending()) == (120, 0)


def test_scores_follow_the_true_label_column_and_its_undo(workspace):
    def scores_after_the_job():
        assert workspace.pending() == 1
        with holding((store := Store(workspace.folder)).refinement_lock):
            return refine_holding_lock(store, None).scores

    workspace.editor("Ana").project.revise(label=None, roles={"kind": "ignored"})
    assert scores_after_the_job() is None
    workspace.editor("Ana").step("undo")
    assert scores_after_the_job()["acc"] == 1


def test_the_curve_leaves_out_abandoned_versions_and_counts_as_the_header_does(workspace):
    project = workspace.project
    project.configure(overrides={"steps": 10})
    for row in (0, 1):
        project.answer(row, row + 3, "must")
        project.refine()
    project.return_to(2)
    project.answer(5, 6, "unsure")
    project.assign([2, 5], "Cats")
    project.lock(0)
    project.refine()
    curve = [(answers, version.number) for answers, version in workspace.progress_curve()]
    assert curve == [(0, 1), (1, 2), (3, 5)]


def test_actions_past_the_demos_limit_are_refused_one_by_one(workspace):
    actions = [{"type": "answer", "a": 0, "b": b, "kind": "must", "key": str(b)} for b in (3, 6)]
    reply = carry_out(workspace, None, actions, admitted=1)
    assert (reply["acknowledged"], kinds(workspace)) == (["3", "6"], ["must"])
    assert reply["refusals"] == ["Not saved: The demo ends after 1,000 actions."]


def test_a_resent_action_reaches_the_backup_that_a_crash_left_behind(workspace):
    backup, stale = workspace.folder / "backup.db", (workspace.folder / "backup.db").read_bytes()
    action = {"type": "answer", "a": 0, "b": 3, "kind": "must", "key": "k"}
    carry_out(workspace, None, [action], 1)
    backup.write_bytes(stale)
    carry_out(workspace, None, [action], 1)
    (workspace.folder / "project.db").unlink()
    assert kinds(Workspace(workspace.folder)) == ["must"]


def test_choosing_a_cluster_by_its_suggested_name_names_it_in_the_same_action(workspace):
    editor, project = workspace.editor(None), workspace.project
    editor.assign([0], 1, name="Play music")
    assert project.names()[1] == "Play music"
    editor.assign([1], 1, name="Songs")  # from a page that lags behind
    editor.assign([2], 2, name="play MUSIC")
    assert project.names() == {0: "Cluster 0", 1: "Play music", 2: "Cluster 2"}
    for _ in range(3):
        editor.step("undo")
    assert (project.names()[1], len(project.assignments())) == ("Cluster 1", 0)
