"""Samples for strangers: each visitor works on a copy of their own, for a while."""

import shutil
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from ..data.known_labels import is_column
from ..errors import LinkwiseError
from ..files import explained_os_errors
from ..privacy import PRIVATE_FOLDER
from ..project.team import assistants
from ..store.archive import copy_project
from ..store.store import Store, release
from .home import create_digits_sample, free_name
from .workspace import Workspace

LIFE_MINUTES = 60
_IDLE_MINUTES = 10
MOST_COPIES = 40  # each has at most one job waiting, so this also bounds the queue
MOST_ACTIONS = 1000


@dataclass
class _Copy:
    workspace: Workspace
    made: float
    used: float
    actions: int = 0

    def has_expired(self) -> bool:
        now = time.monotonic()
        return now - self.made > 60 * LIFE_MINUTES or now - self.used > 60 * _IDLE_MINUTES


class PublicDemo:
    """It works in a folder of its own, which it empties, so the projects in `home` stay private."""

    def __init__(self, home: Path, samples: Sequence[Path]) -> None:
        self.folder = home / ".public-demo"
        originals = [Store.open(each) for each in samples]
        shutil.rmtree(self.folder, ignore_errors=True)
        with explained_os_errors(f'create "{self.folder}"'):
            self.folder.mkdir(PRIVATE_FOLDER, parents=True)
        names = [self._copy_without_names(each) for each in originals]
        self.samples = {
            name: Workspace(self.folder / name)
            for name in names or [create_digits_sample(self.folder)]
        }
        for sample in self.samples.values():
            if sample.version() is None:
                sample.jobs.request()
        self._lock = threading.Lock()
        self._copies: dict[tuple[str, str], _Copy] = {}

    def open(self, guest: str, name: str) -> Workspace:
        """Their copy, which is made if they have none."""
        if (sample := self.samples.get(name)) is None:
            raise LinkwiseError(f'There is no sample named "{name}".')
        with self._lock:
            if (guest, name) not in self._copies:
                if sample.version() is None:
                    raise LinkwiseError("The sample is being prepared. Try again in a minute.")
                if len(self._copies) >= MOST_COPIES:
                    raise LinkwiseError("The demo is full. Try again in a few minutes.")
                folder = self.folder / f"copy-{uuid4().hex[:12]}"
                workspace = Workspace(copy_project(Store(sample.folder), folder).folder, name)
                self._copies[guest, name] = _Copy(workspace, time.monotonic(), time.monotonic())
        return self.get(guest, name)

    def get(self, guest: str, name: str) -> Workspace:
        """It makes no copy, or a forgotten tab would hold a place for good."""
        return self._copy(guest, name).workspace

    def admit(self, guest: str, name: str, actions: int) -> int:
        """How many of these further actions they may still do."""
        copy = self._copy(guest, name)
        admitted = min(actions, MOST_ACTIONS - copy.actions)
        copy.actions += admitted
        return admitted

    def remove_expired(self) -> None:
        with self._lock:
            expired = [key for key, copy in self._copies.items() if copy.has_expired()]
            folders = [self._copies.pop(key).workspace.folder for key in expired]
        for folder in folders:
            with suppress(LinkwiseError):
                release(folder)
            shutil.rmtree(folder, ignore_errors=True)

    def _copy(self, guest: str, name: str) -> _Copy:
        if (copy := self._copies.get((guest, name))) is None:
            raise LinkwiseError("Your copy of the sample has expired. Reload the page for another.")
        copy.used = time.monotonic()
        return copy

    def _copy_without_names(self, original: Store) -> str:
        """Its authors become "Person 1" and so on. Returns the copy's name."""
        copy = copy_project(original, self.folder / free_name(self.folder, original.folder.name))
        spellings = copy.log.read(lambda replay: replay.people.everyone())
        named = {given: by for given, by in spellings.items() if by and not is_column(by)}
        numbers = {by: number for number, by in enumerate(dict.fromkeys(named.values()), 1)}
        models = assistants(copy.log.standing())
        titles = {by: "Assistant" if by in models else "Person" for by in numbers}
        copy.replace_authors({given: f"{titles[by]} {numbers[by]}" for given, by in named.items()})
        return copy.folder.name
