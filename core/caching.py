"""Keeps what is slow to derive."""

import threading
import weakref
from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

Derive = TypeVar("Derive", bound=Callable[..., Any])
Given = ParamSpec("Given")
Result = TypeVar("Result")


def last_result(derive: Callable[Given, Result]) -> Callable[Given, Result]:
    """For the last arguments. Threads that ask at once wait for one of them to derive it."""
    lock, kept = threading.Lock(), lru_cache(1)(derive)

    def remembered(*arguments: Hashable) -> Any:
        with lock:
            return kept(*arguments)

    return remembered  # type: ignore[return-value]


def while_array_lives(derive: Derive) -> Derive:
    """Neither the array nor the result may be changed, and the result must not hold the array."""
    kept: dict[int, dict[tuple[Hashable, ...], Any]] = {}

    @wraps(derive)
    def remembered(array: Any, *others: Hashable) -> Any:
        if id(array) not in kept:
            weakref.finalize(array, kept.pop, id(array), None)
        results = kept.setdefault(id(array), {})
        if others not in results:
            results[others] = derive(array, *others)
        return results[others]

    return remembered  # type: ignore[return-value]
