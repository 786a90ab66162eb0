"""These share a real scheduler and two workers on loopback. Those that need both come first."""

import json
import shutil
import socket
import subprocess
import sys
from contextlib import closing, nullcontext
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from distributed import Client
from sklearn.datasets import make_blobs

from linkwise import LinkwiseError, Project, on_dask
from linkwise.core.cli import main
from linkwise.core.data.features import new_rows
from linkwise.core.data.features.pretrained import TEXT_ENCODER
from linkwise.core.experiments import running
from linkwise.core.experiments.design import Design
from linkwise.core.experiments.manager import ExperimentManager
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.jobs.dask import connection, task
from linkwise.core.jobs.dask.calls import Call, Machine, Shared, fastest
from linkwise.core.jobs.dask.encoders import DistributedEncoders
from linkwise.core.jobs.processes import Supervisor
from linkwise.core.jobs.refining import refine_holding_lock
from linkwise.core.model import encoders
from linkwise.core.records import no_progress
from linkwise.core.store.store import Store

pytestmark = pytest.mark.slow


LOOPBACK = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"


class Cluster:
    def __init__(self, client, processes):
        self.client, self.processes, self.address = client, processes, client.scheduler.address

    def sendings(self):
        return sum(event.get("action") == "scatter" for _, event in self.client.get_events("all"))

    def on_each(self, look):
        return self.client.run(lambda dask_worker: look(dask_worker.state))

    def tasks_done(self):
        return np.array([*dict(sorted(self.on_each(lambda s: s.executed_count).items())).values()])

    def busy(self):
        return [each for each, count in self.on_each(lambda s: s.executing_count).items() if count]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, wait_for):
    folder, processes = tmp_path_factory.mktemp("cluster"), []

    def start(words):
        command = [sys.executable, "-m", "dask", *words.split(), *LOOPBACK.split()]
        processes.append(subprocess.Popen(command, cwd=folder))

    try:
        start("scheduler --port 0 --scheduler-file at.json")
        file = folder / "at.json"
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        for number in (1, 2):
            start(f"worker {address} --name {number} --nthreads 1 --no-nanny --local-directory .")
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=300)
            yield Cluster(client, processes)
    finally:
        for process in processes:
            process.kill()
            process.wait()


def assert_same_version(folder, other):
    ours, theirs = (Store(each).versions for each in (folder, other))
    assert ours.current() == theirs.current()
    found, expected = (each.clustering(each.current()) for each in (ours, theirs))
    np.testing.assert_array_equal(found.labels, expected.labels)
    np.testing.assert_allclose(found.embedding, expected.embedding, atol=1e-4)


def test_refinements_match_local_ones_and_the_data_travels_once(cluster, refined_folder, tmp_path):
    Project.open(refined_folder).answer(0, 1, "must")
    local = shutil.copytree(refined_folder, tmp_path / "local")
    sent, done = cluster.sendings(), cluster.tasks_done()
    for _ in range(2):  # each with a connection of its own
        assert main(None, ["refine", str(refined_folder), "--scheduler", cluster.address]) == 0
        Project.open(local).refine()
    assert_same_version(refined_folder, local)
    assert cluster.sendings() - sent == 2  # the features and the start
    assert sorted(cluster.tasks_done() - done) == [0, 2]


def test_the_values_used_last_stay_on_the_cluster(cluster, monkeypatch):
    monkeypatch.setattr(connection, "_DATASETS_KEPT", 2)
    sent = cluster.sendings()
    with closing(connection.Connection(cluster.address)) as dask:
        for name in "azayaxa":
            dask.run(Call("{n}".format, {"n": Shared([0], name)}), "cpu", no_progress)
    assert cluster.sendings() - sent == 4
    assert cluster.client.list_datasets() == ("linkwise/a", "linkwise/x")


def test_a_draft_and_an_extended_pretraining_match_local_ones(cluster, tmp_path):
    rows = make_blobs(770, n_features=5, centers=4, random_state=0)[0]
    there = Project.create(tmp_path / "there", rows[:700], clusters=4)
    here = Project.open(shutil.copytree(tmp_path / "there", tmp_path / "here"))
    for project, place in [(there, lambda: on_dask(cluster.address)), (here, nullcontext)]:
        with place():
            refine_holding_lock(project._store)
            project.append(rows[700:])
            project.refine()
    assert_same_version(tmp_path / "there", tmp_path / "here")
    np.testing.assert_array_equal(*(each._store.versions.labels(0) for each in (there, here)))


def test_cancelling_stops_the_worker_and_publishes_nothing(cluster, refined_folder, wait_for):
    project, jobs = Project.open(refined_folder), Store(refined_folder).jobs
    project.configure(overrides={"steps": 10**6})

    def cancel_in_training(_stage, fraction):
        if fraction > 0:
            assert cluster.busy()
            jobs.cancel()

    with on_dask(cluster.address):
        with pytest.raises(LinkwiseError, match="cancelled"):
            project.refine(progress=cancel_in_training)
        wait_for(lambda: not cluster.busy())
    assert (jobs.latest().state, Store(refined_folder).versions.current().number) == (
        "cancelled",
        1,
    )


