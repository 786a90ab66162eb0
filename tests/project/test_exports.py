import csv
import json
import shutil
from datetime import UTC, datetime

import anndata
import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from openpyxl import load_workbook

from linkwise import LinkwiseError, Project, load_model
from linkwise.core.data.features import new_rows
from linkwise.core.data.writers.any_format import write_with_results
from linkwise.core.records import no_progress

from ..in_memory import look

RESULTS = ["cluster", "cluster_name", "confidence", "map_x", "map_y", "labelled_by"]
ROWS = [
    ["=id", "cluster", "x", "y"],
    ["007", "=1+1", "-1.50", "1"],
    ["NA", "@sum", "1e3", "NA"],
    ["-", 'a "b",\nc', "", "3"],
    ["-a", "#N/A", "2", "4"],
]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    with (folder / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows(ROWS)
    roles = {"=id": "id", "cluster": "ignored"}
    project = Project.create(folder / "p", folder / "in.csv", clusters=2, roles=roles)
    project.refine()
    return project


def csv_rows(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


def write(path, table):
    return write_with_results(path, look(table)[0], pd.DataFrame(), (), False, no_progress)


def test_csv_keeps_the_cells_and_escapes_formulas_with_a_notice(awkward, tmp_path, caplog):
    awkward.export(tmp_path / "exact.CSV", exact=True)
    assert [row[:4] for row in csv_rows(tmp_path / "exact.CSV")] == ROWS
    assert not caplog.messages

    awkward.export(tmp_path / "out.csv")
    written = csv_rows(tmp_path / "out.csv")
    risky = ("=id", "=1+1", "@sum", "-a")
    assert [row[:4] for row in written] == [["'" * (c in risky) + c for c in row] for row in ROWS]
    assert "before 4 cells" in caplog.messages[0]
    assert written[0][4:] == ["cluster_2", *RESULTS[1:]]
    table = pd.read_csv(tmp_path / "out.csv")
    np.testing.assert_array_equal(table["cluster_2"], awkward.labels())
    np.testing.assert_allclose(table[["map_x", "map_y"]], awkward.coordinates(), rtol=1e-6)
    with pytest.raises(LinkwiseError, match=r"ends in \.csv or \.tsv or \.xlsx or \.parquet"):
        awkward.export(tmp_path / "out.h5ad")


def test_excel_and_parquet_type_plain_numbers_and_keep_all_else_as_text(awkward, tmp_path):
    awkward.export(tmp_path / "out.xlsx")
    awkward.export(tmp_path / "out.parquet")
    sheet, table = (
        load_workbook(tmp_path / "out.xlsx").active,
        pd.read_parquet(tmp_path / "out.parquet"),
    )
    for place in (0, 1, 3):
        given = [row[place] for row in ROWS]
        assert [(each.value, each.data_type) for each in sheet["ABCD"[place]]] == [
            (c, "s") for c in given
        ]
        assert table[given[0]].tolist() == given[1:]
    assert [each.value for each in sheet["C"]] == ["x", -1.5, 1000, None, 2]
    np.testing.assert_array_equal(table["x"], [-1.5, 1000, np.nan, 2])


def test_typed_cells_come_back_as_they_went_in(tmp_path):
    table = pd.DataFrame(
        {
            "big": [2**62 + 1, 2],
            "day": pd.to_datetime(["2024-01-31 10:30", None]),
            "zoned": [datetime(2024, 1, 31, tzinfo=UTC)] * 2,
            "flag": [True, False],
            "vector": [[1.0, 2.5], [3.0, 4.0]],
        }
    )
    for suffix in ("parquet", "xlsx", "csv"):
        write(tmp_path / f"out.{suffix}", table)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), table)
    big, day, zoned = str(2**62 + 1), datetime(2024, 1, 31, 10, 30), "2024-01-31 00:00:00"
    first = [each.value for each in load_workbook(tmp_path / "out.xlsx").active[2]]
    assert first == [big, day, f"{zoned}+00:00", True, "[1.0, 2.5]"]
    assert csv_rows(tmp_path / "out.csv")[1] == [big, str(day), f"{zoned}Z", "True", "[1.0, 2.5]"]


def test_text_comes_back_from_excel_character_for_character(tmp_path):
    texts = ["a\r\nb", " padded ", "_x0041_", "a_x000D_b", "_x005F_x000D_", "<r>😀</r>"]
    write(tmp_path / "out.xlsx", pd.DataFrame({"text": texts}))
    assert look(tmp_path / "out.xlsx")[0].cells.column("text").to_pylist() == texts


