import openpyxl
import pandas as pd
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.data.codebooks import Entry

CODEBOOK = pd.DataFrame(
    [
        ["=SUM(A1)", '@home, "quoted"; Zoë', "-ward food", "+Care > Wards"],
        ["N/A", "None", "", ""],
        ["007", "'=kept", '"on time", late*', "+Care"],
        ["1.10", "<b>bold</b> &amp; more", "NA", ""],
        ["1.1", "", "TRUE", "2024"],
    ],
    columns=["name", "description", "keywords", "parent"],
)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_the_next_project_reads_the_codebook_back_unchanged(new_folder, blobs, tmp_path, suffix):
    project, path = Project.open(new_folder), tmp_path / f"codebook{suffix}"
    project.list_groups([Entry(*line) for line in CODEBOOK.itertuples(index=False)])
    project.export_codebook(path)
    later = Project.create(tmp_path / "next-year", blobs, groups=path)
    assert later.codebook().to_numpy().tolist() == CODEBOOK.to_numpy().tolist()
    if suffix == ".csv":
        cells = pd.read_csv(path, dtype=str, keep_default_na=False).stack()
        assert not cells.str.match("[=+@-]").any()
    if suffix == ".xlsx":
        assert openpyxl.load_workbook(path).active["A2"].data_type == "s"


def test_without_any_name_there_is_no_codebook_to_export(new_folder, tmp_path):
    with pytest.raises(LinkwiseError, match="Name or list some groups"):
        Project.open(new_folder).export_codebook(tmp_path / "codebook.csv")
    assert not (tmp_path / "codebook.csv").exists()
