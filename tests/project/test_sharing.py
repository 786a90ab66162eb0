"""The exports that are handed on hold only what is learned from."""

import numpy as np
import pandas as pd
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.cli import main


@pytest.fixture(scope="module")
def staff(tmp_path_factory, blobs):
    folder, rows = tmp_path_factory.mktemp("secret-place"), range(len(blobs))
    blobs.assign(
        badge=[f"secret-{row}" for row in rows],
        email=[f"secret{row}@example.org" for row in rows],
        salary=[f"98765{row:03}" for row in rows],
        kind="secret " + blobs["kind"],
        floor=["attic", "cellar", "garden"] * 40,
    ).to_csv(folder / "secret.csv", index=False)
    project = Project.create(
        folder / "staff",
        folder / "secret.csv",
        clusters=3,
        label="kind",
        ignore=["email", "salary"],
        roles={"badge": "id"},
        gaps=["salary=98765000"],
    )
    project.refine()
    return project


@pytest.mark.parametrize("write", [Project.export_map, Project.export_report, Project.save_model])
def test_no_ignored_column_id_true_label_or_path_is_shared(staff, tmp_path, write):
    write(staff, tmp_path / "out.html")
    content = (tmp_path / "out.html").read_bytes()
    assert b"attic" in content
    for word in (b"secret", b"98765", b"salary", b"email", b"badge"):
        assert word not in content


@pytest.mark.parametrize("write", [Project.export_map, Project.export_report])
def test_a_page_shows_the_further_columns_that_are_picked(staff, tmp_path, write):
    write(staff, tmp_path / "out.html", columns=["Badge"])
    content = (tmp_path / "out.html").read_text("utf-8")
    assert "secret-" in content and "@example" not in content
    with pytest.raises(LinkwiseError, match='no column "wage"'):
        write(staff, tmp_path / "out.html", columns=["wage"])


def test_the_command_picks_columns_too(staff, tmp_path, capsys):
    command = ["export", str(staff._store.folder), str(tmp_path / "out.html"), "--column", "email"]
    assert main(None, [*command, "--what", "map"]) == 0
    content = (tmp_path / "out.html").read_text("utf-8")
    assert "secret7@example.org" in content and "salary" not in content
    assert main(None, [*command, "--what", "embedding"]) == 2
    assert "--column is for" in capsys.readouterr().err


def test_the_paths_of_images_and_the_images_of_an_ignored_column_are_not_shared(tmp_path, photos):
    files = sorted(map(str, photos.glob("*/*")))
    table = pd.DataFrame({"photo": files, "size": np.arange(16.0) ** 1.5})
    roles = {"photo": "image", "size": "number"}
    project = Project.create(tmp_path / "p", table, clusters=2, roles=roles, image_encoder="pixels")

    def pages():
        project.refine()
        project.export_map(tmp_path / "map.html")
        project.export_report(tmp_path / "report.html")
        return [(tmp_path / name).read_text("utf-8") for name in ("map.html", "report.html")]

    assert all("data:image/jpeg" in each and "discs" not in each for each in pages())
    project.revise(roles={"photo": "ignored"})
    assert not any("data:image/jpeg" in each or "discs" in each for each in pages())
