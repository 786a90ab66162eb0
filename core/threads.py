"""Shares out work that releases the interpreter's lock, as the sampler and NumPy do."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")

THREADS = int(os.environ.get("NUMBA_NUM_THREADS") or os.cpu_count() or 1)


def in_threads(work: Callable[[Part], Result], parts: Iterable[Part]) -> list[Result]:
    parts = [*parts]
    if len(parts) < 2 or THREADS == 1:
        return [*map(work, parts)]
    with ThreadPoolExecutor(THREADS) as threads:
        return [*threads.map(work, parts)]
