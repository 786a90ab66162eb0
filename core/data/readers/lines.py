"""The lines of a text file, which may be gzipped."""

import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ...errors import LinkwiseError
from ...records import Progress, no_progress
from ..limits import MAX_LINE_LENGTH, MAX_TABLE_BYTES, check_limit, check_unpacked
from ..options import ReadOptions, encoding_advice, text_encoding

_MOST_DEFLATION = 1032
_CHECK_EVERY = 2**20  # characters
_SHORTEST_LINE = 100  # an empty line takes about as long to read as this many characters


def read_lines(
    path: Path,
    options: ReadOptions,
    progress: Progress = no_progress,
    piece: int = MAX_LINE_LENGTH + 1,
) -> Iterator[str]:
    """Each line with its own line end. With a `piece`, a longer line comes in several."""
    size = path.stat().st_size
    check_unpacked(path.name, size, size, MAX_TABLE_BYTES)
    with path.open("rb") as stored:
        content = _unpacking(path, stored) if path.suffix.lower() == ".gz" else stored
        text = io.TextIOWrapper(content, text_encoding(options), newline="")
        unchecked = 0
        try:
            while line := text.readline(piece):
                unchecked += len(line) + _SHORTEST_LINE
                if unchecked > _CHECK_EVERY:
                    check_limit(len(line), MAX_LINE_LENGTH, "characters or more on one line")
                    check_unpacked(path.name, stored.tell(), content.tell(), MAX_TABLE_BYTES)
                    progress("Reading the file", stored.tell() / size)
                    unchecked = 0
                yield line
        except UnicodeError:
            raise LinkwiseError(f'"{path.name}" is {encoding_advice(options)}.') from None
        except (gzip.BadGzipFile, zlib.error, EOFError):
            raise LinkwiseError(f'"{path.name}" is damaged, or is not gzipped.') from None


def _unpacking(path: Path, stored: BinaryIO) -> gzip.GzipFile:
    """A gzip file ends with its size. That may be false or have wrapped, but is quick to check."""
    if stored.read(2) == b"\x1f\x8b" and (size := path.stat().st_size) > 4:
        stored.seek(size - 4)
        stated = int.from_bytes(stored.read(), "little")
        if stated <= _MOST_DEFLATION * size:  # otherwise the file was cut short
            check_unpacked(path.name, size, stated, MAX_TABLE_BYTES)
    stored.seek(0)
    return gzip.GzipFile(fileobj=stored)
