"""Projects saved by releases. The data is made up, and the networks are narrow to save space."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from linkwise import Project


@pytest.mark.parametrize("name", ["table", "images", "vectors"])
def test_a_project_of_format_1_opens_whole_and_goes_on(tmp_path, name):
    shutil.unpack_archive(Path(__file__).parent / "saved" / "format-1.zip", tmp_path)
    saved = json.loads((tmp_path / "expected.json").read_text())[name]
    project = Project.open(tmp_path / name)

    assert project.settings.method == saved["method"]
    assert project.labels().tolist() == saved["labels"]
    assert project.predict(tmp_path / saved["data"]).tolist() == saved["labels"]
    np.testing.assert_allclose(project.coordinates(), saved["coordinates"], atol=1e-3)
    assert project.scores()["acc"] == 1
    assert project.answers()[["a", "b", "kind", "by"]].to_numpy().tolist() == [
        [0, 3, "must", "simulated"],
        [0, 1, "cannot", "simulated"],
        [1, 4, "should", "simulated"],
        [1, 2, "should-not", "simulated"],
        [5, 6, "unsure", "simulated"],
    ]
    project.export(tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["cluster"].tolist() == saved["labels"]

    question = project.questions()[0]
    project.answer(question.a, question.b, "cannot" if (question.a - question.b) % 3 else "must")
    assert project.refine().number == 2
    assert project.labels().tolist() == saved["labels"]
