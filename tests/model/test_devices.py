"""Choosing a device and giving way to the CPU, on machines with made-up GPUs."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import MagicMock

import pytest
import torch

from linkwise import DEC, Autoencoder, LinkwiseError, Project
from linkwise.core.cli import main
from linkwise.core.errors import DivergedError
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.model import devices, small_steps
from linkwise.core.store.store import Store

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def card(monkeypatch):
    """Every operation on it fails with the message in the list."""
    message, ones = [f"{NO_KERNEL}\nFor debugging, consider ..."], torch.ones

    def failing(*shape, device=None, **options):
        if device is not None and torch.device(device).type == "cuda":
            raise RuntimeError(message[0])
        return ones(*shape, device=device, **options)

    monkeypatch.setattr(devices, "_gpus", lambda: [torch.device("cuda", 0)])
    monkeypatch.setattr(devices, "_fault_of", devices._fault_of.__wrapped__)
    monkeypatch.setattr(torch, "ones", failing)
    monkeypatch.setenv("LINKWISE_DEVICE", "")
    return message


def test_a_card_that_does_not_work_gives_way_to_the_cpu_with_a_notice(card, refined_folder):
    assert Project.open(refined_folder).refine().scores["acc"] == 1
    assert Store(refined_folder).jobs.latest().message.endswith(NO_KERNEL)
    with pytest.raises(LinkwiseError, match=f"does not work with this PyTorch: {NO_KERNEL}"):
        Project.open(refined_folder).configure(device="cuda")


def test_a_card_that_is_only_full_is_still_taken(card):
    card[0] = "CUDA error: out of memory"
    assert devices.find_device("auto") == (torch.device("cuda", 0), None)


def test_the_apps_flag_says_what_auto_means(card, tmp_path):
    found, words = [], ["--device=cpu", f"--home={tmp_path}"]
    main(lambda *_: found.append(devices.find_device("auto")), words)
    assert found == [(torch.device("cpu"), None)]


def test_a_command_sets_the_projects_device_and_undo_takes_that_back(card, refined_folder, capsys):
    assert main(None, ["refine", str(refined_folder), "--device=cuda:1"]) == 2
    assert 'no device "cuda:1"' in capsys.readouterr().err
    assert main(None, ["refine", str(refined_folder), "--device=cpu"]) == 0
    assert not Store(refined_folder).jobs.latest().message
    project = Project.open(refined_folder)
    assert project.settings.device == "cpu"
    Workspace(refined_folder).editor(None).undo()
    assert project.settings.device == "auto"


@pytest.fixture
def faulty_card(monkeypatch):
    """It passes the trial, and fails at all real work, since this PyTorch has no such device."""
    monkeypatch.setattr(devices, "_gpus", lambda: [torch.device("xpu", 0)])
    monkeypatch.setattr(devices, "_fault_of", lambda _gpu: None)
    monkeypatch.setattr(devices, "_failures", {})
    monkeypatch.setenv("LINKWISE_DEVICE", "")


def test_under_auto_any_error_of_a_gpu_leaves_the_job_to_the_cpu(faulty_card, new_folder):
    assert Project.open(new_folder).refine().scores["acc"] == 1
    assert "ran on the CPU, because the GPU failed" in Store(new_folder).jobs.latest().message


def test_the_papers_estimators_give_way_too(faulty_card, blobs, caplog):
    rows, autoencoder = blobs[[*"abcd"]], Autoencoder(widths=(8, 2), epochs=2).fit(blobs[[*"abcd"]])
    devices._failures.clear()
    assert len(DEC(3, autoencoder=autoencoder, max_steps=2).fit(rows).labels_) == 120
    assert caplog.text.count("the GPU failed") == 2


@pytest.mark.parametrize(
    ("name", "error", "tries"),
    [("xpu", ValueError, 1), ("auto", LinkwiseError, 1), ("auto", DivergedError, 2)],
)
def test_an_error_of_the_work_or_of_a_named_gpu_is_raised(faulty_card, name, error, tries):
    tried = []

    def work(device):
        tried.append(device)
        raise error

    with pytest.raises(error):
        devices.run_on(name, work)
    assert (len(tried), devices._failures) == (tries, {})


def test_threads_take_turns_at_apples_gpu(monkeypatch):
    monkeypatch.setattr(devices, "find_device", lambda _name: (torch.device("mps"), None))
    both = threading.Barrier(2, timeout=0.2)

    def wait_for_the_other(_device):
        with pytest.raises(threading.BrokenBarrierError):
            both.wait()

    with ThreadPoolExecutor(2) as threads:
        assert len([*threads.map(devices.run_on, ["mps"] * 2, [wait_for_the_other] * 2)]) == 2


def test_a_long_product_on_apples_gpu_is_summed_in_parts():
    sides = []

    class OnApple(torch.Tensor):
        device = torch.device("mps")

        def __matmul__(self, other):
            sides.append(len(other))
            return super().__matmul__(other)

    left, right = torch.rand(16, 40_000), torch.rand(40_000, 16)
    found = devices.product(left.as_subclass(OnApple), right).as_subclass(torch.Tensor)
    assert max(sides) < 32_767 and torch.allclose(found, left @ right)


def test_steps_run_as_they_are_if_a_graph_cannot_be_recorded(monkeypatch):
    def fail_to_record(*_, **__):
        assert small_steps._recording_lock.locked()
        raise RuntimeError("operation not permitted when stream is capturing")

    monkeypatch.setattr(torch, "cuda", MagicMock(graph=fail_to_record))
    monkeypatch.setattr(small_steps, "_side_stream", MagicMock())
    with small_steps.quickened(lambda batch: 2 * batch, torch.device("cuda")) as step:
        assert [step(torch.tensor(each)).item() for each in (1, 2, 3)] == [2, 4, 6]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="runs a shell script")
def test_the_gpus_checks_fail_without_one():
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    settings = os.environ | {"LINKWISE_DEVICE": "cpu", "PATH": path}
    script = Path(__file__).parents[2] / ".ci" / "gpu"
    ended = subprocess.run(script, env=settings, capture_output=True, text=True)
    assert ended.returncode == 1 and "no working GPU" in ended.stderr
