import numpy as np
import pandas as pd
import pytest

from ..in_memory import look

ROWS = 60
RANDOM = np.random.default_rng(0)
SHUFFLED = RANDOM.permutation(ROWS)
MEASURED = RANDOM.normal(size=ROWS)


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("x", MEASURED, "number"),
        ("x", SHUFFLED % 5, "number"),
        ("population", SHUFFLED**3 + 50, "number"),
        ("x", SHUFFLED + 1, "id"),
        ("x", np.arange(ROWS) % 35, "id"),
        ("customer_id", SHUFFLED**3, "id"),
        ("Order no.", SHUFFLED**3, "id"),
        ("x", 10**11 + SHUFFLED**5, "id"),
        ("x", [f"{n * 7:05}" for n in SHUFFLED], "id"),
        ("x", [f"A-{n}" for n in SHUFFLED], "id"),
        ("x", [f"Name{n} Surname{n}" for n in SHUFFLED], "id"),
        ("x", [f"+44 20 7946 {n // 2:04}" for n in SHUFFLED], "id"),
        ("x", [f"+4420794{n // 2 * 7:04}" for n in SHUFFLED], "id"),
        ("x", [f"(555) 010-{n:04} ext. 1" for n in SHUFFLED], "id"),
        ("Mobile", 7_700_900_000 + SHUFFLED // 2 * 7, "id"),
        ("x", [f"GB29 NWBK 6016 1331 9268 {n:02}" for n in SHUFFLED], "id"),
        ("x", [str(10**19 + int(n)) for n in SHUFFLED], "id"),
        ("x", ["01067", "80331", "20095"] * 20, "category"),
        ("storeId", SHUFFLED % 3, "category"),
        ("x", ["1", "2", "3 or more"] * 20, "category"),
        ("x", ["Adelie Penguin (Pygoscelis adeliae)", "Gentoo"] * 30, "category"),
        ("x", SHUFFLED % 2 == 0, "category"),
        ("x", ["x", "", ""] * 20, "category"),
        ("x", ["1.2.10", "1.3.11"] * 30, "category"),
        ("x", [f"the parcel {n} came late" for n in SHUFFLED], "text"),
        ("x", [f"荷物がまだ届いていません{n}" for n in SHUFFLED], "text"),
        ("x", pd.date_range("2024-01-01", periods=ROWS, freq="7h", tz="CET"), "date"),
        ("x", list(RANDOM.random((ROWS, 3))), "vector"),
        ("x", [str(each) for each in RANDOM.random((ROWS, 3))], "vector"),
        ("x", [["a", "b"]] * ROWS, "ignored"),
        ("x", [[1] * (n % 3) for n in SHUFFLED], "ignored"),
        ("x", pd.to_timedelta(MEASURED, "D"), "number"),
        ("x", 7, "ignored"),
        ("x", ["Anvers", " anvers"] * 30, "ignored"),
        ("x", None, "ignored"),
        ("x", ["NA", ""] * 30, "ignored"),
    ],
)
def test_a_column_gets_the_role_that_fits_it(name, cells, role):
    _, found = look(pd.DataFrame({name: cells, "other": MEASURED}))
    assert (found.columns[0].role, found.problems) == (role, [])


def test_an_id_is_learned_from_only_when_nothing_else_is_left():
    _, found = look(pd.DataFrame({"x": np.arange(ROWS)}))
    assert found.learned == {"x": "number"}
    assert "nothing else is left" in found.columns[0].remark


def test_gaps_are_counted_and_left_out_of_the_mean():
    _, found = look(pd.DataFrame({"x": ["1", "n/a", "", "4.5"], "y": ["a", "a", None, "b"]}))
    assert [(each.missing, each.mean) for each in found.columns] == [(2, 2.75), (1, None)]


def test_columns_that_give_the_label_away_are_named_until_they_are_ignored():
    kind = SHUFFLED % 4
    table = pd.DataFrame(
        {
            "kind": kind,
            "copy": kind * 10,
            "half": np.where(kind < 2, "low", "high"),
            "finer": [f"{k}{'ab'[n % 2]}" for n, k in enumerate(kind)],
            "unrelated": ["p", "q", "r"] * 20,
            "measured": MEASURED + 9 * kind,
        }
    )
    _, found = look(table, "kind")
    assert found.giveaways == ["copy", "half", "finer"]
    assert 'given away by "copy", "half", "finer"' in found.warnings[0]
    assert look(table, "kind", ignore=found.giveaways)[1].warnings == []
