"""Actions in the app that meet another person's, or come from a page that lags behind."""

from functools import partial

import pandas as pd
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


def test_undo_takes_back_the_last_action_in_a_script_as_in_the_app(workspace, blobs):
    def state():
        names = workspace.log.standing().groups.names
        return kinds(workspace), names, project.parents(), project.settings.clusters, len(project)

    project = workspace.project
    for actor in (project, workspace.editor("Ana")):
        states = [state()]
        for act, given in [
            (actor.answer, (0, 3, "must")),
            (actor.rename, (0, "Ants")),
            (actor.rename, (0, "Ants")),  # it changes nothing, and is an action all the same
            (actor.set_parent, ("Ants", "Insects")),
            (partial(actor.configure, clusters=4), ()),
            (actor.import_answers, [pd.DataFrame({"a": [1, 2], "b": [4, 5], "kind": "should"})]),
            (actor.append, [blobs[:3]]),
        ]:
            act(*given)
            states.append(state())
        for before in states[-2::-1]:
            assert actor.undo() and state() == before
        for after in states[1:]:
            assert actor.redo() and state() == after
        for _ in states[1:]:
            actor.undo()


def test_undo_and_redo_do_not_revive_what_a_colleague_has_retracted(workspace):
    ana, project = workspace.editor("Ana"), workspace.project
    ana.answer(0, 3, "must")
    project.retract_all("ana", by="Ben")
    for step in (ana.undo, ana.redo):
        step()
        assert kinds(workspace) == []
    workspace.editor("ben").undo()
    assert kinds(workspace) == ["must"]


def test_mend_and_change_take_the_copies_that_a_script_has_stored(workspace):
    project, editor = workspace.project, workspace.editor(None)
    first, _ = (project.answer(0, 3, "must") for _ in range(2))
    editor.change_as_shown(first, "cannot")
    assert kinds(workspace) == ["cannot"]
    editor.undo()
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
    workspace.editor("Ana").append(blobs[:3])
    workspace.editor("Ben").answer(0, 121, "must")
    with pytest.raises(LinkwiseError, match="Others have answered"):
        workspace.editor("Ana").undo()
    for person in ("Ben", "Ana"):
        workspace.editor(person).undo()
    assert (len(workspace.project), workspace.pending()) == (120, 0)


def test_scores_follow_the_true_label_column_and_its_undo(workspace):
    def scores_after_the_job():
        assert workspace.pending() == 1
        with holding((store := Store(workspace.folder)).refinement_lock):
            return refine_holding_lock(store, None).scores

    workspace.editor("Ana").revise(label=None, roles={"kind": "ignored"})
    assert scores_after_the_job() is None
    workspace.editor("Ana").undo()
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
    editor.choose_group([0], 1, None, "Play music")
    assert project.names()[1] == "Play music"
    editor.choose_group([1], 1, None, "Songs")  # from a page that lags behind
    editor.choose_group([2], 2, None, "play MUSIC")
    assert project.names() == {0: "Cluster 0", 1: "Play music", 2: "Cluster 2"}
    for _ in range(3):
        editor.undo()
    assert (project.names()[1], len(project.assignments())) == ("Cluster 1", 0)
