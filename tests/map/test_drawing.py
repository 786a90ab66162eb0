import numpy as np
import pytest
from sklearn.datasets import load_digits, make_blobs
from sklearn.manifold import trustworthiness
from sklearn.metrics import silhouette_score

from linkwise.core.map import drawing
from linkwise.core.map.projection import principal_plane

# More rows than landmarks, so that some are placed among the others.
EMBEDDING, LABELS = make_blobs(3500, n_features=10, centers=8, random_state=0)


@pytest.fixture(scope="module")
def first():
    return drawing.draw(EMBEDDING, LABELS, None)


def steps(new, old):
    return np.linalg.norm(new - old, axis=1)


def nearest_cluster(coordinates, labels):
    centres = [np.median(coordinates[labels == cluster], axis=0) for cluster in range(8)]
    return np.argmin([steps(coordinates, centre) for centre in centres], axis=0)


def test_clusters_become_islands(first):
    assert len(first.landmarks) < len(EMBEDDING)
    assert silhouette_score(first.coordinates, LABELS) > 0.6
    assert np.mean(nearest_cluster(first.coordinates, LABELS) == LABELS) > 0.99


def test_the_map_stays_still_while_the_embedding_only_turns_and_trembles(first):
    random = np.random.default_rng(0)
    turned = EMBEDDING @ np.linalg.qr(random.normal(size=(10, 10)))[0]
    drawn = first
    for _ in range(4):
        drawn = drawing.draw(turned + random.normal(0, 0.03, turned.shape), LABELS, drawn)
    assert np.mean(steps(drawn.coordinates, first.coordinates) < 0.5) > 0.95


@pytest.mark.parametrize("count", [1, 200])
def test_rows_that_join_another_cluster_move_there_and_the_rest_stay(first, count):
    movers = np.flatnonzero(LABELS == 0)[:count]
    embedding, labels = EMBEDDING.copy(), LABELS.copy()
    embedding[movers] += EMBEDDING[LABELS == 1].mean(axis=0) - EMBEDDING[LABELS == 0].mean(axis=0)
    labels[movers] = 1
    coordinates = drawing.draw(embedding, labels, first).coordinates
    assert np.mean(nearest_cluster(coordinates, labels)[movers] == 1) > 0.95
    assert np.mean(steps(coordinates, first.coordinates)[LABELS > 1] < 0.5) > 0.95


@pytest.mark.parametrize(("distinct", "copies"), [(3, 1), (4, 1), (30, 1), (1, 9), (20, 200)])
def test_few_rows_and_many_copies_get_a_map(distinct, copies):
    embedding, labels = (np.repeat(rows[:distinct], copies, 0) for rows in (EMBEDDING, LABELS))
    drawn = drawing.draw(embedding, labels, drawing.draw(embedding, labels, None))
    assert np.isfinite(coordinates := drawn.coordinates).all()
    assert len(np.unique(coordinates[::copies], axis=0)) == distinct
    assert steps(coordinates, np.repeat(coordinates[::copies], copies, 0)).max() < 0.1


def test_appended_rows_join_the_map_and_a_new_cluster_gets_an_island():
    order = np.argsort(LABELS == 7, kind="stable")
    embedding, labels, old = EMBEDDING[order], LABELS[order], 2800
    before = drawing.draw(embedding[:old], labels[:old], None)
    after = drawing.draw(embedding, labels, before).coordinates
    assert np.mean(steps(after[:old], before.coordinates) < 0.5) > 0.8
    assert np.mean(nearest_cluster(after, labels) == labels) > 0.98


def test_the_map_keeps_neighbours_far_better_than_the_flat_view_that_it_starts_from():
    digits = load_digits().data[:600]
    drawn = drawing.draw(digits, np.zeros(600, int), None).coordinates
    flat, laid_out = (trustworthiness(digits, each) for each in (principal_plane(digits), drawn))
    assert flat < 0.9 and laid_out > 0.97


def test_drawing_leaves_a_scripts_own_number_of_threads(monkeypatch):
    counts = []
    monkeypatch.setattr("numba.get_num_threads", lambda: 7)
    monkeypatch.setattr("numba.set_num_threads", counts.append)
    drawing.draw(EMBEDDING[:50], LABELS[:50], None)
    assert counts == [1, 7]
