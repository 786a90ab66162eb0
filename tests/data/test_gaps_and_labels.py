import json

import numpy as np
import pandas as pd
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.data.survey import truth_of

from ..in_memory import build, look, new_features, values

RATINGS = [1, 2, 3, 4, 5] * 6


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        ([*RATINGS, -99], ["-99"]),
        ([*RATINGS, -1, -1, 9, 99], ["-1", "9", "99"]),
        ([*np.linspace(0.5, 30, 30), -999.9], ["-999.9"]),
        ([*range(18, 90, 3), 999], ["999"]),
        ([*range(18, 90, 3), 99], []),
        ([*range(-3, 4)] * 4, []),
        ([*range(1, 10)] * 4, []),
        ([-1, 0, 1] * 9, []),
    ],
)
def test_a_usual_code_that_stands_apart_gets_a_note(cells, codes):
    _, found = look(pd.DataFrame({"q": cells}))
    assert [each.split()[0] for each in found.warnings] == codes
    assert all('"q"' in each and '"gaps" option' in each for each in found.warnings)


def test_codes_are_gaps_in_every_column_or_in_one_whatever_the_type(save):
    table = pd.DataFrame(
        {"q": [-99.0, 2, 7], "age": [99, 30, -99], "n": [99, 1, 2], "why": ["a", "Refused", "b"]}
    ).assign(day=["2024-01-31", "1900-01-01", "2024-02-01"])
    for data in (table, save(table.to_csv(index=False, sep=";", decimal=","))):
        source, found = look(data, gaps=[-99, "Age=99", "refused", "day=1900-01-01"])
        assert [each.missing for each in found.columns] == [1, 2, 0, 1, 1]
        np.testing.assert_array_equal(values(source, "q"), [np.nan, 2, 7])
    with pytest.raises(LinkwiseError, match='no column "agee"'):
        look(table, gaps=["agee=99"])


def test_a_project_and_its_model_remember_the_codes(tmp_path):
    table = pd.DataFrame({"q": [*RATINGS, -99], "region": [*["NA", "EU", ""] * 10, "EU"]})
    project = Project.create(tmp_path / "p", table, gaps=[-99], not_gaps=["NA"])
    project.append(table[-4:])
    data = project._store.data()
    assert [each.missing for each in data.survey.columns] == [2, 11]
    assert project.notes == []
    dataset = build(table, gaps=[-99], not_gaps=["NA"])
    assert data.recipe.habits.gaps == ["-99"]
    np.testing.assert_allclose(new_features(dataset, table), dataset.features.values, atol=1e-5)


def test_na_beside_other_codes_gets_a_note_and_can_be_a_value(save):
    path = save("region,x\n" + "NA,1.5\nEU,NA\nAPAC,2\n" * 4)
    for label in (None, "region"):
        (warning,) = look(path, label)[1].doubts
        assert '"NA" counts as' in warning and '"not_gaps" option' in warning
    source, found = look(path, "region", not_gaps=["NA"])
    assert truth_of(source, "region").names == ["APAC", "EU", "NA"]
    assert (found.doubts, found.problems, found.columns[1].missing) == ([], [], 4)
    assert look(save("sex,x\n" + "NA,1\nmale,2\nfemale,4\n" * 4))[1].warnings == []


def test_a_list_of_labels_counts_if_it_holds_one(save):
    labels = [["ship"], [], ["it's"], [""], None, ["ship", "bill"], ["Ship"]]
    table = pd.DataFrame({"x": np.arange(7) / 3, "tags": labels})
    lines = "\n".join(map(json.dumps, table.to_dict("records")))
    table.to_parquet(parquet := save("", "t.parquet"))
    printed = pd.read_parquet(parquet).to_csv(index=False)  # as NumPy prints lists
    for data in (table, parquet, save(lines, "t.jsonl"), save(printed)):
        source, found = look(data, "tags")
        assert truth_of(source, "tags").codes.tolist() == [1, -1, 0, -1, -1, -1, 1]
        assert found.warnings == ['Unlabelled, as "tags" gives them several labels: 1 row.']
    numbered = look(table.assign(tags=[[3], [], [12], [], [], [], [3]]))[0]
    assert truth_of(numbered, "tags").names == ["3", "12"]


def test_minus_one_among_known_labels_gets_a_note_and_can_be_a_gap(tmp_path):
    table = pd.DataFrame({"x": np.arange(6) / 7, "seen": [0, 1, -1] * 2})
    assert "-1 is read as a label" in look(table, "seen")[1].warnings[0]
    project = Project.create(tmp_path / "p", table, known="seen", gaps=["seen=-1"])
    assert sorted(project.assignments()["row"]) == [0, 1, 3, 4]


def test_values_that_differ_only_by_a_full_stop_get_a_note():
    table = pd.DataFrame({"plan": ["Basic", "Pro", "Inc."] * 9 + ["basic."], "x": RATINGS[:28]})
    for label in (None, "plan"):
        (doubt,) = look(table, label)[1].doubts
        assert 'a value of its own: "basic.".' in doubt
