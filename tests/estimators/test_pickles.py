"""Estimators that the first release pickled, on made-up rows and with narrow networks."""

import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

SAVED = zipfile.Path(Path(__file__).parents[1] / "saved" / "estimators.zip")
NAMES = ["Autoencoder", "ConstrainedKMeans", "DEC", "GuidedClustering", "IDEC", "SCDEC", "SDEC"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", NAMES)
def test_a_pickled_estimator_gives_the_same_results_and_fits_further(name):
    expected = json.loads((SAVED / "expected.json").read_text())
    estimator, rows = pickle.loads((SAVED / f"{name}.pickle").read_bytes()), expected["rows"]
    assert expected[name]
    for method, values in expected[name].items():
        np.testing.assert_allclose(getattr(estimator, method)(rows), values, atol=1e-3)
    if getattr(estimator, "warm_start", False):
        before = estimator.transform(rows)
        assert len(set(estimator.fit(rows).labels_)) == 3
        assert not np.array_equal(estimator.transform(rows), before)
