"""Nothing that is written replaces an input, or goes among a project's own files."""

import shutil
import zipfile

import pandas as pd
import pytest

from linkwise import LinkwiseError, Project, load_model
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.records import no_progress

WRITERS = [
    Project.export,
    Project.export_answers,
    Project.export_embedding,
    Project.export_map,
    Project.export_report,
    Project.save_model,
    Project.save_archive,
]


@pytest.fixture
def given(tmp_path, blobs, monkeypatch):
    """A project made of first.csv, to which second.csv was added. Both are named relatively."""
    monkeypatch.chdir(tmp_path)
    for name in ("first.csv", "second.csv"):
        blobs.to_csv(name, index=False)
    Project.create("p", "first.csv", clusters=3, label="kind").append("second.csv")
    return Project.open("p")


@pytest.mark.parametrize("write", WRITERS)
def test_no_export_replaces_a_file_that_the_rows_came_from(given, tmp_path, write):
    for name in ("first.csv", "second.csv"):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(LinkwiseError, match=f'replace the input ".*{name}"'):
            write(given, name)
        assert (tmp_path / name).read_bytes() == before


def test_an_input_is_known_under_any_of_its_names(given, tmp_path, monkeypatch):
    (tmp_path / "soft.csv").symlink_to("first.csv")
    (tmp_path / "hard.csv").hardlink_to("first.csv")
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "back").symlink_to(tmp_path)
    names = ["../soft.csv", "../hard.csv", "back/first.csv", "absent/../../first.csv"]
    if (tmp_path / "FIRST.CSV").exists():  # on a disk that ignores case
        names.append("../FIRST.CSV")
    monkeypatch.chdir("elsewhere")
    for name in names:
        with pytest.raises(LinkwiseError, match="replace the input"):
            given.export_answers(name)


def test_nothing_is_written_among_any_projects_own_files(given, tmp_path, refined_folder):
    Project.open(refined_folder).coordinates()
    given.refine()
    given.inbox()
    workspace = Workspace(tmp_path / "p")
    (tmp_path / "link").symlink_to(refined_folder / "data")
    own = [*refined_folder.rglob("*"), *(tmp_path / "p").rglob("*")]
    for path in (*own, "p/PROJECT.DB", "p/project.db-wal", "p/versions/new/out", "link/out"):
        with pytest.raises(LinkwiseError, match="keeps its own files there"):
            given.save_archive(path)
    with pytest.raises(LinkwiseError, match="keeps its own files there"):
        workspace.export("answers", tmp_path / "link" / "a.csv", False, no_progress)
    given.export_answers("p/answers.csv")


def test_apply_replaces_neither_its_input_nor_its_model(refined_folder, tmp_path, blobs):
    with pd.ExcelWriter(book := tmp_path / "in.xlsx", engine="openpyxl") as writer:
        for sheet in ("Rows", "Notes"):
            blobs.to_excel(writer, sheet_name=sheet, index=False)
    before = book.read_bytes()
    Project.open(refined_folder).save_model(tmp_path / "model.csv")
    model = load_model(tmp_path / "model.csv")
    for path in (book, tmp_path / "model.csv", refined_folder / "data" / "out.csv"):
        with pytest.raises(LinkwiseError, match=r"replace the input|own files"):
            model.apply(book, path)
    assert book.read_bytes() == before


def test_a_projects_model_does_not_replace_the_projects_input(given, blobs):
    given.refine()
    with pytest.raises(LinkwiseError, match="replace the input"):
        load_model("p").apply(blobs, "first.csv")


def test_nothing_is_written_into_an_input_folder(tmp_path, photos):
    folder = shutil.copytree(photos, tmp_path / "photos")
    project = Project.create(tmp_path / "p", folder, image_encoder="pixels")
    with pytest.raises(LinkwiseError, match="change the input folder"):
        project.export_answers(folder / "discs" / "answers.csv")


def test_an_earlier_export_is_replaced_and_an_archive_names_no_input(given, tmp_path):
    (tmp_path / "backup.db").touch()
    for _ in range(2):
        given.save_archive("data/p.zip")
    with zipfile.ZipFile("data/p.zip") as archive:
        assert not any(tmp_path.name.encode() in archive.read(n) for n in archive.namelist())
