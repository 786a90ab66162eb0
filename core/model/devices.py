"""Where the networks run, and what happens when a GPU does not work or runs out of memory."""

import os
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

import torch

from ..errors import LinkwiseError, report

Result = TypeVar("Result")

_CPU = torch.device("cpu")
_SHRINKAGE = 16
# Only PyTorch's own CUDA allocator raises `OutOfMemoryError`. The last is Apple's.
_OUT_OF_MEMORY = ("out of memory", "ALLOC_FAILED", "Invalid buffer size")
_divisor: ContextVar[int] = ContextVar("divisor", default=1)


def run_on(name: str, work: Callable[[torch.device], Result]) -> tuple[Result, str | None]:
    """With a notice, which is also logged, if the CPU had to take a GPU's place."""
    device, passed_over = find_device(name)
    result, overflowed = within_memory(work, device)
    notice = passed_over or overflowed
    return result, notice and report([notice])[0]


def resolve_device(name: str) -> torch.device:
    device, notice = find_device(name)
    report([notice] if notice else [])
    return device


def find_device(name: str) -> tuple[torch.device, str | None]:
    """`auto` is LINKWISE_DEVICE, or else the first GPU that works, or else the CPU.

    The notice says why the CPU was taken on a machine with a GPU.
    """
    if name == "auto":
        name = os.environ.get("LINKWISE_DEVICE") or name
    if name != "auto":
        return _named_device(name), None
    notice = None
    for gpu in _gpus():
        if (fault := _fault_of(gpu)) is None:
            return gpu, None
        notice = f"This ran on the CPU, because the GPU does not work with this PyTorch: {fault}"
    return _CPU, notice


def _named_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
    except RuntimeError:
        raise LinkwiseError(f'Unknown device "{name}". Use auto, cpu, cuda or mps.') from None
    if device.type == "cpu":
        return _CPU
    if torch.device(device.type, device.index or 0) not in _gpus():
        raise LinkwiseError(f'This machine has no device "{name}". Use auto or cpu.')
    if fault := _fault_of(device):
        raise LinkwiseError(
            f'The device "{name}" does not work with this PyTorch: {fault}\n'
            "Use cpu, or install a build of PyTorch that supports it."
        )
    return device


def _gpus() -> list[torch.device]:
    cards = torch.cuda.device_count() if torch.cuda.is_available() else 0
    apple = [torch.device("mps", 0)] * torch.backends.mps.is_available()
    return [torch.device("cuda", index) for index in range(cards)] + apple


@cache
def _fault_of(gpu: torch.device) -> str | None:
    """PyTorch lists a card that it has no kernels for, and fails only once one is to run."""
    try:
        ones = torch.ones(2, 2, device=gpu)
        (ones @ ones).sum().item()
    except Exception as error:  # the driver's errors come under several types
        if not _is_out_of_memory(error):  # which passes, and is dealt with when work is tried
            return str(error).strip().partition("\n")[0] or type(error).__name__
    return None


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
    """Tries the device, then smaller chunks, then the CPU, which it gives a notice of."""
    if device.type == "cpu":
        return work(device), None
    for divisor in (1, _SHRINKAGE):
        token = _divisor.set(divisor)
        try:
            return work(device), None
        except RuntimeError as error:
            if not _is_out_of_memory(error):
                raise
        finally:
            _divisor.reset(token)
        # Here, where the failed attempt's tensors are gone. Apple's allocator does so by itself.
        torch.cuda.empty_cache()
    return work(_CPU), "The GPU ran out of memory, so this ran on the CPU, which is slower."


def _is_out_of_memory(error: Exception) -> bool:
    return any(words in str(error) for words in _OUT_OF_MEMORY)
