"""Files in a folder or in a zip archive, with no way to reach beyond it."""

import lzma
import posixpath
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from itertools import islice
from os import walk
from os.path import lexists
from pathlib import Path, PurePosixPath
from typing import IO, Literal, Protocol
from unicodedata import normalize

from ..errors import LinkwiseError
from ..files import inside
from .column import Column
from .limits import MAX_FILES, MAX_UNPACKED_BYTES, check_limit, check_unpacked

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError)
_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")
_NAME_IS_UTF8 = 0x800
_SYSTEM_FILES = ("__macosx", "thumbs.db", "desktop.ini")


class Unreadable(Exception):
    """One file cannot be used, for the reason given. The others go on."""


class FileSet(Protocol):
    def names(self) -> list[str]:
        """Paths with forward slashes, in order, without hidden and system files."""

    def open(self, name: str, most_bytes: int) -> IO[bytes]: ...


class Folder:
    def __init__(self, root: Path, *, confined: bool = True) -> None:
        self._root = root.resolve()
        self._confined = confined

    def names(self) -> list[str]:
        names = list(islice(self._walk(), MAX_FILES + 1))
        check_limit(len(names), MAX_FILES, "files or more")
        return sorted(names)

    def open(self, name: str, most_bytes: int) -> IO[bytes]:
        name = name.replace("\\", "/")
        # A Mac stores "é" as two characters, where a table has one.
        spellings = [name, *(normalize(form, name) for form in _FORMS)]
        name = next((each for each in spellings if lexists(self._root / each)), name)
        if (path := inside(self._root, name) if self._confined else self._root / name) is None:
            raise Unreadable("outside the folder")
        if not path.is_file():
            raise Unreadable("not found")
        _check_length(path.stat().st_size, most_bytes)
        return path.open("rb")

    def _walk(self) -> Iterator[str]:
        for parent, folders, files in walk(self._root):
            inside = Path(parent).relative_to(self._root)
            links = [name for name in folders if Path(parent, name).is_symlink()]
            folders[:] = filter(_is_shown, folders)
            # A linked folder is not entered, so it is named here, to be reported as unread.
            yield from ((inside / name).as_posix() for name in files + links if _is_shown(name))


class Archive:
    """Entries are only ever read, never unpacked under their own names."""

    def __init__(self, path: Path) -> None:
        self._zip = open_zip(path, MAX_UNPACKED_BYTES)
        weakref.finalize(self, self._zip.close)
        entries = {
            PurePosixPath(_entry_name(entry).replace("\\", "/")): entry
            for entry in self._zip.infolist()
            if not entry.is_dir()
        }
        shown = [each for each in entries if all(map(_is_shown, each.parts))]
        check_limit(len(shown), MAX_FILES, "files")
        # Zipping a folder puts everything under its name.
        tops = {each.parts[0] if len(each.parts) > 1 else "." for each in shown}
        top = tops.pop() if len(tops) == 1 else "."
        self._entries = {
            (each if top == "." else each.relative_to(top)).as_posix(): entries[each]
            for each in shown
        }

    def names(self) -> list[str]:
        return sorted(self._entries)

    def open(self, name: str, most_bytes: int) -> IO[bytes]:
        name = usual_spelling(name)
        if name.startswith(("/", "../")):
            raise Unreadable("outside the folder")
        if name not in self._entries:
            raise Unreadable("not found")
        _check_length(self._entries[name].file_size, most_bytes)
        return self._zip.open(self._entries[name])


class Embedded:
    """The files that a column holds as bytes, named by their rows."""

    def __init__(self, column: Column, beside: FileSet | None) -> None:
        self._column = column
        self._beside = beside  # where a cell's path leads, if it has no bytes
        self._prefix = f'Column "{column.name}", row '

    def names(self) -> list[str]:
        """One for each row, and "" for an empty cell."""
        gaps = enumerate(self._column.gaps, self._column.first_row)
        return ["" if is_gap else f"{self._prefix}{row}" for row, is_gap in gaps]

    def open(self, name: str, most_bytes: int) -> IO[bytes]:
        place = int(name.removeprefix(self._prefix)) - self._column.first_row
        content = cell = self._column.cells[place].as_py()
        if isinstance(cell, dict) and (content := cell["bytes"]) is None:
            if self._beside is None or not cell["path"]:
                raise Unreadable("not found")
            return self._beside.open(cell["path"], most_bytes)
        _check_length(len(content), most_bytes)
        return BytesIO(content)


def open_zip(path: Path, most_unpacked_bytes: int) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(path)
    except (*ZIP_ERRORS, ValueError):
        raise LinkwiseError(
            f'"{path.name}" is damaged, or is not the kind of file that its name says.'
        ) from None
    # zipfile stops at an entry's stated size, so the sum is a true bound.
    unpacked = sum(entry.file_size for entry in archive.infolist())
    check_unpacked(path.name, path.stat().st_size, unpacked, most_unpacked_bytes)
    return archive


@contextmanager
def opened(files: FileSet, name: str, most_bytes: int) -> Iterator[IO[bytes]]:
    """Any failure to open or to read the file becomes `Unreadable`."""
    try:
        with files.open(name, most_bytes) as file:
            yield file
    except (OSError, ValueError, *ZIP_ERRORS) as error:
        encrypted = "encrypted" in str(error)
        reason = "needs a password" if encrypted else getattr(error, "strerror", None) or "damaged"
        raise Unreadable(reason.lower()) from None


def usual_spelling(path: str) -> str:
    return posixpath.normpath(normalize("NFC", path).replace("\\", "/"))


def _entry_name(entry: zipfile.ZipInfo) -> str:
    """The Finder and Linux's zip write UTF-8 without saying so, which zipfile reads as cp437."""
    name = entry.filename
    if not entry.flag_bits & _NAME_IS_UTF8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return normalize("NFC", name)


def _is_shown(name: str) -> bool:
    return name == ".." or not (name.startswith(".") or name.lower() in _SYSTEM_FILES)


def _check_length(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise Unreadable(f"over the limit of {most_bytes / 1e6:,.0f} MB")
