import io
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn.datasets import load_iris

from linkwise import LinkwiseError, Project
from linkwise.core.cli import main
from linkwise.core.experiments import adoption, running, tables, tuner
from linkwise.core.experiments.design import METHODS, Design
from linkwise.core.experiments.folder import LOCK_FILE, Status
from linkwise.core.experiments.manager import KEPT_WITH_RESULTS, ExperimentManager
from linkwise.core.experiments.schedule import ExperimentProgress
from linkwise.core.experiments.simulation import SimulatedAnswerer
from linkwise.core.experiments.tuner import held_out_agreement, split_held_out
from linkwise.core.records import Answers, GroupQuestion
from linkwise.core.store.locks import holding

# The methods disagree on these flowers, so a result shows which of them made it.
FLOWERS, SPECIES = load_iris(return_X_y=True)
PAIRS = SimulatedAnswerer(SPECIES).answer_random_pairs(40, seed=5)
SHORT = {"epochs": 1, "steps": 1}


def create(folder, label):
    project = Project.create(folder, FLOWERS, clusters=3, label=label)
    for a, b, kind in zip(PAIRS.a, PAIRS.b, PAIRS.kinds.tolist(), strict=True):
        project.answer(a, b, kind)
    return project


def carry_out(folder, kind, **design):
    """In this process, which has loaded PyTorch already."""
    experiment = ExperimentManager(folder).create(Design(kind, **{**SHORT, **design}))
    running.run(experiment)
    assert (experiment.status().state, experiment.status().message) == ("done", "")
    return experiment


def command(*words):
    return main(None, ["experiment", *map(str, words)])


def losses(run):
    return [point["loss"] for point in run.training]


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    """At version 1, with every method compared on its answers as experiment 1."""
    folder = tmp_path_factory.mktemp("shared") / "iris"
    create(folder, SPECIES).refine()
    carry_out(folder, "compare")
    return folder


@pytest.fixture
def folder(compared, tmp_path):
    return shutil.copytree(compared, tmp_path / "iris")


@pytest.fixture(scope="module")
def runs(compared):
    return {run.method: run for run in ExperimentManager(compared).get(1).runs()}


def test_comparison_runs_every_method_and_leaves_the_project_alone(compared, runs):
    assert tuple(runs) == METHODS
    assert runs["guided"].scores["acc"] > runs["kmeans"].scores["acc"]
    assert len(Project.open(compared).history()) == 1


@pytest.mark.parametrize("method", ["dec", "idec", "sdec", "scdec"])
def test_curve_goes_from_the_shared_pretraining_to_the_result(runs, method):
    first, *_, last = runs[method].training
    assert (first["step"], first["nmi"]) == (0, pytest.approx(runs["ae-km"].scores["nmi"]))
    assert last["nmi"] == runs[method].scores["nmi"]
    assert last["loss"] != first["loss"]


def test_true_labels_change_the_scores_and_not_the_training(tmp_path, runs):
    create(tmp_path / "p", np.random.default_rng(0).permutation(SPECIES))
    (run,) = carry_out(tmp_path / "p", "compare", methods=("sdec",)).runs()
    assert losses(run) == losses(runs["sdec"])
    assert run.scores["nmi"] < 0.1 < runs["sdec"].scores["nmi"]


def test_summary_is_the_mean_and_deviation_of_the_runs(folder, capsys):
    carry_out(folder, "compare", methods=("km-cst",), seeds=3, simulated=150, wrong=0.2)
    assert command("show", folder, 2, "--what", "runs") == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert table["seed"].tolist() == [0, 1, 2]
    assert table["nmi"].nunique() > 1
    assert command("show", folder, 2) == 0
    printed = capsys.readouterr().out
    assert f"{100 * table['nmi'].mean():.1f} ± {100 * table['nmi'].std():.1f}" in printed
    assert "150 simulated answers, about 20% wrong" in printed


@pytest.mark.parametrize(
    ("setting", "values"),
    [
        ("lambda", (0, 1)),
        ("gamma", (-1, 1)),
        ("m", (1.5, 3)),
        ("pairs", (5, 40)),
        ("batch", (8, 64)),
        ("epochs", (1, 2)),
    ],
)
def test_each_swept_setting_reaches_the_training(folder, runs, setting, values):
    low, high = carry_out(folder, "sweep", setting=setting, values=values).runs()
    assert losses(low) != losses(high)
    if setting == "lambda":
        assert losses(low) == pytest.approx(losses(runs["dec"]))


def test_value_that_diverges_is_reported_and_the_sweep_goes_on(folder):
    sweep = carry_out(folder, "sweep", setting="lambda", values=(0, 1e6), steps=12)
    calm, wild = tables.summary(sweep, sweep.runs())["Seeds"]
    assert (calm, wild) == ("1", "0, and 1 diverged")


