"""The benchmark of pairs against "which group?", on made-up rows and made-up curves."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import group_report
from benchmarks.first_versions import first_version, forget_first_versions
from benchmarks.group_peers import GROUP_PEERS, play_group_peer
from benchmarks.group_scenarios import GroupScenario, play_groups
from linkwise import Project
from linkwise.core.model.pretraining import PretrainedModel


def test_first_versions_of_the_same_rows_pretrain_once(tmp_path, blobs, monkeypatch):
    rows = blobs.drop(columns="kind")
    free = first_version(tmp_path, "hwu64", 0, rows, None)
    labels = Project.open(free).labels()
    monkeypatch.delattr(PretrainedModel, "learn")
    assert first_version(tmp_path, "hwu64-parents", 0, rows, None) == free
    assert len(Project.open(first_version(tmp_path, "hwu64", 0, rows, 2)).names()) == 2
    forget_first_versions(tmp_path, "hwu64", 0)
    assert not free.exists()
    assert (Project.open(first_version(tmp_path, "hwu64", 0, rows, None)).labels() == labels).all()


@pytest.mark.parametrize("ask", ["pairs", "rows", "both"])
def test_a_curve_counts_what_the_project_was_told(refined_folder, ask):
    project = Project.open(refined_folder)
    start, end = play_groups(project, np.arange(120) % 3, GroupScenario(ask, effort=25), 0)
    pairs, rows = project.answers(), project.assignments()
    assert (start["effort"], end["answers"], end["assigned"]) == (0, 25, len(rows))
    assert len(pairs) + len(rows) == 25 <= end["effort"] <= len(pairs) + 3 * len(rows)
    assert (pairs["insist"] == (ask == "pairs")).all()
    assert end["acc"] == project.scores()["acc"]


@pytest.mark.parametrize("name", GROUP_PEERS)
def test_a_peer_learns_clear_groups(name):
    truth, peer = np.arange(1200) % 4, GROUP_PEERS[name]
    rows = pd.DataFrame(8 * np.eye(4)[truth] + np.random.default_rng(0).normal(size=(1200, 4)))
    curve = play_group_peer(peer, rows, truth, 0)
    assert curve[0]["effort"] == 3 * 25  # nothing can be offered yet
    assert curve[-1]["answers"] == 300
    assert 0.9 < curve[-1]["acc"] < 1 if peer.wrong else curve[-1]["acc"] > 0.99


def test_the_report_reads_curves_at_equal_effort_and_finds_their_worst_steps():
    def run(scenario, seed, effort_an_answer, acc, moved=0.0):
        answers = 25 * np.arange(len(acc))
        points = {"answers": answers, "effort": effort_an_answer * answers, "acc": acc}
        rest = {"moved": moved, "clusters": 5, "question_s": 0.02, "refine_s": 1}
        return pd.DataFrame(points | rest).assign(set="made-up", seed=seed, scenario=scenario)

    runs = [
        run("pairs", 0, 1, [50, 10, 10, 10, 10]),
        run("pairs-long", 0, 1, [50, 46, 60, 70, 80], [np.nan, 0.5, 0.4, 0.03, 0.01]),
        run("pairs", 1, 1, [52, 50, 60, 70, 82], [np.nan, 0.5, 0.4, 0.01, 0.02]),
        run("rows", 0, 3, [50, 60, 90, 91, 92]),
    ]
    lines = group_report.tables(pd.concat(runs, ignore_index=True)).splitlines()
    acc, _, at_efforts, steadiness = (each for each in lines if each.startswith("| made-up"))
    assert acc == "| made-up | 51.0 ± 1.4 | 81.0 ± 1.4 | 92.0 |"
    assert at_efforts == "| made-up | 81.0 ± 1.4 | 70.0 | 92.0 |"
    assert steadiness.startswith("| made-up | 3.0 | 3.0 | 20.0 |")
