"""Models saved by releases, with rows that were moved or put in Other. The data is made up."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from linkwise import Project, load_model

SAVED = Path(__file__).parents[1] / "saved"


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_exceptions_from_before_format_3_hold_and_are_saved_again_by_content(tmp_path):
    shutil.unpack_archive(SAVED / "model-format-2-moved.zip", tmp_path)
    saved, rows = json.loads((tmp_path / "expected.json").read_text()), tmp_path / "rows.csv"
    Project.open(tmp_path / "project").save_model(tmp_path / "again.linkwise")
    for name in ("model.linkwise", "again.linkwise"):
        table = load_model(tmp_path / name).predict_table(rows)
        assert table["cluster"].tolist() == saved["labels"]
        np.testing.assert_allclose(table["confidence"], saved["confidence"], atol=1e-3)
    assert b"embedding" not in (tmp_path / "again.linkwise").read_bytes()

    estimator = pickle.loads((tmp_path / "estimator.pickle").read_bytes())
    assert estimator.predict(pd.read_csv(rows).to_numpy()).tolist() == saved["estimator"]


@pytest.mark.parametrize(
    ("model", "rows", "expected"),
    [
        ("model.linkwise", "rows.csv", "expected.csv"),
        pytest.param("texts.linkwise", "texts.csv", "expected-texts.csv", marks=pytest.mark.slow),
    ],
)
def test_a_model_of_format_3_opens_whole(tmp_path, model, rows, expected):
    shutil.unpack_archive(SAVED / "model-format-3.zip", tmp_path)
    table = load_model(tmp_path / model).predict_table(tmp_path / rows)
    assert "Other" in set(table["cluster_name"])
    pd.testing.assert_frame_equal(
        table, pd.read_csv(tmp_path / expected), check_dtype=False, atol=1e-3
    )
