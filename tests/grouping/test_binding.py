import numpy as np
import pytest

from linkwise.core.evidence.pair_conflicts import pair_conflicts
from linkwise.core.grouping.binding import bind
from linkwise.core.grouping.cluster_ids import matching_ids, with_new_ids
from linkwise.core.records import Answers


def numbered(*answers):
    return Answers.of((id, *answer) for id, answer in enumerate(answers, 1))


def right_answers(truth, count, rng):
    pairs = [rng.choice(len(truth), 2, replace=False) for _ in range(count)]
    return numbered(*((a, b, "must" if truth[a] == truth[b] else "cannot") for a, b in pairs))


@pytest.mark.parametrize("seed", range(12))
def test_right_answers_all_hold_whatever_the_model_thinks(seed):
    rng = np.random.default_rng(seed)
    clusters = 2 + seed % 4
    answers = right_answers(rng.integers(clusters, size=40), 20 + 8 * seed, rng)
    labels = bind(rng.dirichlet(np.full(clusters, 0.3), 40), answers, rng.random(len(answers)))
    assert answers.hold_in(labels).all()


def test_the_less_sure_row_moves_and_no_other():
    membership = np.array([[0.99, 0.01], [0.4, 0.6], [0.4, 0.6]])
    assert bind(membership, numbered((0, 1, "must")), np.ones(1)).tolist() == [0, 0, 1]


def test_soft_answers_do_not_bind():
    answers = numbered((0, 1, "should"), (0, 2, "should-not"))
    assert bind(np.eye(2)[[0, 1, 0]], answers, np.ones(2)).tolist() == [0, 1, 0]


@pytest.mark.parametrize("doubted", range(3))
@pytest.mark.parametrize("kinds", [("must", "must", "cannot"), ("cannot", "cannot", "cannot")])
def test_the_least_believable_answer_yields(kinds, doubted):
    answers = numbered(*zip((0, 1, 2), (1, 2, 0), kinds, strict=True))
    belief = np.where(np.arange(3) == doubted, 0.3, 0.9)
    holds = answers.hold_in(bind(np.full((3, 2), 0.5), answers, belief))
    assert np.flatnonzero(~holds).tolist() == [doubted]


def test_too_many_clashes_for_the_solver_are_still_mended():
    rng = np.random.default_rng(0)
    answers = numbered(*((row, row + 1, "cannot") for row in range(0, 2000, 2)))
    membership = np.repeat(rng.dirichlet(np.ones(40), 1000), 2, axis=0)
    assert answers.hold_in(bind(membership, answers, np.ones(1000))).all()


def test_a_conflict_is_the_shortest_chain_and_the_cannot_link_against_it():
    long_way = [(0, 5, "must"), (5, 6, "must"), (6, 2, "must")]
    answers = numbered(
        *long_way, (0, 1, "must"), (1, 2, "must"), (0, 2, "cannot"), (0, 9, "cannot")
    )
    assert pair_conflicts(answers) == [[4, 5, 6]]
    assert pair_conflicts(numbered((0, 1, "must"), (0, 1, "should-not"))) == []


def steady_ids(clusters, before, **groups):
    ids = matching_ids(np.array(clusters), max(clusters) + 1, np.array(before), **groups)
    return with_new_ids(ids, np.bincount(clusters), 9).tolist()


def test_a_split_keeps_the_id_on_the_larger_part_and_gives_the_other_a_new_one():
    assert steady_ids([2, 2, 2, 0, 1, 1], [4, 4, 4, 4, 1, 1]) == [9, 1, 4]


def test_a_vanished_clusters_id_does_not_pass_to_a_stranger():
    assert steady_ids([0, 0, 2, 1, 1, 1, 1], [0, 0, 0, 1, 1, 1, 2]) == [0, 1, 9]


def test_a_users_group_takes_over_a_larger_cluster_only_where_an_answer_joins_them():
    merged, before = [0] * 5, [3, 3, 4, 4, 4]
    assert steady_ids(merged, before, held={3}) == [4]
    assert steady_ids(merged, before, held={3}, growing={3}) == [3]
