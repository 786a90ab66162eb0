"""The replies that an assistant has given, kept so that none is paid for twice.

They are not in the log, because a reply is on disk before its batch is, and outlasts an undo or a
retraction. The file only grows, by one line of JSON a reply. It holds no text and no address.
"""

import hashlib
import json
import os
import threading
from contextlib import suppress
from pathlib import Path

from ..files import explained_os_errors


class Replies:
    """Those to one `question`: a reader with its codebook. For the holder of the assistant's lock.

    A reply is found by its text, so copies of a row share one.
    """

    def __init__(self, folder: Path, question: object) -> None:
        self._path = folder / "replies.jsonl"
        self._question = _digest(json.dumps(question, sort_keys=True))
        self._lock = threading.Lock()
        self._groups: dict[str, str | None] = {}
        self.rows: dict[int, None] = {}  # that they were given for, oldest first
        with explained_os_errors(f'read "{self._path}"'):
            lines = self._path.read_bytes().splitlines() if self._path.exists() else []
        for line in lines:
            with suppress(ValueError):  # a crash may have torn it
                match json.loads(line):
                    case [self._question, int(row), str(text), str() | None as group]:
                        self._groups[text] = group
                        self.rows[row] = None

    def __contains__(self, text: str) -> bool:
        return _digest(text) in self._groups

    def __getitem__(self, text: str) -> str | None:
        """The group's name, or None if the reader was unsure."""
        return self._groups[_digest(text)]

    def add(self, row: int, text: str, group: str | None) -> None:
        line = json.dumps([self._question, row, _digest(text), group])
        with self._lock, explained_os_errors(f'write "{self._path}"'):
            self._groups[_digest(text)] = group
            with self._path.open("ab") as file:
                file.write(f"\n{line}".encode())  # the break comes first, to end a torn line
                file.flush()
                os.fsync(file.fileno())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]