def test_apply_uses_both_workers_and_keeps_the_order(
    cluster, refined_once, blobs, tmp_path, monkeypatch
):
    monkeypatch.setattr(new_rows, "_MOST_CHUNK_ROWS", 16)
    blobs.assign(a=blobs["a"].mask(blobs.index == 50, 99)).to_csv(tmp_path / "new.csv", index=False)
    words, done = ["apply", str(refined_once), str(tmp_path / "new.csv")], cluster.tasks_done()
    assert main(None, ["--scheduler", cluster.address, *words, str(tmp_path / "there.csv")]) == 0
    assert main(None, [*words, str(tmp_path / "here.csv")]) == 0
    there, here = (pd.read_csv(tmp_path / name) for name in ("there.csv", "here.csv"))
    pd.testing.assert_frame_equal(there, here)
    assert there["unusual"][50]
    assert (shares := cluster.tasks_done() - done).all() and shares.sum() == 8


def test_a_sweep_uses_both_workers_and_pretrains_once(cluster, refined_folder):
    design = Design("sweep", ("sdec",), 1, 9, epochs=1, steps=1, setting="lambda", values=(0, 0.1))
    there, here = (ExperimentManager(refined_folder).create(design) for _ in range(2))
    done = cluster.tasks_done()
    with on_dask(cluster.address):
        running.run(there)
    running.run(here)
    assert (there.status().state, there.status().message) == ("done", "")
    found, expected = ([replace(run, seconds=0) for run in each.runs()] for each in (there, here))
    assert found == expected and found[0].training != found[1].training
    assert sorted(cluster.tasks_done() - done) == [1, 2]


def test_a_killed_worker_loses_nothing_and_one_version_is_published(cluster, new_folder, tmp_path):
    Project.open(local := shutil.copytree(new_folder, tmp_path / "local")).refine()
    killed, sent = [], cluster.sendings()

    def kill_in_training(_stage, fraction):
        if fraction > 0 and not killed and (busy := cluster.busy()):
            name = cluster.client.scheduler_info()["workers"][busy[0]]["name"]
            killed.append(cluster.processes[int(name)])
            killed[0].kill()

    with on_dask(cluster.address):
        Project.open(new_folder).refine(progress=kill_in_training)
    assert killed
    assert_same_version(new_folder, local)
    # The features, the graph and the start, and again what the killed worker had of the first two
    assert 3 <= cluster.sendings() - sent <= 5


def test_a_workers_error_reaches_the_user_as_it_is(cluster, tmp_path):
    rows = np.tile(np.eye(2), (10, 1))
    project = Project.create(tmp_path / "p", rows, clusters=3)
    with on_dask(cluster.address), pytest.raises(LinkwiseError, match="Choose fewer clusters"):
        project.refine()


def test_texts_get_the_same_vectors_and_notes(cluster, sentences, monkeypatch):
    monkeypatch.setattr(encoders, "TEXTS_A_BLOCK", 4)
    texts, done = [*sentences["text"][:6], "Fry the onions. " * 70], cluster.tasks_done()
    there, here = DistributedEncoders("cpu", no_progress), DistributedEncoders("cpu", no_progress)
    with on_dask(cluster.address):
        found = there.texts(TEXT_ENCODER, texts, 7)
    np.testing.assert_allclose(found, here.texts(TEXT_ENCODER, texts, 7), atol=1e-6)
    assert there.notes == here.notes != []
    assert (cluster.tasks_done() - done).sum() == 2


def test_a_worker_with_another_encoder_under_the_same_name_is_refused(cluster):
    there = DistributedEncoders("cpu", no_progress)
    with on_dask(cluster.address):
        own = there.fingerprint("text", TEXT_ENCODER)
        assert len(there.texts(TEXT_ENCODER, ["a text"], 1, expected=own)) == 1
        with pytest.raises(LinkwiseError, match="no longer the one that was used"):
            there.texts(TEXT_ENCODER, ["a text"], 1, expected=replace(own, trial=-own.trial))


def test_the_apps_worker_refines_on_dask_and_says_so(cluster, refined_folder, wait_for):
    supervisor, workspace = Supervisor(refined_folder.parent), Workspace(refined_folder)
    workspace.project.answer(0, 3, "must")
    done = cluster.tasks_done()
    with on_dask(cluster.address):
        supervisor.start()
        try:
            wait_for(lambda: workspace.jobs.latest().state in ("idle", "failed"))
            assert f"of Dask at {cluster.address}" in wait_for(supervisor.device)
        finally:
            supervisor.stop()
    assert (workspace.jobs.latest().message, workspace.version().number) == ("", 2)
    assert (cluster.tasks_done() - done).sum() == 1


def test_workers_with_other_code_are_refused(cluster, monkeypatch):
    monkeypatch.setattr(task, "code_digest", lambda: "other")
    with pytest.raises(LinkwiseError, match="another version"), on_dask(cluster.address):
        pass


def test_a_gpu_is_preferred_unless_the_project_asks_for_the_cpu():
    plain, gpu = Machine("a", 1, "cpu", "CPU"), Machine("b", 1, "cuda", "GPU")
    assert fastest([plain, gpu], "auto") == fastest([plain, gpu], "cuda:0") == [gpu]
    assert fastest([plain, gpu], "cpu") == [plain, gpu]
    assert (fastest([plain], "auto"), fastest([plain], "cuda")) == ([plain], [])


def test_a_missing_scheduler_or_package_is_a_plain_message(refined_once, capsys, monkeypatch):
    def message(address):
        assert main(None, ["refine", str(refined_once), "--scheduler", address]) == 2
        return capsys.readouterr().err

    monkeypatch.setattr(connection, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "No Dask scheduler answers" in message(f"127.0.0.1:{deaf.getsockname()[1]}")
    assert "address is like" in message("")
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install "dask[distributed]"' in message("nowhere")
