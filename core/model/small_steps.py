"""Makes the training steps of a small network quick, which overheads would otherwise dominate."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache

import torch
from torch import Tensor

from .devices import one_thread_an_operation

Step = Callable[[Tensor], Tensor]

_recording_lock = threading.Lock()  # PyTorch records one graph at a time in a process


@contextmanager
def quickened(step: Step, device: torch.device) -> Iterator[Step]:
    """`step` must do the same work for each batch, and keep its state in the same tensors."""
    if device.type == "cuda":
        yield _RecordedStep(step, device)
        return
    was_flushing = not torch.tensor(1e-39).mul(1).item()
    torch.set_flush_denormal(True)  # the moments of a unit that is never active become such numbers
    try:
        with one_thread_an_operation():
            yield step
    finally:
        torch.set_flush_denormal(was_flushing)


class _RecordedStep:
    """A CUDA graph, since launching a step's kernels takes far longer than running them."""

    def __init__(self, step: Step, device: torch.device) -> None:
        self._step, self._device = step, device
        self._recording: tuple[torch.cuda.CUDAGraph, Tensor, Tensor] | None = None
        self._is_first = True

    def __call__(self, batch: Tensor) -> Tensor:
        with torch.cuda.device(self._device):
            if self._is_first:
                self._is_first = False
                with _recording_lock:
                    return self._run_and_record(batch.clone())
            if self._recording is None:
                return self._step(batch)
            graph, given, result = self._recording
            given.copy_(batch)
            graph.replay()
            return result

    def _run_and_record(self, batch: Tensor) -> Tensor:
        """Recording runs nothing, and needs the state that a real step sets up."""
        usual, stream = torch.cuda.current_stream(), _side_stream(self._device)
        stream.wait_stream(usual)
        # Around the recording too, which does not switch back to the usual stream if it fails.
        with torch.cuda.stream(stream):
            first = self._step(batch)
            with suppress(RuntimeError):  # the steps then run as they are, which is only slower
                graph = torch.cuda.CUDAGraph()
                # Another thread may be using the device, as on a Dask worker.
                with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
                    result = self._step(batch)
                self._recording = graph, batch, result
        usual.wait_stream(stream)
        return first


@cache
def _side_stream(device: torch.device) -> torch.cuda.Stream:
    """Always the same one, since each gets a workspace of its own from cuBLAS."""
    return torch.cuda.Stream(device)  # type: ignore[no-untyped-call]
