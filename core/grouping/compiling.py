"""Compiles with numba, and keeps the result in a folder that only the user can read or write.

numba's own choice is the package's folder, which an uninstall would then leave behind.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from platformdirs import user_cache_path

from ..privacy import PRIVATE_FOLDER, is_private

Function = TypeVar("Function", bound=Callable[..., Any])

_config_lock = threading.Lock()


def compiled(function: Function) -> Function:
    """The cache names the function's module, so every process must import it by the same name."""
    import numba  # late, as it is slow to import

    with cached_in(folder := cache_folder()):
        compile_function = numba.njit(cache=can_keep_in(folder), nogil=True, fastmath=True)
        return cast(Function, compile_function(function))


def cache_folder() -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen, "linkwise") if chosen else user_cache_path("linkwise", appauthor=False)


@contextmanager
def cached_in(folder: Path) -> Iterator[None]:
    """For the functions that are defined meanwhile. numba has no argument for that."""
    import numba

    config: Any = numba.config
    with _config_lock:
        before, config.CACHE_DIR = config.CACHE_DIR, str(folder)
        try:
            yield
        finally:
            config.CACHE_DIR = before


def can_keep_in(folder: Path) -> bool:
    """numba runs what it finds there, so a folder that others can write in will not do."""
    with suppress(OSError):
        folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    return is_private(folder) and os.access(folder, os.W_OK)
