"""Projects that leave, as an archive or into the trash, and come back."""

import json
import sqlite3
import time
import zipfile
from contextlib import closing

import pytest

from linkwise import LinkwiseError, Project
from linkwise.core import cli
from linkwise.core.hosting.home import KEPT_DAYS, Trash, list_projects
from linkwise.core.hosting.visitor import Visitor
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.store.archive import unpack


def zipped(folder, extra={}):  # noqa: B006
    """As a person would, with the folder's name on top."""
    with zipfile.ZipFile(path := folder.parent / "given.zip", "w") as archive:
        for file in folder.rglob("*"):
            archive.write(file, file.relative_to(folder if extra else folder.parent))
        for name, content in extra.items():
            archive.writestr(name, content)
    return path


def change_manifest(folder, change):
    (file,) = folder.glob("data/manifest-*")
    change(manifest := json.loads(file.read_text()))
    file.write_text(json.dumps(manifest))


def run_sql(folder, statement):
    with closing(sqlite3.connect(folder / "project.db", isolation_level=None)) as connection:
        connection.execute(statement)


def test_an_archive_opens_elsewhere_with_everything(refined_folder, tmp_path, blobs):
    project = Project.open(refined_folder)
    project.answer(0, 3, "must", by="simulated")
    project.rename(project.labels()[0], "Ants")
    project.overlap = 0.3
    archive, folder = str(tmp_path / "saved.zip"), str(tmp_path / "far" / "away")
    assert cli.main(None, ["export", str(refined_folder), archive, "--what", "project"]) == 0
    assert cli.main(None, ["unpack", archive, folder]) == 0
    copy = Project.open(folder)
    assert copy.answers().equals(project.answers()) and copy.history().equals(project.history())
    assert (copy.names(), copy.overlap) == (project.names(), 0.3)
    assert copy.predict(blobs).tolist() == project.labels().tolist()
    assert copy.undo(by="simulated")
    with pytest.raises(LinkwiseError, match="already exists"):
        Project.open_archive(archive, folder)


def test_a_folder_zipped_by_hand_opens_on_a_machine_without_its_gpu(new_folder, tmp_path):
    run_sql(new_folder, "UPDATE state SET settings = json_set(settings, '$.device', 'cuda:7')")
    assert Project.open_archive(zipped(new_folder), tmp_path / "p").settings.device == "auto"


def test_only_a_projects_own_files_are_unpacked(new_folder, tmp_path):
    names = ["../out.npy", "data/../../out.npy", f"{tmp_path}/out.npy", "data\\..\\..\\out.npy"]
    names += ["data/out.py", "data/modules.json", "out.npy"]
    Project.open_archive(zipped(new_folder, dict.fromkeys(names, "x")), tmp_path / "in" / "p")
    assert [*tmp_path.rglob("out.*"), *tmp_path.rglob("modules.json")] == []


@pytest.mark.parametrize(
    "spoil",
    [
        lambda f: change_manifest(f, lambda m: m.update(edition="/../../out")),
        lambda f: change_manifest(
            f, lambda m: m["files"].update(features=str(next(f.glob("data/features-*"))))
        ),
        lambda f: run_sql(f, f"UPDATE state SET data = '{next(f.glob('data/manifest-*'))}'"),
        lambda f: run_sql(f, "CREATE TRIGGER t AFTER INSERT ON events BEGIN SELECT 1; END"),
        lambda f: run_sql(f, "CREATE VIEW v AS SELECT 1"),
        lambda f: run_sql(
            f, "INSERT INTO events (action, a, b, kind, at) VALUES ('answer', 0, 120, 'must', 0)"
        ),
        lambda f: next(f.glob("data/recipe-*")).unlink(),
    ],
)
def test_an_archive_that_leads_outside_or_holds_code_is_refused(new_folder, tmp_path, spoil):
    spoil(new_folder)
    with pytest.raises(LinkwiseError, match=r"given\.zip"):
        Project.open_archive(zipped(new_folder), tmp_path / "in" / "p")
    assert not (tmp_path / "in").exists()


def test_a_remote_users_archive_cannot_name_any_encoder(new_folder, tmp_path):
    change_manifest(new_folder, lambda manifest: manifest["plan"].update(text_encoder="/models/x"))
    with pytest.raises(LinkwiseError, match="an encoder is one of those offered"):
        unpack(zipped(new_folder), tmp_path / "p", Visitor("simulated").encoder)


def test_a_deleted_project_frees_its_name_comes_back_and_at_last_expires(
    new_folder, blobs, monkeypatch
):
    home = new_folder.parent
    Workspace(new_folder).project.answer(0, 3, "must")
    bin = Trash(home)
    bin.delete("new")
    assert list_projects(home) == []
    Project.create(new_folder, blobs)
    assert bin.restore(*bin.contents()) == "new-2"
    assert len(Project.open(home / "new-2").answers()) == 1

    bin.delete("new")
    bin.remove_expired()
    assert [each.name for each in bin.contents()] == ["new"]
    later = time.time() + (KEPT_DAYS + 1) * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    bin.remove_expired()
    assert (bin.contents(), list_projects(home)) == ([], ["new-2"])
    with pytest.raises(LinkwiseError, match="name"):
        bin.delete("..")
