import threading
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from linkwise import LinkwiseError, Project
from linkwise.core.hosting.home import create_digits_sample, list_projects, project_folder
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.project import state
from linkwise.core.records import no_progress
from linkwise.core.store.store import Store


def standing(workspace):
    return workspace.project.answers()["id"].tolist()


def next_steps(workspace):
    def look(replay):
        return [replay.next_step(step, None) for step in ("undo", "redo")]

    return tuple(action and action.id for action in workspace.log.read(look))


def test_undo_and_redo_walk_the_answers_and_survive_reopening(new_folder):
    workspace = Workspace(new_folder)
    assert (next_steps(workspace)[0], workspace.project.undo()) == (None, False)
    first, second = workspace.project.answer(0, 1, "must"), workspace.project.answer(2, 3, "cannot")
    assert (next_steps(workspace)[0], workspace.project.undo()) == (second, True)
    assert (standing(workspace), workspace.project.undo()) == ([first], True)

    workspace = Workspace(new_folder)
    assert (standing(workspace), next_steps(workspace)) == ([], (None, first))
    assert workspace.project.redo()
    third = workspace.project.answer(4, 5, "should")
    assert (next_steps(workspace)[1], workspace.project.redo()) == (None, False)
    assert standing(workspace) == [first, third]


def test_a_resent_undo_acts_once_even_if_it_first_found_nothing(new_folder):
    workspace = Workspace(new_folder)
    workspace.project.undo(key="early")
    first, _ = workspace.project.answer(0, 1, "must"), workspace.project.answer(2, 3, "must")
    assert not workspace.project.undo(key="early")
    assert workspace.project.undo(key="u") and Project.open(new_folder).undo(key="u")
    assert (standing(workspace), workspace.pending()) == ([first], 1)


def test_a_retracted_answer_cannot_be_redone(new_folder):
    workspace = Workspace(new_folder)
    answer = workspace.project.answer(0, 1, "must")
    workspace.project.undo()
    workspace.project.retract(answer)
    assert not workspace.project.redo()


def test_a_version_shows_what_changed_and_the_app_and_scripts_share_its_map(refined_folder):
    workspace = Workspace(refined_folder)
    first = workspace.version()
    answer = workspace.project.answer(0, 1, "must")
    assert (workspace.pending(), workspace.jobs.latest().state) == (1, "waiting")
    workspace.project.refine()
    second = workspace.version()
    assert (workspace.pending(), workspace.jobs.latest().state) == (0, "idle")
    assert (second.number, second.last_event, second.previous_scores) == (2, answer, first.scores)
    assert (
        second.moved_rows.tolist()
        == np.flatnonzero(second.clustering.labels != first.clustering.labels).tolist()
        != []
    )
    workspace.export("labels", refined_folder / "out.csv", False, no_progress)
    assert pd.read_csv(refined_folder / "out.csv")["cluster"].tolist() == list(
        second.clustering.labels
    )

    assert Store(refined_folder).versions.maps.has(2)
    coordinates = Project.open(refined_folder).coordinates()
    np.testing.assert_array_equal(workspace.coordinates(second), coordinates)


def test_a_page_keeps_the_names_of_its_version_when_the_next_one_ends_a_cluster(refined_folder):
    workspace = Workspace(refined_folder)
    drawn, names = workspace.version(), workspace.project.names()
    kept, gone, *_ = names
    workspace.project.merge(kept, gone)
    workspace.project.refine()
    assert workspace.names(drawn) == names
    assert workspace.names(workspace.version()).keys() == names.keys() - {gone}


def test_cancelling_publishes_nothing_and_waits_for_something_new(refined_folder):
    workspace = Workspace(refined_folder)
    workspace.project.answer(0, 1, "must")
    with pytest.raises(LinkwiseError, match="cancelled"):
        workspace.project.refine(progress=lambda stage, fraction: workspace.jobs.cancel())
    assert (workspace.jobs.latest().state, workspace.version().number) == ("cancelled", 1)
    workspace.project.configure(clusters=3)
    assert workspace.jobs.latest().state == "cancelled"
    workspace.project.configure(clusters=4)
    assert workspace.jobs.latest().state == "waiting"
    workspace.jobs.cancel()
    assert workspace.jobs.latest().state == "cancelled"


