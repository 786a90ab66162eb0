"""Where the networks run, and what happens when a GPU fails or runs out of memory."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

import torch
from torch import Tensor

from ..errors import DivergedError, LinkwiseError, report
from ..processor import has_bfloat16

Device = torch.device
Result = TypeVar("Result")

# Some of Apple's GPUs get longer sums wrong, without an error: PyTorch's issue 195163.
LONGEST_SUM_ON_MPS = 16_384
CPU = torch.device("cpu")
_SHRINKAGE = 16
# Only PyTorch's own CUDA allocator raises `OutOfMemoryError`. The last is Apple's.
_OUT_OF_MEMORY = ("out of memory", "ALLOC_FAILED", "Invalid buffer size")
_divisor: ContextVar[int] = ContextVar("divisor", default=1)
_mps_lock = threading.RLock()  # it crashes if two threads use it: PyTorch's issue 197805
_failures: dict[torch.device, str] = {}  # at work that the CPU could do


def run_on(name: str, work: Callable[[torch.device], Result]) -> tuple[Result, str | None]:
    """With a notice, which is also logged, if the CPU had to take a GPU's place."""
    result, notice = run_quietly_on(name, work)
    return result, notice and report([notice])[0]


def run_quietly_on(name: str, work: Callable[[torch.device], Result]) -> tuple[Result, str | None]:
    """A full GPU gets smaller chunks, and then gives way. Under `auto` it does so for any error."""
    device, notice = find_device(name)
    if device.type == "cpu":
        return work(device), notice
    for divisor in (1, _SHRINKAGE):
        token = _divisor.set(divisor)
        try:
            with _turn_at(device):
                return work(device), None
        except Exception as error:
            is_refusal = isinstance(error, LinkwiseError) and not isinstance(error, DivergedError)
            if is_refusal or not (name == "auto" or _is_out_of_memory(error)):
                raise
            failure = None if _is_out_of_memory(error) else _first_line(error)
        finally:
            _divisor.reset(token)
        # Here, where the failed attempt's tensors are gone. Apple's allocator does so by itself.
        with suppress(RuntimeError):  # after some errors, CUDA refuses every call
            torch.cuda.empty_cache()
        if failure:
            result = work(CPU)  # first: if this fails too, the GPU was not to blame
            _failures[device] = f"This ran on the CPU, because the GPU failed: {failure}"
            return result, _failures[device]
    return work(CPU), "The GPU ran out of memory, so this ran on the CPU, which is slower."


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
        if fault := _fault_of(gpu):
            notice = (
                f"This ran on the CPU, because the GPU does not work with this PyTorch: {fault}"
            )
        elif not (notice := _failures.get(gpu)):
            return gpu, None
    return CPU, notice


def _named_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
    except RuntimeError:
        raise LinkwiseError(f'Unknown device "{name}". Use auto, cpu, cuda or mps.') from None
    if device.type == "cpu":
        return CPU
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
        with _turn_at(gpu):
            ones = torch.ones(2, 2, device=gpu)
            (ones @ ones).sum().item()
    except Exception as error:  # the driver's errors come under several types
        if not _is_out_of_memory(error):  # which passes, and is dealt with when work is tried
            return _first_line(error)
    return None


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return f"GPU ({torch.cuda.get_device_name(device)})"
    return "Apple GPU" if device.type == "mps" else "CPU"


def chunk_rows(on_cpu: int, on_gpu: int, device: torch.device) -> int:
    """A CPU does best with chunks that fit its cache, and a GPU with few large ones."""
    return max((on_cpu if device.type == "cpu" else on_gpu) // _divisor.get(), 1)


@contextmanager
def one_thread_an_operation() -> Iterator[None]:
    """At each small one, threads would wait for each other and for a core that the browser has."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right`, for matrices whose shared side may be long."""
    if left.device.type != "mps":
        return left @ right
    parts = (slice(at, at + LONGEST_SUM_ON_MPS) for at in range(0, len(right), LONGEST_SUM_ON_MPS))
    return torch.stack([left[:, part] @ right[part] for part in parts]).sum(0)


def in_low_precision(device: torch.device) -> AbstractContextManager[object]:
    """Matrix products are then in bfloat16, on a CPU that has instructions for it."""
    if device.type != "cpu" or not has_bfloat16():
        return nullcontext()
    return torch.autocast("cpu", torch.bfloat16)


def _turn_at(device: torch.device) -> AbstractContextManager[object]:
    return _mps_lock if device.type == "mps" else nullcontext()


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _is_out_of_memory(error: Exception) -> bool:
    return any(words in str(error) for words in _OUT_OF_MEMORY)
