"""True labels feed only the scores. Where they have shaped a version, it says so."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from linkwise import Project
from linkwise.core.cli import main
from linkwise.core.experiments import adoption, running
from linkwise.core.experiments.design import Design, learns_from_labels
from linkwise.core.experiments.manager import ExperimentManager

from ..answering import review

FLOWERS, SPECIES = load_iris(return_X_y=True)
TABLE = pd.DataFrame(FLOWERS, columns=[*"abcd"]).assign(species=SPECIES)
CAVEAT = "learned from the true labels"


@pytest.mark.parametrize("clusters", [None, 3])
def test_shuffled_true_labels_change_neither_the_clusters_nor_the_questions(tmp_path, clusters):
    def play(name, labels):
        table = TABLE.assign(species=labels)
        project = Project.create(tmp_path / name, table, label="species", clusters=clusters)
        project.refine()
        seen = [project.labels().tolist(), project.questions(10)]
        review(project, SPECIES, 10)
        seen += [project.labels().tolist(), project.questions(10), project.advice()]
        return seen, project.scores()["nmi"]

    true, true_score = play("true", SPECIES)
    shuffled, shuffled_score = play("shuffled", np.random.default_rng(0).permutation(SPECIES))
    assert shuffled == true
    assert shuffled_score < 0.1 < 0.6 < true_score


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    """At version 1, with a comparison on simulated answers as experiment 1."""
    folder = tmp_path_factory.mktemp("shared") / "iris"
    Project.create(folder, TABLE, label="species", clusters=3).refine()
    design = Design("compare", ("dec", "guided"), simulated=60, epochs=1, steps=1)
    running.run(ExperimentManager(folder).create(design))
    return folder


@pytest.fixture
def folder(compared, tmp_path):
    return shutil.copytree(compared, tmp_path / "iris")


def adopt(folder, number, method):
    manager = ExperimentManager(folder)
    return adoption.adopt(manager.store, manager.get(number), method)


def test_a_run_on_simulated_answers_marks_every_version_that_descends_from_it(folder, caplog):
    project = Project.open(folder)
    project.scores()
    assert CAVEAT not in caplog.text
    assert adopt(folder, 1, "guided").learned_from_labels
    project.scores()
    assert CAVEAT in caplog.text

    project.answer(0, 1, "must")
    project.refine()
    project.undo()
    project.configure(clusters=4)
    project.refine()
    project.append(TABLE[:9])
    project.refine()
    assert Project.open(folder).history()["learned_from_labels"].tolist() == [False] + [True] * 4


def test_the_mark_follows_a_return_and_ends_with_a_run_that_used_no_labels(folder):
    project = Project.open(folder)
    adopt(folder, 1, "guided")
    assert not project.return_to(1).learned_from_labels
    assert not project.refine().learned_from_labels
    assert project.return_to(2).learned_from_labels
    assert not adopt(folder, 1, "dec").learned_from_labels


def test_a_return_to_an_adopted_run_keeps_the_answers_that_stood_then(folder):
    project = Project.open(folder)
    stood = [project.answer(0, row, "must", by=f"simulated {row}") for row in (1, 2)]
    adopt(folder, 1, "guided")
    project.answer(0, 3, "must")
    project.refine()
    project.return_to(2)
    assert project.answers()["id"].tolist() == stood
    assert project.history()["answers"].tolist() == [0, 2, 3, 2]


def test_the_command_line_says_so_beside_the_scores(folder, capsys):
    assert main(None, ["refine", str(folder)]) == 0
    assert CAVEAT not in capsys.readouterr().out
    assert main(None, ["experiment", "adopt", str(folder), "1", "guided"]) == 0
    assert "true labels have shaped it" in capsys.readouterr().out
    assert main(None, ["refine", str(folder)]) == 0
    assert CAVEAT in capsys.readouterr().out


@pytest.mark.parametrize(
    ("design", "has_labels", "expected"),
    [
        (Design("compare"), True, False),
        (Design("compare", simulated=9), True, True),
        (Design("tune"), True, True),
        (Design("tune"), False, False),
    ],
)
def test_the_tuner_learns_from_labels_only_if_it_chooses_by_them(
    compared, design, has_labels, expected
):
    basis = replace(ExperimentManager(compared).basis(), labelled=150 * has_labels)
    assert learns_from_labels(design, basis, "scdec") == expected
