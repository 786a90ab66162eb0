"""Compiles with numba, and keeps the result in a folder that only the user can read or write.

numba's own choice is the package's folder, which an uninstall would then leave behind.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

from ..privacy import PRIVATE_FOLDER, is_private

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """The cache names the function's module, so every process must import it by the same name."""
    config: Any = numba.config
    chosen = config.CACHE_DIR  # from NUMBA_CACHE_DIR
    folder = Path(chosen, "linkwise") if chosen else user_cache_path("linkwise", appauthor=False)
    # numba reads this as it decorates, and has no argument for it. Other libraries keep their own.
    config.CACHE_DIR = str(folder)
    try:
        compile_function = numba.njit(cache=_can_keep_in(folder), nogil=True, fastmath=True)
        return cast(Function, compile_function(function))
    finally:
        config.CACHE_DIR = chosen


def _can_keep_in(folder: Path) -> bool:
    """numba runs what it finds there, so a folder that others can write in will not do."""
    with suppress(OSError):
        folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    return is_private(folder) and os.access(folder, os.W_OK)
