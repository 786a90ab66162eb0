"""Nothing that a person sees of a row gives its true label away."""

import pytest

from linkwise import Project
from linkwise.core.hosting.workspace import Workspace


def shown(folder):
    return [each.name for each in Workspace(folder).item(0)]


def test_a_photographs_path_is_shown_only_if_its_folder_is_no_true_label(tmp_path, photos):
    project = Project.create(tmp_path / "p", photos, label="folder", image_encoder="pixels")
    assert shown(tmp_path / "p") == [] and not len(project.search("discs"))
    project.revise(label=None)
    assert shown(tmp_path / "p") == ["file", "folder"] and len(project.search("discs")) == 8


def test_a_texts_path_is_not_shown_but_still_finds_its_row(tmp_path, save, sentences):
    for row, (text, topic) in enumerate(sentences.to_numpy()):
        save(text, f"texts/{topic}/{row:02}.txt")
    given = {"label": "folder", "text_encoder": "tfidf"}
    project = Project.create(tmp_path / "p", tmp_path / "texts", **given)
    assert shown(tmp_path / "p") == ["text"] and not len(project.search("cooking"))
    assert project.search("banking/01.txt").tolist() == [0]
    assert project.filter("file", "banking/03.txt").tolist() == [1]


@pytest.mark.parametrize(
    ("cell", "tells"),
    [
        (lambda row, kind: f"{kind}_{row}", True),
        (lambda row, kind: f"{hash(row * 0.7):x}-{kind.upper()}.jpg", True),
        (lambda row, kind: f"train/{row % 3}/{hash(row * 0.7):x}.jpg", True),
        (lambda row, kind: ["Formica", "Apis", "Felis"][row % 3], True),
        (lambda row, kind: f"train/{row // 60}/sample-{row}.jpg", False),
        (lambda row, kind: f"ant, bee or cat {row}", False),
    ],
)
def test_an_unlearned_column_is_shown_unless_it_tells(tmp_path, blobs, cell, tells):
    table = blobs.assign(more=[cell(row, kind) for row, kind in enumerate(blobs["kind"])])
    Project.create(tmp_path / "p", table, label="kind", ignore=["more"])
    assert ("more" in shown(tmp_path / "p")) != tells
