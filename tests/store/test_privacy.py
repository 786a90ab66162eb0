"""Other accounts are kept out of projects, and out of no folder but Linkwise's own."""

import os
import shutil
import stat
from pathlib import Path

import pytest

from linkwise import Project
from linkwise.core.files import replacing
from linkwise.core.hosting.home import Trash, prepare_home
from linkwise.core.store.archive import copy_project
from linkwise.core.store.store import Store

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
SAVED = Path(__file__).parents[1] / "saved"


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def earlier_projects(home):
    shutil.unpack_archive(SAVED / "format-1.zip", home)
    for file in [each for each in home.iterdir() if each.is_file()]:
        file.unlink()
    for folder in (home, *home.iterdir()):
        folder.chmod(0o755)


def test_a_project_is_private_however_it_is_made(tmp_path, blobs):
    home, archive = tmp_path / "chosen", tmp_path / "backup.zip"
    (home / "made").mkdir(parents=True)
    Project.create(home / "made", blobs).save_archive(archive)
    Project.open_archive(archive, home / "unpacked")
    copy_project(Store(home / "made"), home / "copied")
    Trash(home).delete("made")
    assert mode(archive) == 0o600
    assert {each.name: mode(each) for each in home.iterdir()} == dict.fromkeys(
        ["unpacked", "copied", ".deleted"], 0o700
    )
    assert mode(home / Trash(home).restore(*Trash(home).contents())) == 0o700
    assert mode(home) == 0o755


def test_opening_an_earlier_project_makes_it_private_unless_it_is_shared_with_a_group(tmp_path):
    earlier_projects(tmp_path)
    (tmp_path / "vectors").chmod(0o770)
    for name in ("table", "vectors"):
        Project.open(tmp_path / name)
    modes = [mode(tmp_path / name) for name in ("table", "vectors", "images", ".")]
    assert modes == [0o700, 0o770, 0o755, 0o755]


def test_the_app_makes_its_home_private_with_all_that_earlier_releases_left(tmp_path):
    prepare_home(tmp_path / "new")
    assert mode(tmp_path / "new") == 0o700
    earlier_projects(tmp_path / "old")
    (tmp_path / "old" / ".deleted").mkdir()
    prepare_home(tmp_path / "old")
    assert {mode(each) for each in (tmp_path / "old", *(tmp_path / "old").iterdir())} == {0o700}


@pytest.mark.parametrize(("name", "home_mode"), [("work", 0o755), ("linkwise-projects", 0o700)])
def test_a_chosen_home_that_holds_other_things_keeps_its_mode(
    tmp_path, monkeypatch, name, home_mode
):
    monkeypatch.setenv("HOME", str(tmp_path))
    home = tmp_path.resolve() / name
    earlier_projects(home)
    (home / "website" / "data").mkdir(parents=True)
    (home / "website" / "backup.db").touch()
    prepare_home(home)
    assert [mode(each) for each in (home, home / "website", home / "table")] == [
        home_mode,
        0o755,
        0o700,
    ]


def test_a_file_that_is_written_again_is_opened_to_nobody_new(tmp_path):
    (tmp_path / "private").touch(0o600)
    for name in ("private", "new"):
        with replacing(tmp_path / name):
            pass
    assert (mode(tmp_path / "private"), mode(tmp_path / "new")) == (0o600, 0o644)
