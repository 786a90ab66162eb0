"""The inbox and a model mark the same new rows, and 2 in 100 of the ordinary ones."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

from linkwise import Project, load_model
from linkwise.core.grouping.unusual_rows import UsualRows


def ordinary(count, seed):
    rng = np.random.default_rng(seed)
    return 6 * np.eye(12)[rng.integers(3, size=count)] + rng.normal(size=(count, 12))


def refined(folder, rows):
    project = Project.create(folder / "p", rows, clusters=3)
    project.configure(overrides={"steps": 1})
    project.refine()
    return project


def marks(folder, project, batch):
    """By the saved model before the append, and by the inbox after it."""
    project.save_model(folder / "model")
    project.append(batch)
    project.refine()
    before = load_model(folder / "model").predict_table(batch)
    return before["unusual"].to_numpy(), project.inbox()["unusual"].to_numpy()


@pytest.mark.parametrize("known", [100, 300, 2000])
def test_2_in_100_ordinary_rows_are_unusual(known):
    fitted = (UsualRows.fit(ordinary(known, seed)) for seed in range(1, 41))
    share = np.mean([each.are_unusual(ordinary(2000, 0)) for each in fitted])
    assert share == pytest.approx(0.02, abs=0.007)


@pytest.mark.parametrize("count", [90, 1000], ids=["small append", "large append"])
def test_the_inbox_and_the_model_mark_the_same_few_rows(tmp_path, count):
    batch = np.r_[4 * ordinary(3, 2), ordinary(count, 1)]
    by_model, by_inbox = marks(tmp_path, refined(tmp_path, ordinary(800, 0)), batch)
    assert by_inbox[:3].all() and by_inbox[3:].mean() < 0.045
    assert np.mean(by_model != by_inbox) < 0.005


def test_rows_that_were_set_aside_do_not_make_their_likes_usual(tmp_path):
    rows = pd.DataFrame(np.r_[ordinary(30, 1) + 9, ordinary(200, 0)]).add_prefix("f")
    project = refined(tmp_path, rows)
    project.set_aside(range(30))
    project.refine()
    assert np.all(marks(tmp_path, project, rows[:2] + 0.1))


def test_images_of_another_sort_are_unusual_and_the_inbox_needs_no_torch(tmp_path):
    digits = np.random.default_rng(0).permutation(load_digits().images)
    smudges = gaussian_filter(digits[:40].swapaxes(1, 2), (0, 1, 1))
    project = refined(tmp_path, digits[:900])
    for unusual in marks(tmp_path, project, np.r_[smudges, digits[900:1200]]):
        assert unusual[:40].mean() > 0.8 and unusual[40:].mean() < 0.08
    code = "import sys, linkwise; linkwise.Project.open('p').inbox(); exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_no_centre_is_a_row():
    rows = np.random.default_rng(0).standard_cauchy((400, 6))
    assert cdist(UsualRows.fit(rows).centres, rows).min() > 0.01


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_few_rows_are_enough_to_tell_a_far_one(count):
    rows = ordinary(count, 0)
    assert UsualRows.fit(rows).are_unusual(np.r_[rows[:1], rows[:1] + 99]).tolist() == [False, True]
