"""On a new install, until umap-learn has been compiled."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score

from linkwise import Project
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.jobs import umap_compiler
from linkwise.core.map import drawing, umap_layout
from linkwise.core.store.store import Store
from linkwise.pages.server import payloads

EMBEDDING, LABELS = make_blobs(1500, n_features=10, centers=8, random_state=0)


@pytest.fixture
def new_install(tmp_path, monkeypatch):
    """Returns what ends it."""
    umap_layout.load()  # so that numba keeps its real cache
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(umap_compiler, "start", lambda: None)
    monkeypatch.setattr(umap_layout, "optimise", None)
    return monkeypatch.undo


def centres(drawn):
    return np.array([np.median(drawn.coordinates[each == LABELS], axis=0) for each in range(8)])


def test_umap_goes_on_from_the_stand_in_and_leaves_the_clusters_where_they_are(new_install):
    rough = drawing.draw(EMBEDDING, LABELS, drawing.draw(EMBEDDING, LABELS, None))
    assert rough.is_stand_in and silhouette_score(rough.coordinates, LABELS) > 0.6
    new_install()
    final = drawing.draw(EMBEDDING, LABELS, rough)
    assert not final.is_stand_in and silhouette_score(final.coordinates, LABELS) > 0.6
    moved = np.linalg.norm(centres(final) - centres(rough), axis=1)
    assert moved.max() < 0.15 * np.ptp(rough.coordinates, axis=0).max()


def test_the_app_says_so_and_gets_the_umap_without_a_refinement(refined_folder, new_install):
    workspace = Workspace(refined_folder)
    rough = payloads.layout(workspace)
    assert rough["isStandIn"] and workspace.own_maps.open([0, 1]).is_stand_in
    new_install()
    assert payloads.state(workspace, None, None)["layout"] != rough["id"]
    final = payloads.layout(workspace)
    assert not final["isStandIn"] and final["x"] != rough["x"]
    assert not workspace.own_maps.open([0, 1]).is_stand_in
    stored = Store(refined_folder).versions.maps.get(1).coordinates
    assert np.array_equal(Project.open(refined_folder).coordinates(), stored)


def test_a_mark_in_a_folder_that_others_can_write_in_is_not_trusted(tmp_path, monkeypatch):
    umap_layout.load()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    (tmp_path / "linkwise").mkdir(0o700)
    umap_layout.load()
    assert umap_layout.is_compiled()
    monkeypatch.setattr("linkwise.core.grouping.compiling.is_private", lambda _folder: False)
    assert not umap_layout.is_compiled()
