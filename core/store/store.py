"""`Store`, one project's folder, and finding the projects in a folder."""

import json
import math
import os
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

from ..data.dataset import Dataset
from ..errors import LinkwiseError
from ..files import building, explained_os_errors, remove_old_drafts
from ..privacy import make_private
from ..records import Settings
from . import choices, data_states, events
from .answer_log import AnswerLog, Batch
from .audits import Audits
from .backup import BACKUP_NAME, Backup
from .data_files import DataFiles, remove_unused, write_data
from .data_states import DataState, Stage
from .database import Database
from .group_ids import GroupIds
from .jobs import Jobs
from .locks import holding
from .log_writer import Author, NewData
from .migration import migrate
from .notices import Notices
from .pretrained import PretrainedFiles
from .readers import Readers
from .recolouring import RecolouringFile
from .replay import Replay
from .schema import FILE_NAME, FORMAT
from .standing import Standing
from .versions import Version, Versions

_OPENED_MARK = "opened"


class Store:
    def __init__(self, folder: Path) -> None:
        if not is_project(folder):
            raise LinkwiseError(f'There is no Linkwise project in "{folder}".')
        self.folder = folder.resolve()
        self._database = Database(self.folder)
        if self._database.format() < FORMAT:
            migrate(self._database, self.folder)
        make_private(self.folder)
        self.refinement_lock = self.folder / "refinement.lock"
        self.data_lock = self.folder / "data.lock"
        self._data: DataFiles | None = None
        self._partial_data = lru_cache(1)(self.kept_data)
        self.sharing_reads = self._database.sharing_reads
        self.notices = Notices(self.folder)
        self.ids = GroupIds(self._database)
        self.audits = Audits(self._database)
        self.log = AnswerLog(self._database)
        self.pretrained = PretrainedFiles(self.folder)
        self.versions = Versions(self.folder, self._database, self._tidy_unless_busy)
        self.readers = Readers(self.folder)
        self.recolouring = RecolouringFile(self.folder)
        self.jobs = Jobs(self._database, self.refinement_lock)

    @classmethod
    def open(cls, folder: Path) -> Self:
        """After reading the database and its backup through, and mending either from the other."""
        backup = Backup(folder.resolve() / FILE_NAME)
        if is_project(folder):
            backup.restore_if_needed()
        store = cls(folder)
        backup.renew_if_needed()
        remove_old_drafts(store.folder)
        return store

    @classmethod
    def create(cls, folder: Path, dataset: Dataset, settings: Settings, known: Batch) -> Self:
        with building(folder) as draft:
            data = write_data(draft / "data", dataset, None)
            first = DataState(data.name, (Stage(data.features_id, data.rows),))
            Database(draft).create(json.dumps(asdict(settings)), first)
            AnswerLog(Database(draft)).act(Author(), lambda log: log.give_new(known(Standing())))
        return cls(folder)

    def data(self, standing: Standing | None = None) -> DataFiles:
        """The data as it is now, or that whose rows `standing` names.

        The result never changes, so take it once for one task.
        """
        if standing is None:
            with self._database.reading() as connection:
                (name,) = connection.execute("SELECT data FROM state").fetchone()
        else:
            name = standing.manifest
        data = self._data
        if data is None or data.name != name:
            data = self._data = DataFiles(self.folder / "data", name)
        return data

    def shown_data(self) -> DataFiles:
        """A draft of the first rows stays on show, with their data, until there is a version."""
        data = self.data()
        if data.completes and self.has_data(data.completes):
            partial = self._partial_data(data.completes)
            if self.versions.draft([partial.features_id]):
                return partial
        return data

    def shown_version(self) -> Version | None:
        return self.versions.shown(self.shown_data().features_id)

    def has_data(self, manifest: str | None) -> bool:
        """Whether the files of that state of the data are still there."""
        return manifest is not None and (self.folder / "data" / manifest).exists()

    def kept_data(self, manifest: str) -> DataFiles:
        return DataFiles(self.folder / "data", manifest)

    def keeping_data(self) -> AbstractContextManager[None]:
        """For a long task that may read any state of the data that is there now."""
        manifests = (each.manifest for each in self.data_states())
        return self.readers.keeping(*filter(self.has_data, manifests))

    def data_states(self) -> list[DataState]:
        with self._database.reading() as connection:
            return data_states.every(connection)

    def state_of(self, data: DataFiles) -> DataState:
        with self._database.reading() as connection:
            return data_states.named(connection, data.name)

    def batch_ends(self, data: DataFiles) -> list[int]:
        """How many rows there were at first, and after each batch that was appended."""
        return sorted({each.rows for each in self.state_of(data).lineage})

    def change_data(
        self,
        before: DataFiles,
        dataset: Dataset,
        dropped_column: str | None,
        known: Batch,
        author: Author,
    ) -> None:
        """With the known labels that it brings, and without those by `dropped_column`.

        The caller holds the data lock.
        """
        after = write_data(before.folder, dataset, before)
        stage = Stage(after.features_id, after.rows)
        self.log.add_all(known, author, NewData(before.name, after.name, stage, dropped_column))
        self._remove_unused_data()

    def complete_data(self, partial: DataFiles, dataset: Dataset) -> None:
        """With all its rows encoded. The caller holds the data lock."""
        whole = write_data(partial.folder, dataset, partial)
        stage = Stage(whole.features_id, whole.rows)
        self.log.act(Author(), lambda log: log.complete_data(whole.name, stage))

    def settings(self, standing: Standing | None = None) -> Settings:
        """With the number of clusters that the merges and splits in `standing` have left."""
        standing = standing or self.log.standing()
        shift, groups = sum(fix.change for fix in standing.fixes), standing.groups
        with self._database.reading() as connection:
            saved = Settings(**choices.read_settings(connection))
        if groups.digest and (groups.is_closed or self.data(standing).recipe.text_columns):
            saved = replace(saved, wording=groups.digest)
        if saved.clusters is None:
            return saved
        return replace(saved, clusters=max(saved.clusters + shift, 2))

    def set_device(self, device: str) -> None:
        """For a project that has come from another machine. It is no action in the log."""
        with self._database.writing() as connection:
            choices.write_settings(connection, {"device": device})

    def replace_authors(self, names: Mapping[str | None, str]) -> None:
        """This store must not be used afterwards, and no other may be open."""
        with self._database.writing() as connection:
            events.replace_authors(connection, names)

    def overlap(self) -> float:
        with self._database.reading() as connection:
            return float(choices.read(connection, "overlap"))

    def mark_opened(self) -> None:
        """From now on the app's worker looks after this project."""
        with explained_os_errors(f'write in "{self.folder}"'):
            (self.folder / _OPENED_MARK).touch()

    def _tidy_unless_busy(self) -> None:
        """Whoever is changing the data has files that nothing names yet, and tidies afterwards."""
        with holding(self.data_lock, wait=False) as taken:
            if taken:
                self._remove_unused_data()

    def _remove_unused_data(self) -> None:
        """The state before the newest stays too, so a brief reader need not ask to keep it."""
        manifests = self.log.read(Replay.data_in_reach) | self.versions.manifests_in_use()
        with suppress(LinkwiseError):  # what an unreadable manifest names must not go
            manifests |= self.readers.manifests()
            kept = [self.kept_data(each) for each in manifests if self.has_data(each)]
            remove_unused(self.folder / "data", *kept)
            self.pretrained.keep_only({each.features_id for each in kept})


