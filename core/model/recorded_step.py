"""A training step that a CUDA device records once, and then replays.

The networks are so small that launching a step's kernels takes far longer than running them.
"""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor

Step = Callable[[Tensor], Tensor]


def recorded(step: Step, device: torch.device) -> Step:
    """`step` must do the same work for each batch, and keep its state in the same tensors."""
    return _RecordedStep(step, device) if device.type == "cuda" else step


class _RecordedStep:
    def __init__(self, step: Step, device: torch.device) -> None:
        self._step, self._device = step, device
        self._recording: tuple[torch.cuda.CUDAGraph, Tensor, Tensor] | None = None

    def __call__(self, batch: Tensor) -> Tensor:
        with torch.cuda.device(self._device):
            if self._recording is None:
                return self._run_and_record(batch.clone())
            graph, given, result = self._recording
            given.copy_(batch)
            graph.replay()
            return result

    def _run_and_record(self, batch: Tensor) -> Tensor:
        """Recording runs nothing, and needs the state that a real step sets up."""
        graph, usual = torch.cuda.CUDAGraph(), torch.cuda.current_stream()
        stream = _recording_stream(self._device)
        stream.wait_stream(usual)
        with torch.cuda.stream(stream):
            first = self._step(batch)
            # Not `torch.cuda.graph`, which first empties the allocator's cache.
            graph.capture_begin(capture_error_mode="thread_local")
            try:
                self._recording = graph, batch, self._step(batch)
            finally:
                graph.capture_end()
        usual.wait_stream(stream)
        return first


@cache
def _recording_stream(device: torch.device) -> torch.cuda.Stream:
    """Always the same one, since each gets a workspace of its own from cuBLAS."""
    return torch.cuda.Stream(device)  # type: ignore[no-untyped-call]
