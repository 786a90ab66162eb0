"""What this machine's processor offers: its cores, and instructions for bfloat16."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")

THREADS = int(os.environ.get("NUMBA_NUM_THREADS") or os.cpu_count() or 1)


def in_threads(work: Callable[[Part], Result], parts: Iterable[Part]) -> list[Result]:
    """For work that releases the interpreter's lock, as the sampler and NumPy do."""
    parts = [*parts]
    if len(parts) < 2 or THREADS == 1:
        return [*map(work, parts)]
    with ThreadPoolExecutor(THREADS) as threads:
        return [*threads.map(work, parts)]


@cache
def has_bfloat16() -> bool:
    """Without the instructions, PyTorch imitates that type, which is slower than the usual one."""
    from llvmlite.binding import get_host_cpu_features  # numba's, and far lighter than PyTorch

    return bool(get_host_cpu_features().get("avx512bf16"))