def test_simulated_answers_err_at_the_chosen_rate_and_skip_unlabelled_rows():
    truth = np.where(np.arange(150) < 20, -1, SPECIES)
    answers = SimulatedAnswerer(truth, 0.2).answer_random_pairs(4000, seed=0)
    assert min(answers.a.min(), answers.b.min()) == 20
    assert (answers.a != answers.b).all()
    assert np.mean(~answers.hold_in(truth)) == pytest.approx(0.2, abs=0.02)


def test_tuner_sets_one_value_at_a_time_and_keeps_the_best():
    best = {"epochs": 20, "m": 1.5, "gamma": -10, "pairs": 50}  # the batch size makes no odds

    def score(variation):
        return -sum(abs(variation[name] - value) for name, value in best.items())

    turns = list(tuner.turns(Design("tune", simulated=100, epochs=10), score))
    assert [turn.setting for turn in turns] == ["epochs", "m", "gamma", "pairs", "batch"]
    assert {(tried["epochs"], tried["m"]) for tried in turns[2].tried} == {(20, 1.5)}
    assert turns[-1].kept == {**best, "batch": 256}


def test_held_out_pairs_are_never_trained_on_even_when_answered_twice():
    given = zip(PAIRS.a, PAIRS.b, PAIRS.kinds, strict=True)
    twice = Answers.of(row for a, b, kind in given for row in [(0, a, b, kind), (0, b, a, kind)])
    taught, held = split_held_out(twice, seed=0)
    assert len(taught) > len(held) > 0
    assert not {*zip(taught.a, taught.b, strict=True)} & {*zip(held.a, held.b, strict=True)}
    assert held_out_agreement(held, SPECIES) == 1
    assert held_out_agreement(held, np.zeros(150, int)) == 0.5


def test_tuner_without_true_labels_scores_on_held_out_answers(tmp_path, capsys):
    create(tmp_path / "p", None)
    assert command("compare", tmp_path / "p") == 2
    assert "needs true labels" in capsys.readouterr().err
    tuning = carry_out(tmp_path / "p", "tune", steps=1)
    scores = [run.scores["held-out"] for run in tuning.runs()]
    assert scores[adoption.adoptable(tuning)["scdec"]] == max(scores) > min(scores)
    assert command("show", tmp_path / "p", 1) == 0
    assert "two thirds of your answers" in capsys.readouterr().out


@pytest.mark.parametrize("method", ["idec", "scdec"])
def test_adopted_result_is_the_current_version_and_labels_new_rows(folder, runs, method):
    assert command("adopt", folder, 1, method) == 0
    project = Project.open(folder)
    assert project.scores() == pytest.approx(runs[method].scores)
    assert project.scores() != pytest.approx(runs["guided"].scores)
    assert project.predict(FLOWERS).tolist() == project.labels().tolist()
    assert (project.settings.method, len(project.answers())) == (method, len(PAIRS))
    assert len(project.questions(3)) == 3


def test_adopting_is_refused_while_it_would_break_a_fix(folder, capsys):
    project = Project.open(folder)
    for fix in (lambda: project.lock(0), lambda: project.set_aside([3, 4], exact=True)):
        receipt = fix()
        assert command("adopt", folder, 1, "dec") == 2
        assert "would break your fixes" in capsys.readouterr().err
        assert (len(project.history()), project.settings.method) == (1, "guided")
        project.retract(receipt.id)
    assert command("adopt", folder, 1, "dec") == 0


def test_adopting_keeps_named_groups_and_assigned_rows_or_is_refused(folder):
    project, manager = Project.open(folder), ExperimentManager(folder)
    project.rename(setosa := project.labels()[0], "Setosa")
    project.assign(100, "Setosa")
    project.refine()
    adoption.adopt(manager.store, manager.get(1), "guided")
    assert (project.labels()[[0, 100]].tolist(), project.names()[setosa]) == (
        [setosa] * 2,
        "Setosa",
    )

    project.configure(clusters=None)
    project.assign([60, 120, 1], "Odd ones")
    versions = project.refine().number
    with pytest.raises(LinkwiseError, match="would break up your group"):
        adoption.adopt(manager.store, manager.get(1), "guided")
    assert len(project.history()) == versions


def test_the_simulated_answerer_counts_the_effort_and_errs_towards_the_offered(refined_folder):
    project, truth = Project.open(refined_folder), np.arange(120) % 3
    ants, bees = project.labels()[:2].tolist()
    project.rename(ants, "ANT")
    careful, careless = (
        SimulatedAnswerer(truth, each, 0, ["ant", "bee", "cat"]) for each in (0, 1)
    )
    offers = {0: [ants, bees], 1: [ants, bees], 2: [ants, bees]}
    assert [careful.assign(project, GroupQuestion(*each, "")) for each in offers.items()] == [
        1,
        2,
        3,
    ]
    project.refine()
    careless.assign(project, GroupQuestion(3, [ants, project.labels()[2], project.labels()[1]], ""))
    assert project.assignments()["group"].tolist() == ["ANT", "bee", "cat", "cat"]


