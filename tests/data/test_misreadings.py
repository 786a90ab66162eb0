"""Tables that would be misread in silence, and cells past the limit."""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from linkwise import LinkwiseError, Project
from linkwise.core.data.readers import cell_sizes

from ..in_memory import build, look, new_features, values

TICKS = ["1,4", "4,5", "3", "2,5", "1", "5", "3,4", "2"]


def role_of_q(save, cells, delimiter=",", decimal="."):
    table = pd.DataFrame({"x": np.arange(len(cells)) + 0.25, "q": cells})
    found = look(save(table.to_csv(index=False, sep=delimiter, decimal=decimal)))[1]
    return found.columns[1].role


@pytest.mark.parametrize("cells", [TICKS, ["4,1", "2", "", "1,12"], ["1, 4", "2", "1,2,3", "2"]])
def test_ticked_boxes_beside_numbers_with_points_are_categories(save, cells):
    assert role_of_q(save, cells) == "category"


@pytest.mark.parametrize(
    ("cells", "role"),
    [
        (TICKS, "category"),
        (["1", "1,5", "2,5", "3", "4,5", "5"], "number"),
        (["1,3", "1,7", "2", "2,3", "3,3", "3"], "number"),
        (["1,6", "1,7", "1,8", "1,9", "2"], "number"),
    ],
)
def test_beside_decimal_commas_only_plain_ticks_are_categories(save, cells, role):
    assert role_of_q(save, cells, ";", ",") == role


def test_new_rows_with_ticks_are_refused_where_the_column_was_numbers(tmp_path):
    first = pd.DataFrame({"x": np.arange(8) + 0.25, "q": [1, 2, 2, 5] * 2})
    later = first.assign(q=TICKS)
    with pytest.raises(LinkwiseError, match=r'"q" was learned as numbers, but row 0 \("1,4"\)'):
        Project.create(tmp_path / "p", first).append(later)
    with pytest.raises(LinkwiseError, match="ticked boxes"):
        new_features(build(first), later)


def test_an_exports_own_columns_are_ignored_and_the_users_are_not(blobs, tmp_path):
    mine = blobs[[*"abc"]].assign(confidence=blobs["d"], candidate=blobs["kind"])
    project = Project.create(tmp_path / "first", mine, clusters=3)
    project.refine()
    project.export(tmp_path / "once.csv")
    project.model().apply(tmp_path / "once.csv", tmp_path / "twice.csv", propose=True)
    assert look(mine)[1].warnings == []
    for name in ("once.csv", "twice.csv"):
        dataset = build(tmp_path / name)
        assert [*dataset.survey.learned] == [*mine.columns]
        assert "earlier Linkwise export: cluster, cluster_name, confidence_2" in dataset.notes[0]
        np.testing.assert_allclose(new_features(dataset, mine), dataset.features.values, atol=1e-5)
    assert "map_x" in look(tmp_path / "once.csv", roles={"map_x": "number"})[1].learned


def test_blank_lines_in_a_table_of_one_column_are_its_empty_rows(save, tmp_path):
    table = pd.DataFrame({"kg": [1.5, np.nan, np.nan, 2.5, 4, np.nan, 7]})
    table.to_excel(tmp_path / "t.xlsx", index=False)
    for path in (save("kg\n1.5\n\n \n2.5\n4\n\n7\n\n\n"), tmp_path / "t.xlsx"):
        np.testing.assert_array_equal(values(look(path)[0], "kg"), table["kg"])
        assert "every column that is learned from is empty: 3 rows" in build(path).notes[0]
    assert len(look(save(table[:-1].to_csv(index=False)))[0]) == 6  # it ends with ""
    assert len(look(save("kg\n1.5\n\n2.5\nx\n4\n"), skip_lines=[5])[0]) == 4


@pytest.mark.parametrize(
    ("name", "text"),
    [("t.csv", "kg\r\r\n1.5\r\r\n2.5\r\r\n4\r\r\n"), ("t.txt", "a b\n\nc d\n\n\ne f\n")],
)
def test_blank_lines_that_only_space_out_a_file_are_counted_in_a_note(save, name, text):
    source, _ = look(save(text, name))
    assert len(source) == 3
    assert "blank lines between the rows" in source.notes[-1]


@pytest.mark.parametrize("cell", ["x" * 3000, b"x" * 3000, ["x" * 1500] * 2], ids=range(3))
def test_a_cell_past_the_limit_is_refused_in_every_format(tmp_path, monkeypatch, cell):
    monkeypatch.setattr(cell_sizes, "MAX_LINE_LENGTH", 2000)
    table = pd.DataFrame({"x": [0.5, 1.5, 4.5], "body": [cell[:1], cell, cell[:1]]})
    table.to_parquet(tmp_path / "t.parquet")
    table.to_json(tmp_path / "t.json", orient="records")
    table.to_excel(tmp_path / "t.xlsx", index=False)
    for data in (table, *tmp_path.iterdir()):
        with pytest.raises(LinkwiseError, match=r'"body", row 1 has 3,0.* for a cell is 2,000'):
            look(data)


def test_the_limit_counts_characters_and_lets_an_image_be_larger(monkeypatch):
    monkeypatch.setattr(cell_sizes, "MAX_LINE_LENGTH", 2000)
    Image.new("L", (60, 60)).save(saved := io.BytesIO(), "BMP")
    table = pd.DataFrame({"photo": [saved.getvalue()] * 3, "body": ["é" * 2000, "a", "b"]})
    assert look(table)[1].learned["photo"] == "image"
