"""Keeps a state of the data from being tidied away while a long task, in any process, reads it.

Each reader holds a lock of its own, which the system frees if the reader dies.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from ..errors import LinkwiseError
from .locks import holding


class Readers:
    def __init__(self, project_folder: Path) -> None:
        self._folder = project_folder / "readers"
        self._data_folder = project_folder / "data"

    @contextmanager
    def keeping(self, *manifests: str) -> Iterator[None]:
        with ExitStack() as locks:
            with suppress(LinkwiseError, OSError):  # a read-only project can be read all the same
                self._folder.mkdir(exist_ok=True)
                for manifest in manifests:
                    for place in count():
                        lock = self._folder / f"{manifest}.{place}.lock"
                        if locks.enter_context(holding(lock, wait=False)):
                            break
            yield

    def manifests(self) -> set[str]:
        """Those that someone is keeping now."""
        kept = set()
        for lock in self._folder.glob("*.*.lock"):
            manifest = lock.name.rsplit(".", 2)[0]
            with holding(lock, wait=False) as is_free:
                if not is_free:
                    kept.add(manifest)
            if not (self._data_folder / manifest).exists():
                with suppress(OSError):  # Windows keeps a file that someone has open
                    lock.unlink()
        return kept
