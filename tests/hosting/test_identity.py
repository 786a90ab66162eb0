import shutil

import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.hosting.home import Trash
from linkwise.core.hosting.options import Hosting
from linkwise.core.hosting.visitor import Visitor
from linkwise.core.hosting.workspaces import Workspaces

ANYONE = Visitor()


@pytest.fixture
def home(refined_folder):
    return refined_folder.parent


def started(home):
    return Workspaces(Hosting(home))


def test_deleted_project_is_not_taken_for_its_namesake_and_is_found_once_restored(
    home, refined_once
):
    app = started(home)
    first = app.for_page(ANYONE, "blobs")
    app.delete("blobs")
    shutil.copytree(refined_once, home / "blobs")
    assert app.for_page(ANYONE, "blobs").identity != first.identity
    with pytest.raises(LinkwiseError, match="has been deleted"):
        app.for_request(ANYONE, "blobs", first.identity)
    with pytest.raises(LinkwiseError, match="deleted or renamed"):
        first.editor(None)  # as a form that is still open would

    Trash(home).restore(Trash(home).contents()[0])
    assert app.for_request(ANYONE, "blobs", first.identity).name == "blobs-2"


def test_identity_outlasts_a_restart_and_a_renaming(home):
    identity = started(home).for_page(ANYONE, "blobs").identity
    assert started(home).for_request(ANYONE, "blobs", identity).name == "blobs"
    (home / "blobs").rename(home / "spots")
    assert started(home).for_request(ANYONE, "blobs", identity).name == "spots"


def test_each_copy_and_each_opening_of_an_archive_is_another_project(home, tmp_path):
    original = started(home).for_page(ANYONE, "blobs")
    shutil.copytree(home / "blobs", home / "copy")
    original.project.save_archive(tmp_path / "blobs.zip")
    for name in ("once", "twice"):
        Project.open_archive(tmp_path / "blobs.zip", home / name)
    app = started(home)
    found = [app.for_page(ANYONE, name).identity for name in ("blobs", "copy", "once", "twice")]
    assert found[0] == original.identity
    assert len(set(found)) == 4


def test_project_replaced_behind_the_apps_back_is_read_afresh(home, blobs):
    app = started(home)
    app.for_page(ANYONE, "blobs").project.answer(0, 1, "must")
    shutil.rmtree(home / "blobs")
    Project.create(home / "blobs", blobs[:50], clusters=3, label="kind")
    namesake = app.for_page(ANYONE, "blobs").project
    assert (len(namesake), len(namesake.answers())) == (50, 0)
