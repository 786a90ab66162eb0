"""Writing files so that a crash leaves the old one or the new one, never a part."""

import os
import re
import shutil
import socket
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeVar
from uuid import uuid4

from .errors import LinkwiseError
from .privacy import PRIVATE_FILE, PRIVATE_FOLDER

if sys.platform != "win32":
    import fcntl

_Result = TypeVar("_Result")

_MACHINE = f"{zlib.crc32(socket.gethostname().encode()):08x}"
# SQLite keeps a journal beside a draft of a database.
_DRAFT = re.compile(r"\.[0-9a-f]{32}-(?P<machine>\w{8})-(?P<pid>\d{1,9})\.part(-journal)?")
_OLDEST_DRAFT_SECONDS = 24 * 3600
_RETRY_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 1.0, 1.0, 1.0)


@contextmanager
def explained_os_errors(action: str) -> Iterator[None]:
    """Report a full disk or a missing permission as something that the user can put right."""
    try:
        yield
    except OSError as error:
        raise LinkwiseError(f"Could not {action}: {error.strerror or error}.") from error


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` once it is complete and on disk.

    It is open to no more accounts than `mode`, the umask and the file that it replaces allow.
    """
    with explained_os_errors(f'write "{path}"'):
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):
            mode &= path.stat().st_mode | PRIVATE_FILE
        draft = new_draft(path.parent)
        try:
            with open(draft, "wb", opener=partial(os.open, mode=mode)) as file:
                yield file
                file.flush()
                _sync(file.fileno())
            move(draft, path)
            sync_folder(path.parent)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def building(folder: Path) -> Iterator[Path]:
    """A hidden, private folder to fill, which then becomes `folder`: that is whole or absent."""
    with explained_os_errors(f'create "{folder}"'):
        folder = folder.resolve()
        new_parents = [parent for parent in folder.parents if not parent.exists()]
        draft = new_draft(folder.parent)
        try:
            draft.mkdir(PRIVATE_FOLDER, parents=True)
            yield draft
            check_vacant(folder)
            if folder.exists():
                folder.rmdir()
            move(draft, folder)
        except BaseException:
            shutil.rmtree(draft, ignore_errors=True)
            for parent in new_parents:
                with suppress(OSError):
                    parent.rmdir()
            raise
        sync_folder(folder.parent)


def move(source: Path, target: Path) -> None:
    """A file or a folder. A file takes the place of any that is there."""
    retrying(lambda: source.replace(target))


def retrying(action: Callable[[], _Result]) -> _Result:
    """Windows refuses to move or replace what anyone has open, and to open what is being replaced.

    A reader, a virus scanner or an indexer soon lets go, so this keeps trying for a few seconds.
    """
    for pause in _RETRY_PAUSES:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


def check_vacant(folder: Path) -> None:
    with explained_os_errors(f'create "{folder}"'):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise LinkwiseError(f'"{folder}" already exists. Choose another name.')


def inside(folder: Path, name: str) -> Path | None:
    """Where `name` leads from the resolved `folder`, links and all, unless that is out of it."""
    try:
        path = (folder / name).resolve()
        # At a loop of links, `resolve` gives up and leaves the later ones unfollowed.
        return path if path.is_relative_to(folder) and path.resolve() == path else None
    except RuntimeError:
        return None


def new_draft(folder: Path) -> Path:
    """An unused, hidden name, which tells whose it is. Abandoned drafts there are removed first."""
    _remove_abandoned(folder)
    return folder / f".{uuid4().hex}-{_MACHINE}-{os.getpid()}.part"


def remove_old_drafts(folder: Path) -> None:
    """Those that a killed process left in `folder`, or up to two levels down."""
    drafts = [draft for depth in range(3) for draft in folder.glob("*/" * depth + ".*.part*")]
    for each in {draft.parent for draft in drafts}:
        _remove_abandoned(each)


def _remove_abandoned(folder: Path) -> None:
    """A draft whose process has ended, or one that is a day old, as from another machine."""
    with suppress(OSError):
        for found in filter(None, map(_DRAFT.fullmatch, os.listdir(folder))):  # noqa: PTH208
            draft = folder / found.string
            has_ended = found["machine"] == _MACHINE and not _is_running(int(found["pid"]))
            with suppress(OSError):
                if has_ended or time.time() - draft.stat().st_mtime > _OLDEST_DRAFT_SECONDS:
                    (shutil.rmtree if draft.is_dir() else os.unlink)(draft)


def _is_running(pid: int) -> bool:
    import psutil  # type: ignore[import-untyped, unused-ignore]  # seldom needed

    return bool(psutil.pid_exists(pid))


def sync_folder(folder: Path) -> None:
    """Make a rename inside `folder` durable. Windows cannot open a folder to do so."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _sync(descriptor: int) -> None:
    """On macOS, `fsync` leaves the data in the drive's cache, where a power cut loses it."""
    if sys.platform != "win32" and hasattr(fcntl, "F_FULLFSYNC"):
        with suppress(OSError):  # network drives lack it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)
