"""What takes over on large data, brought down to a size that is quick to test."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.datasets import make_blobs

from linkwise import Project
from linkwise.core.evidence.pair_conflicts import pair_conflicts
from linkwise.core.grouping import outset, posterior
from linkwise.core.grouping.graph import neighbour_graph
from linkwise.core.map.placement import disturbed_rows
from linkwise.core.metrics import accuracy
from linkwise.core.model import neighbours, row_graph, sample
from linkwise.core.model.devices import chunk_rows, run_on
from linkwise.core.records import Answers, no_progress


def test_rows_outside_the_sample_are_clustered_bound_and_kept_out_of_a_lock(tmp_path, monkeypatch):
    for module in (sample, row_graph):
        monkeypatch.setattr(module, "SAMPLE_ROWS", 400)
    points, truth = make_blobs(3000, n_features=5, centers=4, random_state=3)
    project = Project.create(tmp_path / "p", points, clusters=4)
    project.refine()
    first = project.labels()
    assert accuracy(truth, first) == 1 and project.predict(points).tolist() == first.tolist()

    listed = project._store.pretrained.shared_array(project._store.data().features_id, "neighbours")
    assert len(np.unique(listed)) <= 400
    outside = [np.setdiff1d(np.flatnonzero(truth == kind), listed) for kind in range(4)]
    project.answer(outside[0][0], outside[1][0], "must")
    project.set_aside(outside[2][:3], exact=True)
    project.lock(locked := first[outside[3][0]])
    project.refine()
    labels = project.labels()
    assert project.answers()["holds"].all() and np.sum(labels != first) < 30
    assert np.flatnonzero(labels == -1).tolist() == outside[2][:3].tolist()
    assert (labels == locked).tolist() == (truth == 3).tolist()

    project.configure(clusters=None)
    project.assign(np.r_[outside[0][1:9], outside[1][1:9]], "Both")
    project.refine()
    (both,) = (cluster for cluster, name in project.names().items() if name == "Both")
    assert np.mean(project.labels()[truth < 2] == both) > 0.99
    assert (project.predict(points) == project.labels()).sum() == len(points) - 3
    assert all(both in each.offered for each in project.group_questions(3))


def test_many_pairs_are_trained_on_at_length_once_and_still_hold_later(refined_folder, monkeypatch):
    for module in (posterior, outset):
        monkeypatch.setattr(module, "PLENTY_OF_ANSWERS", 1000)
    project, stages = Project.open(refined_folder), []

    def reports_in_training():  # one for every 20 steps
        stages.clear()
        project.refine(progress=lambda stage, _: stages.append(stage))
        assert project.answers()["holds"].all()
        return stages.count("Training")

    a, b = np.random.default_rng(0).permutation(np.c_[np.triu_indices(120, 1)])[:1501].T
    pairs = pd.DataFrame({"a": a, "b": b, "kind": np.where((a - b) % 3, "cannot", "must")})
    project.import_answers(pairs[:-1])
    assert reports_in_training() == 15
    project.import_answers(pairs[-1:])
    assert reports_in_training() <= 8 and project.questions()
    project.configure(overrides={"lambda": 2})
    assert reports_in_training() == 15


def test_approximate_neighbours_are_nearly_the_exact_ones_and_repeat(monkeypatch):
    pytest.importorskip("faiss")
    x = torch.tensor(make_blobs(6000, n_features=8, centers=30, random_state=0)[0]).float()
    exact = neighbours.nearest_neighbours(x, np.arange(6000), no_progress)
    monkeypatch.setattr(neighbours, "_MOST_EXACT_ROWS", 1000)
    monkeypatch.setattr(neighbours, "_PROBED_CELLS", 2)
    found, again = (neighbours.nearest_neighbours(x, np.arange(6000), no_progress) for _ in "12")
    assert 0.9 < (found[:, :, None] == exact[:, None]).any(2).mean() < 1
    assert np.array_equal(found, again)


def test_only_rows_near_a_change_are_placed_again():
    rng, labels = np.random.default_rng(0), np.arange(30_000) % 3
    last = (rng.random((30_000, 2)) * 3 + 10 * labels[:, None]).astype(np.float32)
    landmarks = np.arange(2400)
    places = last[landmarks] + 5 * (labels[landmarks, None] == 2)
    labels[29_997] = 1
    assert disturbed_rows(last, labels, landmarks, places).tolist() == sorted(
        [*range(2, 30_000, 3), 29_997]
    )


def test_chains_among_many_pairs_are_the_shortest():
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import shortest_path

    rng = np.random.default_rng(0)
    ends = np.array([rng.choice(300, 2, replace=False) for _ in range(500)])
    answers = Answers.of((n, *ends[n], "must" if n < 400 else "cannot") for n in range(500))
    steps = shortest_path(
        coo_array((np.ones(400), ends[:400].T), (300, 300)), directed=False, unweighted=True
    )
    found = pair_conflicts(answers)
    assert len(found) == np.isfinite(steps[*ends[400:].T]).sum()
    for *chain, defied in found:
        assert len(chain) == steps[*ends[defied]]
        assert set(np.unique(ends[[*chain, defied]], return_counts=True)[1]) == {2}
    assert pair_conflicts(answers, newest=3) == found[-3:]


def test_what_is_derived_from_an_array_goes_with_it():
    lists = np.array([[1], [0]])
    graph = weakref.ref(neighbour_graph(lists))
    assert neighbour_graph(lists) is graph()
    del lists
    gc.collect()
    assert graph() is None


@pytest.mark.parametrize(
    ("room", "tried"), [(1600, [1600]), (100, [1600, 100]), (0, [1600, 100, 7])]
)
def test_a_full_gpu_means_smaller_chunks_and_then_the_cpu(room, tried, monkeypatch):
    sizes = []
    monkeypatch.setattr("linkwise.core.model.devices._named_device", torch.device)

    def work(device):
        sizes.append(chunk_rows(7, 1600, device))
        if device.type == "cuda" and sizes[-1] > room:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return device.type

    ran_on, notice = run_on("cuda", work)
    assert (sizes, ran_on, bool(notice)) == (tried, "cuda" if room else "cpu", not room)
