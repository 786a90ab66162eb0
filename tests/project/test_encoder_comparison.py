import numpy as np
import pytest
from sklearn.datasets import load_digits

from linkwise import Project
from linkwise.core.data.features.pretrained import TEXT_ENCODER
from linkwise.core.model.encoders import PretrainedEncoders
from linkwise.core.project.encoder_comparison import AnsweredRows, compare_encoders
from linkwise.core.records import no_progress
from linkwise.core.store.store import Store

# Each topic's texts share no word. Rows `i` and `i + 5` start with the same one, which misleads.
FOOD = ["fried onions", "boiled carrots", "roast chicken", "tomato soup", "apple pie"]
MONEY = ["loan interest", "bank transfer", "credit card", "tax refund", "mortgage rate"]
FIRST = ["my", "our", "their", "your", "his"]
TEXTS = [f"{word} {text}" for word, text in zip(FIRST * 2, FOOD + MONEY, strict=True)]


def answered_in(folder):
    store = Store(folder)
    return AnsweredRows.of(store.data(), store.log.standing())


def compared(folder, role, *names):
    data = Store(folder).data()
    return compare_encoders(data, answered_in(folder), role, names, "cpu", no_progress)


def test_the_answers_and_not_the_true_labels_pick_the_encoder(tmp_path):
    options = {"roles": {"text": "text"}, "text_encoder": "tfidf", "label": FIRST * 2}
    project = Project.create(tmp_path / "p", TEXTS, **options)
    assigned = [project.assign(range(5), "food"), project.assign(range(5, 10), "money")]
    (tmp_path / "empty").mkdir()
    found = compared(tmp_path / "p", "text", "tfidf", TEXT_ENCODER, str(tmp_path / "empty"))
    assert [*found.scores] == [TEXT_ENCODER, "tfidf"]
    assert found.is_clearly_better(TEXT_ENCODER, "tfidf")
    assert "could not be loaded" in found.problems[0]

    for each in assigned:
        project.retract(each)
    for row in range(5):
        project.answer(row, row + 5, "must")
    assert compared(tmp_path / "p", "text", "tfidf").scores["tfidf"].tolist() == [1] * 10


def test_kept_vectors_serve_until_an_answer_names_a_newer_row(tmp_path, monkeypatch):
    project = Project.create(tmp_path / "p", TEXTS[:8], roles={"text": "text"})
    project.assign(range(5), "food")
    project.revise(text_encoder="tfidf")
    with monkeypatch.context() as patch:
        patch.delattr(PretrainedEncoders, "texts")
        assert compared(tmp_path / "p", "text", TEXT_ENCODER).scores[TEXT_ENCODER].mean() > 0.9
    project.append(TEXTS[8:])
    project.assign([8, 9], "money")
    assert len(compared(tmp_path / "p", "text", TEXT_ENCODER).scores[TEXT_ENCODER]) == 7


def test_pixels_agree_with_right_answers_and_not_with_shuffled_ones(tmp_path):
    digits = load_digits()
    project = Project.create(tmp_path / "p", digits.images[:400])
    shuffled = np.random.default_rng(0).permutation(digits.target[:400])
    for labels, expected in ((shuffled, 0.5), (digits.target[:400], 0.93)):
        for digit in range(10):
            project.assign(labels == digit, str(digit) * 2)
        scores = compared(tmp_path / "p", "image", "pixels").scores["pixels"]
        assert scores.mean() == pytest.approx(expected, abs=0.06)
        assert len(scores) < 250


def test_rows_in_other_or_in_a_lasso_are_not_taken_as_alike(refined_folder):
    project = Project.open(refined_folder)
    project.assign([0, 1, 2], "Other")
    project.move([3, 4], project.labels()[5])
    project.answer(6, 9, "should")
    project.answer(7, 8, "cannot")
    answered = answered_in(refined_folder)
    assert answered.rows[answered.scored].tolist() == [6, 9]
    assert {7, 8} < {*answered.rows}
