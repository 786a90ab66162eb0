import shutil

import pandas as pd
import pytest

from benchmarks.chat_stand_in import ChatStandIn
from linkwise import Project

from ..reports import PARTS, reports


@pytest.fixture(scope="package")
def table() -> pd.DataFrame:
    """Each text ends in its group's name. The other columns must never be sent."""
    texts, part = reports(120, 1)
    return texts.assign(truth=[f"secret-{each}" for each in part], patient="secret-name")


@pytest.fixture(scope="package")
def listed_once(tmp_path_factory, table):
    folder = tmp_path_factory.mktemp("assisted") / "reports"
    groups = {name: f"A hurt {name}" for name in PARTS}
    unlearned = {"label": "truth", "ignore": ["patient"]}
    Project.create(folder, table, text_encoder="tfidf", groups=groups, closed=True, **unlearned)
    return folder


@pytest.fixture
def folder(listed_once, tmp_path):
    """The first test's refinement serves them all. It is made here, where the models are small."""
    if Project.open(listed_once).history().empty:
        Project.open(listed_once).refine()
    return shutil.copytree(listed_once, tmp_path / "home" / "reports")


@pytest.fixture
def project(folder):
    return Project.open(folder)


@pytest.fixture
def server():
    """It replies with a row's last word."""
    with ChatStandIn(lambda request: request.rows[0].split()[-1]) as server:
        yield server
