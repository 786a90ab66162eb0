"""Published versions and their maps."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import DamagedError, LinkwiseError
from ..files import explained_os_errors
from ..metrics import score
from ..records import Arrays, Clustering, Floats, Ints, Map, Method, Settings, prefixed, section
from .array_files import read_arrays, read_one_array, write_arrays
from .data_files import DataFiles
from .database import Database, note_change
from .locks import holding
from .notices import Notices

# Takes a clustering and the last map. None means that no map can be drawn just now.
Draw = Callable[[Clustering, Map | None], Map | None]

RECENT_KEPT = 20  # older ones keep only their labels, unless pinned or the first on their features


@dataclass(frozen=True)
class Version:
    """The record of one refinement."""

    number: int  # from 1
    method: Method
    clusters: int
    moved: int  # how many rows changed cluster
    scores: dict[str, float] | None
    error_rate: float | None  # the estimated share of wrong answers
    last_event: int  # the last event of the answer log that it took in
    learned_from_labels: bool = False  # it is, or descends from, an adopted run that did


class Entry(NamedTuple):
    """A version, with the rest of what the history knows of it."""

    version: Version
    settings: Settings
    features_id: str
    at: float
    pinned: bool
    origin: int | None  # the version that it is a return to


class Versions:
    def __init__(self, folder: Path, database: Database) -> None:
        self._folder = folder
        self._database = database
        self.maps = Maps(folder)
        self.map_lock = folder / "map.lock"
        self._arrays = lru_cache(maxsize=2)(self._read)
        self._damaged: set[int] = set()  # in a read-only folder, only this remembers them

    def latest(self, count: int = 1, features_id: str | None = None) -> list[Version]:
        """Newest first, and all for -1, but none that was found damaged.

        With `features_id`, only those of these features.
        """
        clause = (
            "WHERE edition = coalesce(?, edition) "
            "AND number NOT IN (SELECT value FROM json_each(?)) ORDER BY number DESC LIMIT ?"
        )
        damaged = json.dumps(self._known_damaged())
        return [entry.version for entry in self._entries(clause, features_id, damaged, count)]

    def history(self) -> list[Entry]:
        """Oldest first."""
        return self._entries("ORDER BY number")

    def entry(self, number: int) -> Entry:
        if not (found := self._entries("WHERE number = ?", number)):
            raise LinkwiseError(f"There is no version {number}.")
        return found[0]

    def is_whole(self, number: int) -> bool:
        return self._file(number).exists()

    def labels(self, number: int) -> Ints | None:
        """None if they are damaged, or expired in a project of format 1 or 2."""
        for file in (self._file(number), self._labels_file(number)):
            if file.exists():
                with suppress(DamagedError):
                    return read_one_array(file, "labels").astype(np.int64)
        return None

    def pin(self, number: int, pinned: bool) -> None:
        with self._database.writing() as connection:
            connection.execute("UPDATE versions SET pinned = ? WHERE number = ?", (pinned, number))

    def current(self, features_id: str | None = None) -> Version | None:
        return next(iter(self.latest(1, features_id)), None)

    def sound(self, features_id: str | None = None) -> Version | None:
        """As `current`, but it reads the file, and goes back until one is undamaged."""
        while version := self.current(features_id):
            with suppress(DamagedError):
                self._arrays(version.number)
                break
        return version

    def clustering(self, version: Version) -> Clustering:
        """Its arrays are shared between callers, who must not change them."""
        arrays = self._arrays(version.number)
        return Clustering(
            method=version.method,
            labels=arrays["labels"],
            confidence=arrays["confidence"],
            embedding=arrays["embedding"],
            network=section(arrays, "network"),
            regions=section(arrays, "regions"),
            error_rate=version.error_rate,
            learned_from_labels=version.learned_from_labels,
        )

    def moved_rows(self, version: Version) -> Ints:
        return self._arrays(version.number)["moved"]

    def first_embedding(self, version: Version) -> Floats:
        """That of the first version with this one's features."""
        try:
            return self._arrays(self._first_like(version.number))["embedding"]
        except DamagedError:
            return self._arrays(version.number)["embedding"]

    def publish(
        self,
        data: DataFiles,
        clustering: Clustering,
        settings: Settings,
        last_event: int,
        drawn: Map | None,
        origin: int | None = None,
    ) -> Version:
        """Score it, and make it the current version. The caller holds the refinement lock."""
        labels, last = clustering.labels, self.sound()
        earlier = self.clustering(last).labels if last else labels[:0]
        moved = np.flatnonzero(labels[: len(earlier)] != earlier)
        with self._database.reading() as connection:
            (newest,) = connection.execute("SELECT max(number) FROM versions").fetchone()
        version = Version(
            number=1 + (newest or 0),
            method=clustering.method,
            clusters=len(np.unique(labels[labels >= 0])),
            moved=len(moved),
            scores=score(data.truth.codes, labels) if data.truth else None,
            error_rate=None if clustering.error_rate is None else float(clustering.error_rate),
            last_event=last_event,
            learned_from_labels=clustering.learned_from_labels,
        )
        arrays = {
            "labels": labels.astype(np.int64),
            "confidence": clustering.confidence,
            "embedding": clustering.embedding,
            "moved": moved,
            **prefixed("network", clustering.network),
            **prefixed("regions", clustering.regions),
        }
        write_arrays(self._file(version.number), arrays)
        self.maps.remove(version.number)  # left by a job that died here
        if drawn is not None:
            self._add_map(version, drawn)
        row = asdict(version) | {
            "scores": json.dumps(version.scores),
            "settings": json.dumps(asdict(settings)),
            "at": time.time(),
            "edition": data.features_id,
            "origin": origin,
        }
        with self._database.writing() as connection:
            connection.execute(
                "INSERT INTO versions VALUES (:number, :method, :clusters, :moved, :scores, "
                ":error_rate, :last_event, :settings, :at, :edition, 0, :origin, "
                ":learned_from_labels)",
                row,
            )
            unused = "UPDATE state SET unused_id = max(unused_id, ?)"
            connection.execute(unused, (int(clustering.network["ids"].max()) + 1,))
            # In one transaction, so that a published job is never reported as failed.
            done = "UPDATE jobs SET state = 'done', message = ? WHERE state = 'running'"
            connection.execute(done, (clustering.notice or "",))
        self._expire(version.number - RECENT_KEPT)
        return version

    def last_map(self, version: Version) -> Map | None:
        """This version's map, or else the newest from before it of the same features."""
        first = self._first_like(version.number)
        earlier = [number for number in self.maps.numbers() if first <= number <= version.number]
        return next(filter(None, map(self.maps.get, reversed(earlier))), None)

    def add_missing_map(self, version: Version, draw: Draw, wait: bool = True) -> None:
        if self.maps.get(version.number):
            return
        with holding(self.map_lock, wait) as taken:
            if taken and not self.maps.has(version.number):
                drawn = draw(self.clustering(version), self.last_map(version))
                if drawn is not None:
                    self._add_map(version, drawn)

    def _add_map(self, version: Version, drawn: Map) -> None:
        self.maps.add(version.number, drawn)
        for number in self.maps.numbers()[:-1]:
            if not self.is_whole(number):
                self.maps.remove(number)

    def _read(self, number: int) -> Arrays:
        file = self._file(number)
        with suppress(DamagedError):
            if file.exists():
                return read_arrays(file)
        if number not in self._known_damaged():
            self._set_aside(number)
        raise DamagedError(file)

    def _set_aside(self, number: int) -> None:
        self._damaged.add(number)
        Notices(self._folder).add(
            f"The file of version {number} was damaged. The project goes on from the last good "
            "version, with every answer."
        )
        with suppress(OSError, LinkwiseError):
            file = self._file(number)
            file.parent.mkdir(exist_ok=True)
            file.touch()
            file.replace(file.with_suffix(".damaged"))
            with self._database.writing() as connection:
                note_change(connection, time.time())

    def _known_damaged(self) -> list[int]:
        marks = self._folder.glob("versions/*.damaged")
        return [*self._damaged, *(int(mark.stem) for mark in marks if mark.stem.isdecimal())]

    def _entries(self, clause: str, *values: object) -> list[Entry]:
        query = (
            "SELECT number, method, clusters, moved, scores, error_rate, last_event, "
            f"settings, edition, at, pinned, origin, learned_from_labels FROM versions {clause}"
        )
        with self._database.reading() as connection:
            rows = connection.execute(query, values).fetchall()
        return [
            Entry(
                Version(
                    row[0],
                    row[1],
                    row[2],
                    row[3],
                    json.loads(row[4]),
                    row[5],
                    row[6],
                    bool(row[12]),
                ),
                Settings(**json.loads(row[7])),
                row[8],
                row[9],
                bool(row[10]),
                row[11],
            )
            for row in rows
        ]

    def _expire(self, up_to: int) -> None:
        clause = (
            "WHERE number <= ? AND NOT pinned "
            "AND number NOT IN (SELECT min(number) FROM versions GROUP BY edition)"
        )
        for number in (entry.version.number for entry in self._entries(clause, up_to)):
            if self.is_whole(number) and (labels := self.labels(number)) is not None:
                narrow = labels.astype(np.min_scalar_type(-1 - int(labels.max(initial=0))))
                write_arrays(self._labels_file(number), {"labels": narrow})
                self._file(number).unlink()

    def _first_like(self, number: int) -> int:
        with self._database.reading() as connection:
            query = (
                "SELECT min(number) FROM versions "
                "WHERE edition = (SELECT edition FROM versions WHERE number = ?)"
            )
            return int(connection.execute(query, (number,)).fetchone()[0])

    def _file(self, number: int) -> Path:
        return self._folder / "versions" / f"{number}.safetensors"

    def _labels_file(self, number: int) -> Path:
        return self._folder / "labels" / f"{number}.safetensors"


class Maps:
    """The maps' files, by their version's number. Any can be drawn again."""

    def __init__(self, project_folder: Path) -> None:
        self._folder = project_folder / "maps"

    def numbers(self) -> list[int]:
        stems = (path.stem for path in self._folder.glob("*.safetensors"))
        return sorted(int(stem) for stem in stems if stem.isdecimal())

    def has(self, number: int) -> bool:
        return self._file(number).exists()

    def get(self, number: int) -> Map | None:
        """A damaged one is removed, so that it is drawn again."""
        try:
            return Map(**read_arrays(self._file(number))) if self.has(number) else None
        except DamagedError:
            self.remove(number)
            return None

    def add(self, number: int, drawn: Map) -> None:
        write_arrays(self._file(number), asdict(drawn))

    def remove(self, number: int) -> None:
        with explained_os_errors(f'remove "{self._file(number)}"'):
            self._file(number).unlink(missing_ok=True)

    def _file(self, number: int) -> Path:
        return self._folder / f"{number}.safetensors"