def release(folder: Path) -> None:
    """Have the app's worker leave this project, and wait until it has. It may be damaged."""
    with explained_os_errors(f'write in "{folder}"'):
        (folder / _OPENED_MARK).unlink(missing_ok=True)
    with suppress(LinkwiseError):
        store = Store(folder)
        store.jobs.cancel()
        with holding(store.refinement_lock), holding(store.versions.map_lock):
            pass


def is_project(folder: Path) -> bool:
    with explained_os_errors(f'look in "{folder}"'):
        return (folder / FILE_NAME).is_file() or (folder / BACKUP_NAME).is_file()


def project_folders(home: Path) -> list[Path]:
    """The projects in `home`, the last changed first."""
    folders = {
        file.parent for name in (FILE_NAME, BACKUP_NAME) for file in home.glob(f"[!.]*/{name}")
    }
    # Each write makes and removes a journal, which touches the folder.
    return sorted(folders, key=lambda folder: -folder.stat().st_mtime)


def opened_folders(home: Path, written_within: float = math.inf) -> list[Path]:
    """A folder's time is far quicker to read than its database, but a file server's may be off."""
    found = []
    with suppress(OSError), os.scandir(home) as entries:
        for entry in entries:
            with suppress(OSError):
                is_recent = abs(time.time() - entry.stat().st_mtime) < written_within
                if is_recent and entry.name[0] != "." and Path(entry, _OPENED_MARK).exists():
                    found.append(Path(entry))
    return found


def opened_at(folder: Path) -> int:
    """Changes when the app opens it anew, as it does a project that has taken another's name."""
    with explained_os_errors(f'look in "{folder}"'):
        return (folder / _OPENED_MARK).stat().st_mtime_ns
