"""Keeps what is slow to derive from an array, for as long as that array lives."""

import weakref
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar

Derive = TypeVar("Derive", bound=Callable[..., Any])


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
