import numpy as np
import pytest
import torch

from linkwise.core.metrics import accuracy, score
from linkwise.core.model import losses


def tensor(values):
    return torch.tensor(values, dtype=torch.float64)


def test_assignment_is_the_student_t_kernel():
    q = losses.log_assignment(tensor([[0.0, 0.0]]), tensor([[1.0, 0.0], [0.0, 2.0]])).exp()
    assert q[0].tolist() == pytest.approx([5 / 7, 2 / 7])  # 1/2 against 1/5


def test_target_squares_q_and_divides_by_cluster_size():
    p = losses.target_distribution(tensor([[0.8, 0.2], [0.4, 0.6]]))
    assert p.flatten().tolist() == pytest.approx([32 / 35, 3 / 35, 8 / 35, 27 / 35])


def test_distance_term_pulls_links_and_pushes_only_up_to_the_margin():
    z_a, z_b = tensor([[0.0], [0.0], [0.0]]), tensor([[1.0], [1.0], [3.0]])
    terms = losses.distance_term(z_a, z_b, torch.tensor([True, False, False]), margin=2)
    assert terms.tolist() == [0.25, 0.75, 0]


def test_the_printed_distance_term_pushes_without_end():
    z_a, z_b = tensor([[0.0, 0.0]] * 2), tensor([[1.0, 2.0], [3.0, 4.0]])
    terms = losses.distance_term(z_a, z_b, torch.tensor([True, False]), margin=1, reach=None)
    assert terms.tolist() == [5, -25]


def test_kl_is_a_mean_over_rows():
    p, q = tensor([[1.0, 0.0], [0.5, 0.5]]), tensor([[0.5, 0.5], [0.2, 0.8]])
    by_hand = np.log(2) + 0.5 * np.log(2.5) + 0.5 * np.log(0.625)
    assert losses.kl_divergence(p, q.log()).item() == pytest.approx(by_hand / 2)


def test_membership_term_rewards_should_links_and_charges_should_not_links():
    q_a, q_b = tensor([[0.9, 0.1]] * 2), tensor([[0.5, 0.5]] * 2)
    terms = losses.membership_term(q_a.log(), q_b.log(), torch.tensor([True, False]), fuzzifier=2)
    assert terms.tolist() == pytest.approx([-0.205, 0.205])


def test_accuracy_matches_clusters_to_classes_one_to_one():
    truth = np.array([0, 0, 0, 0, 1, 1])
    assert accuracy(truth, np.array([7, 7, 7, 7, 3, 3])) == 1
    assert accuracy(truth, np.array([0, 0, 1, 1, 2, 2])) == pytest.approx(4 / 6)
    assert accuracy(truth, np.zeros(6, int)) == pytest.approx(4 / 6)


def test_scores_leave_out_rows_without_a_true_label():
    assert score(np.array([0, 0, 1, -1]), np.array([5, 5, 2, 5]))["acc"] == 1
    assert score(np.array([-1, -1]), np.array([0, 1])) is None