@pytest.mark.parametrize(
    ("cell", "cause"), [("a" * 32_768, "32,768 characters"), ("a\x1bb", r"U\+001B")]
)
def test_a_cell_that_excel_cannot_hold_is_named_and_the_old_file_stays(tmp_path, cell, cause):
    (tmp_path / "out.xlsx").write_text("old")
    with pytest.raises(LinkwiseError, match=f'Column "note", row 1 .*{cause}.*CSV or Parquet'):
        write(tmp_path / "out.xlsx", pd.DataFrame({"note": ["fine", cell]}))
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.filterwarnings("ignore:Observation names are not unique")
def test_anndata_comes_back_whole_with_the_results_in_obs(tmp_path, cells_file):
    given = shutil.copy(cells_file, tmp_path / "in.h5ad")
    project = Project.create(tmp_path / "p", given, clusters=3, label="kind")
    given.unlink()
    project.append(cells_file)
    project.refine()
    project.export(tmp_path / "out.h5ad")
    before, after = anndata.read_h5ad(cells_file), anndata.read_h5ad(tmp_path / "out.h5ad")
    assert list(after.obs) == ["kind", *RESULTS]
    assert after.obs["cluster"].tolist() == project.labels().tolist()
    assert (after.X[120:] != before.X).nnz == 0
    np.testing.assert_array_equal(after.obsm["X_linkwise"], project.coordinates())
    assert project.scores()["acc"] == 1


def test_the_embedding_goes_out_as_an_array_or_beside_the_ids(awkward, tmp_path):
    awkward.export_embedding(tmp_path / "z.npy")
    awkward.export_embedding(tmp_path / "z.parquet")
    table = pd.read_parquet(tmp_path / "z.parquet")
    assert table["=id"].tolist() == [row[0] for row in ROWS[1:]]
    np.testing.assert_array_equal(table.drop(columns="=id"), np.load(tmp_path / "z.npy"))


def test_a_model_file_stands_alone_with_names_and_flags_unusual_rows(
    refined_folder, tmp_path, blobs, monkeypatch
):
    project = Project.open(refined_folder)
    project.rename(project.labels()[0], "Ants")
    project.export(tmp_path / "out.csv")
    project.save_model(tmp_path / "model")
    shutil.rmtree(refined_folder)
    assert safetensors.numpy.load_file(tmp_path / "model")  # plain arrays, so no pickle

    monkeypatch.setattr(new_rows, "_MOST_CHUNK_ROWS", 50)
    model, exported = load_model(tmp_path / "model"), pd.read_csv(tmp_path / "out.csv")
    table = model.predict_table(blobs)
    pd.testing.assert_frame_equal(
        table[RESULTS[:3]], exported[RESULTS[:3]], check_dtype=False, atol=1e-5
    )
    assert table["cluster_name"][0] == "Ants"
    assert table["unusual"].mean() < 0.03
    odd = pd.concat(
        [blobs[:1], blobs[:1].assign(a=99), blobs[:1].assign(a=None, b=None, c=None, d=None)]
    )
    notices = model.apply(odd, tmp_path / "odd.xlsx")
    assert pd.read_excel(tmp_path / "odd.xlsx", engine="openpyxl")["unusual"].tolist() == [
        False,
        True,
        True,
    ]
    assert "is empty: 1 row" in notices[0] and "2 of 3 rows" in notices[1]
    assert model.predict(blobs[:0]).tolist() == []
    with pytest.raises(LinkwiseError, match=r'"b" is numbers except row 110 \("x"\)'):
        model.predict(blobs.astype(str).assign(b=["1"] * 110 + ["x"] * 10))


def test_a_file_that_is_no_model_or_is_newer_is_refused(tmp_path, save):
    about = np.frombuffer(json.dumps({"format": 99}).encode(), np.uint8)
    safetensors.numpy.save_file({"linkwise": about}, tmp_path / "newer")
    safetensors.numpy.save_file({"other": about}, tmp_path / "other")
    for path, message in {
        tmp_path / "newer": "newer Linkwise",
        tmp_path / "other": "not a Linkwise model",
        save("x,y\n1,2\n"): "not a Linkwise model",
    }.items():
        with pytest.raises(LinkwiseError, match=message):
            load_model(path)
