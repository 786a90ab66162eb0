"""Codebooks as people save and paste them."""

# ruff: noqa: E501

import pandas as pd
import pytest

from linkwise import LinkwiseError
from linkwise.core.data.codebooks import Entry, pasted_codebook, read_codebook

DESCRIBED = [Entry("Café, bar", "Food; drink"), Entry("N/A", "None"), Entry("007", "")]
NAMES = [Entry("Café, bar"), Entry("N/A"), Entry("007")]


@pytest.mark.parametrize(
    ("name", "text", "encoding", "entries"),
    [
        ("a.csv", 'name,description\n"Café, bar",Food; drink\nN/A,None\n007,\n', "utf-8", DESCRIBED),
        ("a.csv", 'Theme;Definition\r\nCafé, bar;"Food; drink"\r\nN/A;None\r\n007;\r\n', "utf-8-sig", DESCRIBED),
        ("a.txt", "Name\tDescription\nCafé, bar\tFood; drink\nN/A\tNone\n007\t\n", "utf-16", DESCRIBED),
        ("a.csv", 'Our themes,\n,\nname,description\n"Café, bar",Food; drink\nN/A,None\n007,\n', "utf-8", DESCRIBED),
        ("a.csv", '"Café, bar"\nN/A\n007\n', "utf-8", NAMES),
        ("a.csv", 'name\n"Café, bar"\nN/A\n007\n', "utf-8", NAMES),
        ("a.txt", "Café, bar\nN/A\n\n007\n", "utf-8", NAMES),
        ("a.txt", "Slips, trips\nCuts, bruises\n", "utf-8", [Entry("Slips, trips"), Entry("Cuts, bruises")]),
        ("a.txt", "- Food: meals\n- Staff\n", "utf-8", [Entry("Food", "meals"), Entry("Staff")]),
        ("a.txt", "name,keywords\nFood,meal*\n", "utf-8", [Entry("Food", keywords="meal*")]),
        ("a.json", '[{"name": "Food", "parent": "Ward"}]', "utf-8", [Entry("Food", parent="Ward")]),
        ("a.csv", "101\n102\n", "utf-8", [Entry("101"), Entry("102")]),
    ],
)  # fmt: skip
def test_a_saved_codebook_is_read_as_it_was_written(save, name, text, encoding, entries):
    assert read_codebook(save(text, name, encoding)) == entries


@pytest.mark.parametrize("has_heading", [True, False])
def test_a_workbook_of_names_loses_none(tmp_path, has_heading):
    table = pd.DataFrame({"Theme": [each.name for each in NAMES]})
    table.to_excel(tmp_path / "a.xlsx", index=False, header=has_heading)
    assert read_codebook(tmp_path / "a.xlsx") == NAMES


def test_other_columns_are_left_out_and_a_name_beats_a_code():
    table = pd.DataFrame({"Code": [1], "Owner": ["Ana"], "Name": ["Food"], "Keywords": ["meal*"]})
    assert read_codebook(table) == [Entry("Food", keywords="meal*")]


def test_a_file_that_cannot_be_read_says_what_it_needs(save, tmp_path):
    with pytest.raises(LinkwiseError, match='Save it as "CSV UTF-8"'):
        read_codebook(save("name\nCafé\n", encoding="cp1252"))
    with pytest.raises(LinkwiseError, match=r"gone\.csv"):
        read_codebook(tmp_path / "gone.csv")
    with pytest.raises(LinkwiseError, match='needs a column "name"'):
        read_codebook(save("Food,Meals and drinks\nStaff,How they treat us\n"))


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("1. Food: hot: or cold\n\n• Follow-up \N{EN DASH} later", [Entry("Food", "hot: or cold"), Entry("Follow-up", "later")]),
        ("Theme\nCafé, bar\nN/A\n007", NAMES),
        ('Food\t"Meals\nand drinks"\tmeal*\nStaff\t\t\n', [Entry("Food", "Meals\nand drinks", "meal*", ""), Entry("Staff", "", "", "")]),
        ("Parent\tName\nWard\tFood", [Entry("Food", parent="Ward")]),
        (" \n", []),
    ],
)  # fmt: skip
def test_pasted_lists_and_cells_are_read(text, entries):
    assert pasted_codebook(text) == entries
