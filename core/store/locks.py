"""Locks between processes, and between the threads of one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..files import explained_os_errors


@contextmanager
def holding(path: Path, wait: bool = True) -> Iterator[bool]:
    """Yields whether the lock was taken, which it always is with `wait`."""
    lock = FileLock(path)
    with explained_os_errors(f'lock "{path}"'):
        try:
            lock.acquire(blocking=wait)
            taken = True
        except Timeout:
            taken = False
    try:
        yield taken
    finally:
        lock.release()
