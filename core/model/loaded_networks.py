"""Keeps the last pretrained network of each kind in memory, for as long as it is the right one."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from .encoder_networks import ImageNetwork, TextNetwork

_Network = TypeVar("_Network", "TextNetwork", "ImageNetwork")
_Files = list[tuple[Path, int, int]]  # each with its size and its time of change


class LastLoaded(Generic[_Network]):
    """Unlike `lru_cache`, it knows which revision "the newest" was, and sees a folder change."""

    def __init__(self, load: Callable[[str, str | None], _Network]) -> None:
        self._load: Callable[[str, str | None], _Network] = load
        self._last: tuple[str, _Files, str | None, _Network] | None = None

    def __call__(self, name: str, revision: str | None = None) -> _Network:
        with loading_lock(name):
            files, last = _files_in(Path(name)), self._last
            if last is not None:
                last_name, last_files, asked, network = last
                is_same = (name, files) == (last_name, last_files)
                if is_same and revision in (asked, network.revision):
                    return network
            network = self._load(name, revision)
            self._last = name, files, revision, network
            return network

    def cache_clear(self) -> None:
        self._last = None


@cache
def loading_lock(_name: str) -> threading.Lock:
    """One for each encoder, so that a slow download holds up no other."""
    return threading.Lock()


def _files_in(folder: Path) -> _Files:
    """Empty for a model's name on the hub."""
    paths = sorted([*folder.glob("*"), *folder.glob("*/*")])
    return [
        (each, each.stat().st_size, each.stat().st_mtime_ns) for each in paths if each.is_file()
    ]