def test_comparison_counts_clusters_after_the_fixes_and_says_that_it_uses_none(folder):
    project, manager = Project.open(folder), ExperimentManager(folder)
    project.merge(0, 1)
    experiment = carry_out(folder, "compare", methods=("dec",))
    assert "2 clusters" in tables.conditions(experiment)
    assert "fixes are not used" in tables.conditions(experiment)
    project.undo()
    version = adoption.adopt(manager.store, experiment, "dec")
    assert project.settings.clusters == version.clusters == 2
    assert not manager.store.log.work_after(version.last_event).fixes  # it claims no fix


def test_demo_answers_in_a_copy_that_keeps_the_fixes(folder):
    project = Project.open(folder)
    project.set_aside([3, 4], exact=True)
    project.refine()
    demo = carry_out(folder, "demo", simulated=3)
    copy = Project.open(demo.copy_folder)
    added, assigned = copy.answers().iloc[len(PAIRS) :], copy.assignments()
    assert [*added["by"], *assigned["by"]] == ["simulated"] * 3
    (row,) = assigned["row"]
    assert copy.names()[copy.labels()[row]] == str(SPECIES[row])
    assert (added["kind"] == "must").tolist() == (SPECIES[added.a] == SPECIES[added.b]).tolist()
    assert np.flatnonzero(copy.labels() < 0).tolist() == [3, 4]
    assert [run.scores for run in demo.runs()] == [project.scores(), copy.scores()]
    assert (len(project.answers()), len(project.history())) == (len(PAIRS), 2)


def test_only_the_latest_comparisons_keep_their_networks(folder):
    manager = ExperimentManager(folder)
    for _ in range(KEPT_WITH_RESULTS):
        assert adoption.adoptable(manager.get(1))
        manager.create(Design("compare"))
    assert not adoption.adoptable(manager.get(1))
    assert len(manager.get(1).runs()) == len(METHODS)


def test_refinement_lock_is_free_while_an_experiment_trains(folder, monkeypatch):
    lock, seen = ExperimentManager(folder).store.refinement_lock, []

    def look(*_progress):
        with holding(lock, wait=False) as is_free:
            seen.append(is_free)

    monkeypatch.setattr(ExperimentProgress, "__call__", look)
    carry_out(folder, "compare", methods=("dec",))
    assert {*seen} == {True}


def test_an_experiment_far_behind_its_estimate_has_a_reason(folder):
    manager = ExperimentManager(folder)
    experiment = manager.create(Design("compare", ("kmeans",)))
    with holding(experiment.folder / LOCK_FILE):  # as its process does
        experiment.report(Status(fraction=0.5, seconds_left=1))
        assert manager.reason_for_delay(experiment) is None
        experiment.report(Status(fraction=0.5, seconds_left=600))
        assert "going slowly" in manager.reason_for_delay(experiment)


def test_one_experiment_runs_at_a_time_until_it_is_cancelled(folder):
    manager, endless = (
        ExperimentManager(folder),
        Design("compare", ("idec",), seeds=20, epochs=1000),
    )
    experiment = manager.start(endless)
    try:
        with pytest.raises(LinkwiseError, match="Experiment 2 is still running"):
            manager.start(endless)
    finally:
        experiment.cancel()
    assert (experiment.status().state, manager.running()) == ("cancelled", None)


def test_killed_experiment_is_interrupted_and_goes_on_after_its_last_run(folder, runs, wait_for):
    experiment = ExperimentManager(folder).start(Design("compare", ("kmeans", "dec"), **SHORT))
    (child,) = [
        each for each in psutil.Process().children() if str(experiment.folder) in each.cmdline()
    ]
    child.kill()
    wait_for(lambda: experiment.status().state == "interrupted")
    experiment.add_run(earlier := replace(runs["kmeans"], seconds=-1))
    running.run(experiment)
    assert experiment.runs()[0] == earlier
    assert [losses(run) for run in experiment.runs()[1:]] == [losses(runs["dec"])]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("compare --methods dbscan", "must be one of kmeans"),
        ("compare --wrong 0.1", "how many answers to simulate"),
        ("compare --simulate 9 --wrong nan", "from 0 to 0.5"),
        ("sweep gamma --methods sdec", "does nothing to SDEC"),
        ("sweep pairs --values 41", "from 0 to 40"),
        ("sweep m --values one", "not numbers"),
        ("resume 1", "is finished"),
        ("adopt 7 dec", "no experiment 7"),
    ],
)
def test_mistake_names_its_cause_and_starts_nothing(compared, capsys, words, cause):
    action, *rest = words.split()
    assert command(action, compared, *rest) == 2
    assert cause in capsys.readouterr().err
    assert ExperimentManager(compared).numbers() == [1]
