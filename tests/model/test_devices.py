"""Choosing a device, on a machine with a made-up card that PyTorch has no kernels for."""

import pytest
import torch

from linkwise import LinkwiseError, Project
from linkwise.core.cli import main
from linkwise.core.hosting.workspace import Workspace
from linkwise.core.model import devices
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
