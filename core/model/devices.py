"""Where training runs, and what happens when a GPU runs out of memory."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

import torch

from ..errors import LinkwiseError, report

Result = TypeVar("Result")

_SHRINKAGE = 16
_divisor: ContextVar[int] = ContextVar("divisor", default=1)


def resolve_device(name: str) -> torch.device:
    """`auto` is CUDA or Apple's GPU where there is one, else the CPU."""
    counts = {
        "cuda": torch.cuda.device_count() if torch.cuda.is_available() else 0,
        "mps": int(torch.backends.mps.is_available()),
        "cpu": 1,
    }
    if name == "auto":
        return torch.device(next(kind for kind, count in counts.items() if count))
    try:
        device = torch.device(name)
    except RuntimeError:
        raise LinkwiseError(f'Unknown device "{name}". Use auto, cpu, cuda or mps.') from None
    if (device.index or 0) >= counts.get(device.type, 0):
        raise LinkwiseError(f'This machine has no device "{name}". Use auto or cpu.')
    return device


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return f"GPU ({torch.cuda.get_device_name(device)})"
    return "Apple GPU" if device.type == "mps" else "CPU"


def chunk_rows(on_cpu: int, on_gpu: int, device: torch.device) -> int:
    """A CPU does best with chunks that fit its cache, and a GPU with few large ones."""
    return max((on_cpu if device.type == "cpu" else on_gpu) // _divisor.get(), 1)


def within_memory(
    work: Callable[[torch.device], Result], device: torch.device
) -> tuple[Result, str | None]:
    """Tries the device, then smaller chunks, then the CPU. Logs and returns a notice of that."""
    for divisor in (1, _SHRINKAGE) if device.type != "cpu" else ():
        token = _divisor.set(divisor)
        try:
            return work(device), None
        except RuntimeError as error:
            # Only PyTorch's own CUDA allocator raises `OutOfMemoryError`.
            if "out of memory" not in str(error) and "ALLOC_FAILED" not in str(error):
                raise
        finally:
            _divisor.reset(token)
        torch.cuda.empty_cache()  # here, where the failed attempt's tensors are gone
    notices = ["The GPU ran out of memory, so this ran on the CPU, which is slower."]
    return work(torch.device("cpu")), None if device.type == "cpu" else report(notices)[0]
