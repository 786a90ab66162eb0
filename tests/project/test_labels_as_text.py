"""A label is text, and is read in one way at first, on append and on import."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.data.survey import truth_of

from ..in_memory import look

CODES = ["1.1", "1.10", "2.0", ""] * 3


def table(labels, name="code"):
    return pd.DataFrame({"x": np.arange(len(labels)) / 7, name: labels})


def groups(project):
    return project.assignments().set_index("row").sort_index()["group"].to_dict()


def exported(project, path):
    project.export(path)
    if path.suffix == ".parquet":
        return pd.read_parquet(path).to_dict("list")
    return {
        name: cells
        for name, *cells in zip(*openpyxl.load_workbook(path).active.values, strict=True)
    }


def test_labels_and_ignored_codes_stay_text_in_every_export(tmp_path, save):
    rows = table(CODES).assign(truth=[1, 2] * 6, old=CODES, boxes=["1,4", "2", "2,3"] * 4, kg=0.5)
    path = save(rows.to_csv(index=False))
    options = {"known": "code", "label": "truth", "ignore": ["old", "boxes"]}
    project = Project.create(tmp_path / "p", path, **options)
    project.refine()
    for name in ("out.xlsx", "out.parquet"):
        found = exported(project, tmp_path / name)
        assert found["code"][:3] == found["old"][:3] == found["cluster_name"][:3] == CODES[:3]
        assert (found["truth"][0], found["boxes"][0], found["kg"][0]) == ("1", "1,4", 0.5)


def test_labels_appended_to_a_workbook_do_not_become_its_numbers(tmp_path, save):
    table([1.1, 1.2] * 3).to_excel(tmp_path / "in.xlsx", index=False)
    project = Project.create(tmp_path / "p", tmp_path / "in.xlsx", known="code")
    project.append(save("x,code\n0.95,1.10\n0.97,1.1\n"))
    project.refine()
    for name in ("out.xlsx", "out.parquet"):
        assert exported(project, tmp_path / name)["code"][-3:] == ["1.2", "1.10", "1.1"]


def test_a_label_finds_the_same_group_on_every_way_in(tmp_path, caplog):
    first = ["3", "Lost card", "1.1", "ab"]
    later = ["3.0", " lost  CARD", "1.10", "\uff21\uff22", '["3"]', '{"choices": ["ab"]}']
    later += ['{"choices": ["ab", "3"]}', "n/a", "-9"]
    expected = dict(enumerate([*first, "3", "Lost card", "1.10", "ab", "3", "ab"]))
    options = {"known": "code", "gaps": ["code=-9"]}

    appended = Project.create(tmp_path / "append", table(first), **options)
    appended.append(table(later))
    imported = Project.create(tmp_path / "import", table(first + [""] * 9), **options)
    caplog.clear()
    assert imported.import_answers(pd.DataFrame({"row": range(4, 13), "group": later})) == 6
    assert "several labels: 1 row" in caplog.text
    assert groups(appended) == groups(imported) == expected
    at_once = groups(Project.create(tmp_path / "create", table(first + later), **options))
    assert pd.factorize(pd.Series(at_once))[0].tolist() == [0, 1, 2, 3, 0, 1, 4, 3, 0, 3]


def test_a_group_named_like_a_gap_can_be_imported(tmp_path):
    project = Project.create(tmp_path / "p", table([""] * 4))
    project.assign(0, "N/A")
    project.import_answers(pd.DataFrame({"row": [1, 2], "group": ["n/a", "null"]}))
    project.export_answers(tmp_path / "answers.csv")
    fresh = Project.create(tmp_path / "fresh", table([""] * 4))
    fresh.import_answers(tmp_path / "answers.csv")
    assert groups(project) == groups(fresh) == {0: "N/A", 1: "N/A"}


@pytest.mark.parametrize(
    ("cell", "label"),
    [
        ('{"choices": ["billing"]}', "billing"),
        ("{'label': 'billing', 'score': 0.9}", "billing"),
        ('[{"value": {"choices": ["billing"]}, "from_name": "topic"}]', "billing"),
        ('[{"start": 0, "end": 4, "text": "bill", "labels": ["billing"]}]', "billing"),
        ('[{"taxonomy": [["money", "billing"]]}]', "money > billing"),
        ('{"topics": ["billing"]}', "billing"),
        ('{"label": 1.10}', "1.10"),
        ('{"choices": ["billing", "urgent"]}', None),
        ('{"choices": []}', None),
    ],
)
def test_a_label_in_json_is_unwrapped(cell, label):
    source, found = look(table(["other", cell, "other"]), "code")
    truth = truth_of(source, "code")
    assert found.problems == []
    assert (truth.names[truth.codes[1]] if truth.codes[1] >= 0 else None) == label


@pytest.mark.parametrize("cell", ['{"billing": 0.9, "login": 0.1}', '{"choices": ["bill'])
def test_json_without_a_plain_label_is_refused_by_its_column(tmp_path, cell):
    with pytest.raises(LinkwiseError, match=r'Column "code", row 1 .* holds JSON'):
        Project.create(tmp_path / "p", table(["a", cell, "b"]), known="code")


def test_a_json_file_may_wrap_only_some_of_its_labels(save):
    records = [{"x": n / 3, "topic": each} for n, each in enumerate(["a", {"choices": ["b"]}, "c"])]
    source, _ = look(save(json.dumps(records), "t.json"), "topic")
    assert truth_of(source, "topic").names == ["a", "b", "c"]


@pytest.mark.parametrize("use", ["label", "known"])
def test_a_label_past_the_limit_is_refused_on_every_way_in(tmp_path, save, use):
    rows, message = table(["a", "b" * 10**6, "c"]), "row 1 .* 1,000,000 characters.* at most 200"
    rows.to_parquet(tmp_path / "t.parquet")
    files = [save(rows.to_csv(index=False)), save(rows.to_json(orient="records"), "t.json")]
    for data in (rows, tmp_path / "t.parquet", *files):
        with pytest.raises(LinkwiseError, match=message):
            Project.create(tmp_path / "p", data, **{use: "code"})
    with pytest.raises(LinkwiseError, match=message):
        Project.create(tmp_path / "p", rows[["x"]], label=rows["code"])
    project = Project.create(tmp_path / "p", table(["a", "b" * 200, "c"]), **{use: "code"})
    with pytest.raises(LinkwiseError, match=message):
        project.append(rows)
    with pytest.raises(LinkwiseError, match=message):
        project.import_answers(pd.DataFrame({"row": range(3), "group": rows["code"]}))
    with pytest.raises(LinkwiseError, match=message):
        Project.create(tmp_path / "later", rows).revise(**{use: "code"})
