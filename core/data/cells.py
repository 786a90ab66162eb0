"""A table's cells as they were given, kept on disk so that a large table needs little memory."""

import io
import mmap
import shutil
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..files import explained_os_errors
from ..records import Ints

_CACHED_BYTES = 100 * 10**6
_SAMPLED_GROUPS = 8
_BLOCK_ROWS = 2**16


def group_rows(columns: int) -> int:
    """Rows stored together: few enough to read for one cell, enough to keep the index small."""
    return max(2048, 2**17 // max(columns, 1))


class _ReopenedFile(io.RawIOBase):
    """A file that is open only during each read.

    Windows cannot move a folder that has an open file, and forked processes would share the
    file's position.
    """

    def __init__(self, open_file: Callable[[], AbstractContextManager[Any]], size: int) -> None:
        self._open_file, self._size, self._position = open_file, size, 0

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}
        self._position = origins[whence] + offset
        return self._position

    def read(self, size: int = -1) -> bytes:
        with explained_os_errors("read the rows"), self._open_file() as file:
            file.seek(self._position)
            content: bytes = file.read(size)
        self._position += len(content)
        return content


class Cells:
    """Uniquely named columns in a Parquet file. Any thread or forked process may read them."""

    def __init__(self, file: _ReopenedFile) -> None:
        self._file = file
        self._lock = threading.Lock()
        self._parquet = parquet = pq.ParquetFile(file, pre_buffer=False)
        self.schema: pa.Schema = parquet.schema_arrow.remove_metadata()
        self.names: list[str] = self.schema.names
        groups = [parquet.metadata.row_group(each) for each in range(parquet.num_row_groups)]
        self._starts = np.cumsum([0, *(group.num_rows for group in groups)])
        largest = max((group.total_byte_size for group in groups), default=0)
        self._cached_group = lru_cache(1 + _CACHED_BYTES // (largest + 10**6))(self._group)

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(_ReopenedFile(partial(path.open, "rb"), path.stat().st_size))

    @classmethod
    def spool(cls, schema: pa.Schema, tables: Iterable[pa.Table]) -> Self:
        """Write `tables` one after another to a file that vanishes with the result."""
        file = TemporaryFile()  # noqa: SIM115
        try:
            with pq.ParquetWriter(file, schema, write_statistics=False) as writer:
                for table in tables:
                    writer.write_table(table, group_rows(len(schema)))
            file.flush()
        except BaseException:
            file.close()
            raise
        # It has no name to be opened by, but each mapping of it has a position of its own.
        mapped = partial(mmap.mmap, file.fileno(), 0, access=mmap.ACCESS_READ)
        cells = cls(_ReopenedFile(mapped, file.tell()))
        weakref.finalize(cells, file.close)
        return cells

    @classmethod
    def of(cls, columns: Mapping[str, pa.Array]) -> Self:
        table = pa.table(dict(columns))
        return cls.spool(table.schema, [table] if columns else [])

    def __len__(self) -> int:
        return int(self._starts[-1])

    def column(self, name: str) -> pa.ChunkedArray:
        with self._lock:
            return self._parquet.read([name], use_threads=False).column(name)

    def groups(self) -> Iterator[pa.Table]:
        """All the rows, some at a time."""
        return map(self._group, range(len(self._starts) - 1))

    def blocks(self, names: Sequence[str]) -> Iterator[pa.Table]:
        """All the rows of some columns, many at a time."""
        groups = range(len(self._starts) - 1)
        step = max(1, _BLOCK_ROWS // group_rows(len(self.names)))
        for first in groups[::step]:
            with self._lock:
                block = self._parquet.read_row_groups(
                    groups[first : first + step], names, use_threads=False
                )
            yield block.select(names)

    def between(self, start: int, stop: int) -> pa.Table:
        stop = min(stop, len(self))
        if start >= stop:
            return self.schema.empty_table()
        first, last = np.searchsorted(self._starts, [start, stop - 1], "right") - 1
        table = pa.concat_tables(map(self._cached_group, range(first, last + 1)))
        return table.slice(start - self._starts[first], stop - start)

    def take(self, rows: Ints) -> pa.Table:
        """The `rows` must be in ascending order."""
        groups, parts = (
            np.searchsorted(self._starts, rows, "right") - 1,
            [self.schema.empty_table()],
        )
        for group in np.unique(groups).tolist():
            parts.append(self._group(group).take(rows[groups == group] - self._starts[group]))
        return pa.concat_tables(parts)

    def sample(self, rows: int) -> pa.Table:
        """About so many rows, from all over the table."""
        count = len(self._starts) - 1
        chosen = np.unique(np.linspace(0, count - 1, min(count, _SAMPLED_GROUPS), dtype=int))
        parts = [self.schema.empty_table()]
        for table in map(self._group, chosen.tolist()):
            parts.append(table.take(np.arange(0, len(table), 1 + len(table) * len(chosen) // rows)))
        return pa.concat_tables(parts)

    def copy_to(self, target: IO[bytes]) -> None:
        with self._lock:
            self._file.seek(0)
            shutil.copyfileobj(self._file, target)

    def _group(self, number: int) -> pa.Table:
        with self._lock:
            return self._parquet.read_row_group(number, use_threads=False).replace_schema_metadata()
