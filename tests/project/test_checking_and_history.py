from itertools import combinations, product

import numpy as np
import pytest

from linkwise import LinkwiseError, Project
from linkwise.core.evidence.pair_conflicts import crowded_edges, pair_conflicts
from linkwise.core.questions.stopping import advise
from linkwise.core.records import Answers
from linkwise.core.store import versions


@pytest.fixture
def project(refined_folder):
    project = Project.open(refined_folder)
    project.configure(overrides={"steps": 20})
    return project


def standing(project):
    return project.answers()[["id", "kind"]].to_numpy().tolist()


def test_a_change_and_a_retraction_each_take_one_undo(project):
    first = project.answer(0, 1, "must")
    second = project.change_answer(first, "cannot", key="k")
    assert project.change_answer(first, "cannot", key="k") == second
    project.retract(second)
    seen = [standing(project) for step in [project.undo] * 3 + [project.redo] * 3 if step()]
    was, became = [[first, "must"]], [[second, "cannot"]]
    assert seen == [became, was, [], was, became, []]
    with pytest.raises(LinkwiseError, match="has changed that answer"):
        project.change_answer(first, "should")


def test_cannot_links_that_need_more_clusters_are_a_contradiction(project):
    project.answer(30, 31, "cannot")
    joining = project.answer(3, 6, "must")
    crowd = [
        project.answer(a, b, "cannot") for a, b in [*combinations(range(3), 2), (0, 3), (1, 3)]
    ]
    assert project.conflicts() == []
    crowd.append(project.answer(2, 6, "cannot"))
    assert project.conflicts() == [[joining, *crowd]]
    project.configure(clusters=4)
    assert project.conflicts() == []


def test_an_odd_ring_of_cannot_links_does_not_fit_two_clusters():
    ring = Answers.of((n, n, (n + 1) % 5, "cannot") for n in range(5))
    assert (pair_conflicts(ring, 2), pair_conflicts(ring, 3)) == ([[0, 1, 2, 3, 4]], [])


def test_crowding_agrees_with_trying_every_colouring():
    rng, colourings = np.random.default_rng(0), np.array([*product(range(3), repeat=7)])

    def fits(edges):
        return np.all([colourings[:, a] != colourings[:, b] for a, b in edges], axis=0).any()

    for _ in range(60):
        edges = [edge for edge in combinations(range(7), 2) if rng.random() < 0.6]
        crowd = crowded_edges(edges, 3)
        assert bool(crowd) != fits(edges) and set(crowd) <= set(edges)
        assert not crowd or not fits(crowd)


def test_mistaken_answers_rank_first_without_a_refinement(project):
    for a in range(0, 40):
        project.answer(a, a + 40 + a % 2 * 2, "must" if a % 2 else "cannot")
    wrong = {project.answer(90, 91, "must"), project.answer(100, 103, "cannot")}
    project.answer(5, 6, "unsure")
    suspects = project.suspects()
    assert (set(suspects["id"][:2]), len(suspects)) == (wrong, 42)
    assert suspects["mistaken"][1] > 0.5 > suspects["mistaken"][2]


def test_a_return_restores_clusters_map_answers_and_settings_and_can_be_undone(project):
    kept = project.answer(0, 3, "must")
    project.refine()
    labels, places = project.labels(), project.coordinates()
    project.answer(1, 2, "cannot")
    project.merge(labels[0], labels[1])
    project.configure(overrides={"steps": 30})
    project.refine()
    moved = project.moved_between(2, 3)
    assert moved["row"].tolist() == [*range(1, 120, 3)]
    assert set(zip(moved["before"], moved["after"], strict=True)) == {(labels[1], labels[0])}

    assert project.return_to(2).number == 4
    np.testing.assert_array_equal(project.coordinates(), places)
    assert (project.labels().tolist(), standing(project)) == (labels.tolist(), [[kept, "must"]])
    assert (project.settings.clusters, project.settings.overrides) == (3, {"steps": 20})
    history = project.history()
    assert history[["answers", "fixes", "clusters"]].to_numpy().tolist() == [
        [0, 0, 3], [1, 0, 3], [2, 1, 2], [1, 0, 3],
    ]  # fmt: skip
    assert history["copy_of"][3] == 2 and history["acc"].round(2).tolist() == [1, 1, 0.67, 1]

    project.undo()
    assert (len(project.answers()), len(project.fixes()), project.refine().clusters) == (2, 1, 2)
    project.return_to(1)
    assert (len(project.answers()), len(project.fixes()), project.refine().clusters) == (0, 0, 3)


def test_only_the_first_the_recent_and_the_pinned_versions_stay_whole(project, monkeypatch):
    monkeypatch.setattr(versions, "RECENT_KEPT", 2)
    project.refine()
    project.pin(2)
    for _ in range(4):
        project.refine()
    assert project.history()["restorable"].tolist() == [True, True, False, False, True, True]
    assert len(project.moved_between(3, 4)) == 0
    for refused in (project.return_to, project.pin):
        with pytest.raises(LinkwiseError, match="Only the labels"):
            refused(3)
    with pytest.raises(LinkwiseError, match="no version 9"):
        project.return_to(9)
    project.pin(2, False)
    project.refine()
    assert not project.history()["restorable"][1]


def test_the_advice_to_stop_comes_once_answers_change_nothing(project):
    advice = []
    for start in (0, 30):
        advice.append(project.advice())
        for row in range(start, start + 30):
            project.answer(row, row + 60, "must")
        project.refine()
    assert [each.stop for each in [*advice, project.advice()]] == [False, False, True]
    assert (advice[1].recent_answers, advice[1].recently_moved) == (30, 0)


def test_the_advice_counts_assignments_but_no_doubts_and_looks_back_past_an_append(project, blobs):
    labels = project.labels()
    for row in range(30):
        project.answer(row, row + 60, "unsure")
        project.assign(row, labels[row])
    project.append(blobs[:6])
    project.refine()
    advice = project.advice()
    assert (advice.stop, advice.recent_answers, advice.recently_moved) == (False, 30, 0)


@pytest.mark.parametrize(
    ("doubt", "short", "long", "stop"),
    [
        (0.01, 0.005, 0.2, True),
        (0.01, 0.02, 0.2, False),
        (0.2, 0.005, 0.2, False),
        (0.2, 0.005, 0.008, True),
        (None, 0.0, 0.1, False),
    ],
)
def test_stopping_needs_still_clusters_and_either_little_doubt_or_a_long_wait(
    doubt, short, long, stop
):
    assert advise(200, doubt, lambda back: (back, short if back < 100 else long)).stop == stop


def test_advice_outlasts_a_version_that_is_published_while_it_reads(refined_folder, monkeypatch):
    project, other = Project.open(refined_folder), Project.open(refined_folder)
    history = project._store.versions.history

    def history_then_publish():
        entries = history()
        other.refine()
        return entries

    monkeypatch.setattr(project._store.versions, "history", history_then_publish)
    assert not project.advice().stop
