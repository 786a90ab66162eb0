"""Refinements on a pretended GPU, which computes on the CPU but is as strict as a real one."""

import numpy as np
import pytest
import torch
from sklearn.datasets import load_digits
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from linkwise import Project
from linkwise.core.jobs.refining import refine_holding_lock
from linkwise.core.model import devices, row_graph, sample

GPU = torch.device("xpu", 0)


def is_there(tensor):
    return getattr(tensor, "is_on_pretended_gpu", False)


class PretendedGpu(TorchFunctionMode):
    operations = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = getattr(function, "__name__", ""), dict(kwargs or {})
        given = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
        if kwargs.get("device") == GPU:
            kwargs["device"] = "cpu"
        elif not any(map(is_there, given)):
            return function(*args, **kwargs)
        elif function == torch.Tensor.device.__get__:
            return GPU
        elif name == "cpu":
            return args[0].clone()
        else:
            assert name not in ("numpy", "__array__"), "NumPy cannot read a GPU's memory"
            # A number, or an index into a tensor on the GPU, may come from the CPU.
            checked = tree_leaves([args[0], args[2:]]) if name.endswith("etitem__") else given
            strays = [e for e in checked if isinstance(e, torch.Tensor) and not is_there(e)]
            assert not any(each.dim() for each in strays), f"{name} mixes devices"
        self.operations += 1
        result = function(*args, **kwargs)
        for each in tree_leaves(tuple(result) if isinstance(result, tuple) else result):
            if isinstance(each, torch.Tensor):
                each.is_on_pretended_gpu = True
        return result


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr(devices, "find_device", lambda name: (GPU, None))
    monkeypatch.setattr(devices, "_failures", {})
    yield PretendedGpu()
    assert devices._failures == {}  # or the CPU has hidden a mistake


def test_the_pretence_notices_what_a_gpu_would(gpu):
    with gpu:
        there = torch.ones(2, device=GPU) * 2
        assert there.device == GPU and there.cpu().numpy().tolist() == [2, 2]
        for mistake in (lambda: there + torch.ones(2), there.numpy, lambda: torch.ones(3)[there]):
            with pytest.raises(AssertionError):
                mistake()


def test_a_draft_answers_and_an_append_stay_on_the_device(gpu, tmp_path, monkeypatch):
    for module in (sample, row_graph):
        monkeypatch.setattr(module, "SAMPLE_ROWS", 700)
    monkeypatch.setattr("linkwise.core.model.pretraining.MOST_STEPS", 110)
    images = load_digits().images[:900]
    project = Project.create(tmp_path / "p", images[:820], clusters=10)
    project.configure(overrides={"steps": 55})
    for b, kind in enumerate(["must", "cannot", "should", "should-not"], 1):
        project.answer(0, b, kind)
    with gpu:
        refine_holding_lock(project._store)
    project.move([7, 8], int(project.labels()[9]))
    project.append(images[820:])
    with gpu:
        project.refine()
    assert gpu.operations > 10_000
    assert np.array_equal(project.predict(images), project.labels())


@pytest.mark.parametrize("method", ["sdec", "scdec", "idec"])
def test_the_papers_methods_stay_on_the_device(gpu, tmp_path, blobs, monkeypatch, method):
    monkeypatch.setattr("linkwise.core.model.pretraining._steps", lambda *_, **__: 12)
    project = Project.create(tmp_path / "p", blobs, clusters=3, method=method)
    project.configure(overrides={"steps": 3})
    project.answer(0, 3, "must")
    project.answer(0, 1, "should-not")
    with gpu:
        project.refine()
    assert gpu.operations > 500
