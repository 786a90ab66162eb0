"""The files and folders that a project's rows were read from, so that no export replaces them.

Their paths mean nothing on another machine, and are no one else's business, so an archive leaves
them out.
"""

import json
from collections.abc import Sequence
from pathlib import Path

from ..errors import DamagedError
from ..files import explained_os_errors, replacing
from .locks import holding

_FILE_NAME, _LOCK_NAME = "origins.json", "origins.lock"


def origins_of(folder: Path) -> list[Path]:
    file = folder / _FILE_NAME
    try:
        with explained_os_errors(f'read "{file}"'):
            return [Path(each) for each in json.loads(file.read_bytes())] if file.exists() else []
    except (TypeError, ValueError):
        raise DamagedError(file) from None


def add_origins(folder: Path, paths: Sequence[Path]) -> None:
    if not paths:
        return
    with holding(folder / _LOCK_NAME):
        every = dict.fromkeys(map(str, [*origins_of(folder), *paths]))
        with replacing(folder / _FILE_NAME) as file:
            file.write(json.dumps(list(every)).encode())