def test_a_failed_job_says_why(refined_folder):
    workspace = Workspace(refined_folder)
    (features,) = (refined_folder / "data").glob("features-*")
    features.write_text("scribble")
    with pytest.raises(LinkwiseError):
        workspace.project.refine()
    assert (workspace.jobs.latest().state, workspace.version().number) == ("failed", 1)
    assert "damaged" in workspace.jobs.latest().message


def test_a_table_row_shows_its_columns_but_not_its_true_label(tmp_path):
    table = pd.DataFrame({"id": [*"xyz"], "size": [1.0, None, 3.0], "kind": [*"aba"]})
    Project.create(tmp_path / "p", table, label="kind", ignore=["id"])
    workspace = Workspace(tmp_path / "p")
    assert workspace.item(2) == [("id", "z", None, "ignored"), ("size", "3", 1.0, "number")]
    assert workspace.item(1)[1] == ("size", "", None, "number")
    assert (workspace.thumbnail(0), workspace.version()) == (None, None)
    assert workspace.preview().shape == (3, 2)
    with pytest.raises(LinkwiseError, match="out of range"):
        workspace.item(3)


def test_a_cell_shows_its_details_and_the_genes_that_it_is_high_in(tmp_path, cells_file):
    Project.create(tmp_path / "p", cells_file, label="kind")
    workspace = Workspace(tmp_path / "p")
    name, genes = workspace.item(4)
    assert name.text == "cell-4"
    assert genes.text.startswith(f"Highest: gene {workspace.data().features()[4].argmax()}, ")


def test_the_digits_sample_can_be_made_twice_and_shows_pictures(tmp_path):
    names = [create_digits_sample(tmp_path), create_digits_sample(tmp_path)]
    (tmp_path / "not a project").mkdir()
    assert sorted(list_projects(tmp_path)) == names == ["digits", "digits-2"]
    workspace = Workspace(project_folder(tmp_path, "digits"))
    assert (len(workspace.project), len(workspace.data().truth.names)) == (1797, 10)
    picture = Image.open(BytesIO(b64decode(workspace.thumbnail(1).partition(",")[2])))
    assert (picture.size, picture.getextrema()) == ((8, 8), (0, 255))


@pytest.mark.parametrize("name", ["", " ", "..", "../x", "/x", "a\\b", "C:x", "a\0", "é" * 200])
def test_a_name_cannot_lead_out_of_the_home_folder(tmp_path, name):
    with pytest.raises(LinkwiseError, match="name"):
        project_folder(tmp_path, name)


def test_among_many_answers_a_contradiction_shows_late_and_goes_at_once(new_folder, monkeypatch):
    def rest(seconds):
        monkeypatch.setattr("linkwise.core.hosting.contradictions._REST_SECONDS", seconds)

    def shown():
        return workspace.conflicts.newest(workspace.log.changes_since(0)[0], None, 9).chains

    workspace = Workspace(new_folder)
    project, (a, b) = workspace.project, np.triu_indices(40, 1)
    project.import_answers(pd.DataFrame({"a": a, "b": b, "kind": "should"}))
    rest(1e9)
    assert shown() == []
    clash = [project.answer(50, 51, kind) for kind in ("must", "cannot")]
    assert shown() == []
    rest(0)
    assert shown() == [clash]
    rest(1e9)
    project.retract(clash[0])
    assert shown() == []


def test_reads_that_share_a_connection_block_no_write_and_see_it(new_folder):
    workspace = Workspace(new_folder)
    with workspace.sharing_reads():
        assert standing(workspace) == []
        answer = Project.open(new_folder).answer(0, 3, "must")
        assert standing(workspace) == [answer]


def test_tabs_that_ask_for_a_missing_map_at_once_have_it_drawn_once(refined_folder, monkeypatch):
    workspace, drawn, all_asking = Workspace(refined_folder), [], threading.Barrier(4)
    draw = state.draw
    monkeypatch.setattr(state, "draw", lambda *given: drawn.append(1) or draw(*given))

    def ask(view):
        all_asking.wait()
        return workspace.coordinates(view)

    with ThreadPoolExecutor(4) as tabs:
        maps = [*tabs.map(ask, [workspace.shown()] * 4)]
    assert len(drawn) == 1 and maps[0].shape == (120, 2)
