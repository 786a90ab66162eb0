import numpy as np
import pytest

from linkwise.core.data.features.words import Words
from linkwise.core.grouping.descriptions import Descriptions
from linkwise.core.grouping.diffusion import Space
from linkwise.core.grouping.examples import Examples
from linkwise.core.grouping.nearest import nearest
from linkwise.core.grouping.view_weights import PRIOR, ViewWeights
from linkwise.core.grouping.views import View, cluster_views, graph_view, views_of

RNG = np.random.default_rng(0)
POINTS = RNG.normal(size=(200, 5)).astype(np.float32)
SPACE = Space(POINTS, nearest(POINTS, POINTS, 16)[:, 1:])
TEXTS = [" ".join(RNG.choice(["knee", "kneel", "hand", "handle", "slip"], 3)) for _ in POINTS]
EXAMPLES = Examples.single(np.arange(24), np.arange(24) % 3, 1)


def views_for(examples):
    described = Descriptions(POINTS, Words.of(TEXTS))
    found = [graph_view(SPACE, examples)[0], *cluster_views(np.arange(200) % 7, examples)]
    return {each.name: each for each in [*found, *views_of(SPACE, described, examples)]}


@pytest.mark.parametrize("name", ["features", "words", "cluster", "unreached", "sizes"])
def test_a_view_scores_each_example_as_it_would_without_it(name):
    left_out = views_for(EXAMPLES)[name].left_out
    for row in (0, 7, 23):
        scores = views_for(EXAMPLES[EXAMPLES.rows != row])[name].scores()
        np.testing.assert_allclose(left_out[row], scores[row % len(scores)], atol=1e-4)


def test_an_example_does_not_hear_itself_through_the_graph():
    alone = Examples.single(np.array([0, 1]), np.array([0, 1]), 1)
    view = graph_view(SPACE, alone)[0]
    assert view.left_out.diagonal().max() < 1e-3 < view.scores()[:2].diagonal().min()


def test_the_view_that_foresees_the_examples_gains_weight_and_noise_loses_it():
    examples = Examples.single(np.arange(120), np.arange(120) % 3, 1)
    telling = 0.5 * examples.marks + RNG.normal(0, 0.1, examples.marks.shape)
    views = [View("words", telling, None), View("features", RNG.normal(size=telling.shape), None)]
    weights = ViewWeights.fit(views, examples).weights
    assert weights["words"] > 3 * PRIOR["words"][0]
    assert weights["features"] < 0.2 * PRIOR["features"][0]


def test_of_many_examples_the_single_answers_and_every_group_are_fitted():
    groups, is_bulk = np.r_[np.zeros(500, int), [1] * 5, [0] * 20], np.arange(525) < 505
    fitted = Examples(np.arange(525), groups, np.ones(525), is_bulk, most_fitted=40).fitted
    assert len(fitted) == 40
    assert set(range(500, 525)) <= set(fitted)


def test_words_are_alike_by_their_letters_in_any_case_and_new_texts_may_have_none():
    words = Words.of(["left Knee", "both knees", "the hand", "the hands", "膝 が 痛い", "膝 の 傷"])
    alike = (words.vectors() @ words.vectors().T).toarray()
    assert min(alike[0, 1], alike[2, 3], alike[4, 5]) > 0.3 > max(alike[0, 2], alike[0, 4])
    assert not Words.of(["", "?"], words.rarity).vectors().count_nonzero()


def test_many_groups_of_one_row_in_a_column_say_no_more_of_unknown_groups_than_one_does():
    def chance_of_none(singles):
        groups = np.r_[np.arange(singles), np.repeat(np.arange(singles, 60), 2)]
        ones = np.ones(len(groups))
        examples = Examples(np.arange(len(groups)), groups, ones, is_bulk=ones > 0)
        none = [*cluster_views(np.zeros(len(groups), int), examples)][-1:]
        return ViewWeights.fit(none, examples).chances(none)[0, -1]

    assert chance_of_none(0) < chance_of_none(1) == pytest.approx(chance_of_none(30), abs=0.01)
