"""Published versions and their maps."""

import json
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import DamagedError, LinkwiseError
from ..metrics import score
from ..records import Arrays, Clustering, Ints, Map, Method, Settings, ids_in, prefixed, section
from . import data_states
from .array_files import read_arrays, read_one_array, write_arrays
from .data_files import DataFiles
from .database import Database, note_change
from .maps import Maps
from .notices import Notices

# The number of the clusters that the app shows before a project's first version is trained. They
# are no part of its history, and only `draft` and `shown` give them.
DRAFT = 0

# Whole are the pinned versions and, on the latest sets of features, the first, the last and the
# recent ones. The rest keep only their labels. Each set of features costs a copy of the data.
RECENT_KEPT = 20
FEATURES_KEPT = 3

_EXPIRED = """
    WHERE NOT pinned AND NOT (
        edition IN (SELECT edition FROM versions GROUP BY edition ORDER BY max(number) DESC LIMIT ?)
        AND (number > ? OR number IN (
            SELECT min(number) FROM versions WHERE number > 0 GROUP BY edition
            UNION SELECT max(number) FROM versions GROUP BY edition)))"""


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
    origin: int | None  # the version that it is a copy of, after a return or an undo
    manifest: str | None  # of its data. None where that is not known.
    made_after: int  # an event: the version's last, unless it is a run that was adopted later


class Versions:
    def __init__(self, folder: Path, database: Database, after_expiry: Callable[[], None]) -> None:
        self._after_expiry = after_expiry
        self._folder = folder
        self._database = database
        self.maps = Maps(folder)
        self.map_lock = folder / "map.lock"
        self._arrays = lru_cache(maxsize=2)(self._read)
        self._damaged: set[int] = set()  # in a read-only folder, only this remembers them

    def latest(self, count: int = 1, features_id: str | None = None) -> list[Version]:
        """Newest first, and all for -1, but none that was found damaged.

        They are those on `features_id` or, without it, on the present data and the data that it
        grew from. So their rows are always the project's first rows.
        """
        if features_id is not None:
            wanted = [features_id]
        else:
            with self._database.reading() as connection:
                wanted = [each.features_id for each in data_states.present(connection).lineage]
        clause = (
            "WHERE edition = ? AND number > 0 AND number NOT IN (SELECT value FROM json_each(?)) "
            "ORDER BY number DESC LIMIT ?"
        )
        found: list[Entry] = []
        damaged = json.dumps(self._known_damaged())
        for each in reversed(wanted):
            if len(found) != count:
                found += self._entries(clause, each, damaged, count - len(found))
        return [entry.version for entry in found]

    def line(self) -> list[Entry]:
        """The current version and those that it came from, newest first.

        A copy stands for its original, so the versions between the two are left out.
        """
        latest = self.latest(-1)  # first, since another may be published between the two reads
        entries = {each.version.number: each for each in self.history()}
        line, newest = [], len(entries)
        for entry in (entries[version.number] for version in latest):
            if entry.version.number <= newest:
                newest = entry.origin or entry.version.number
                line += [] if entry.origin else [entry]
        return line

    def history(self) -> list[Entry]:
        """Oldest first."""
        return self._entries("WHERE number > 0 ORDER BY number")

    def entry(self, number: int) -> Entry:
        if not (found := self._entries("WHERE number = ?", number)):
            raise LinkwiseError(f"There is no version {number}.")
        return found[0]

    def is_whole(self, number: int) -> bool:
        return self._file(number).exists()

    def labels(self, number: int) -> Ints | None:
        return read_labels(self._folder, number)

    def shared_rows(self, first: int, second: int) -> int | None:
        """How many rows the two have in common. None where all of the shorter one's are."""
        one, other = (self.entry(number).manifest for number in (first, second))
        return self._shared_rows(one, other)

    def manifests_in_use(self) -> set[str]:
        whole = (each for each in self.history() if self.is_whole(each.version.number))
        return {each.manifest for each in whole if each.manifest}

    def current(self, features_id: str | None = None) -> Version | None:
        return next(iter(self.latest(1, features_id)), None)

    def sound(self, features_id: str | None = None) -> Version | None:
        """As `current`, but it reads the file, and goes back until one is undamaged."""
        while version := self.current(features_id):
            with suppress(DamagedError):
                self._arrays(version.number)
                break
        return version

    def draft(self, features_ids: Collection[str]) -> Version | None:
        """If it is on any of those features, and nothing has been trained yet."""
        for entry in self._entries("WHERE number = 0 AND (SELECT max(number) FROM versions) = 0"):
            with suppress(DamagedError):
                if entry.features_id in features_ids and self._arrays(DRAFT):
                    return entry.version
        return None

    def shown(self, features_id: str) -> Version | None:
        """The current version on those features or, before the first, the draft."""
        # In this order, a first version that is published between the two reads is found.
        return self.draft([features_id]) or self.sound(features_id)

    def are_none(self) -> bool:
        return not self._entries("LIMIT 1")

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
            grouping=section(arrays, "grouping") or None,
        )

    def moved_rows(self, version: Version) -> Ints:
        return self._arrays(version.number)["moved"]

    def publish(
        self,
        data: DataFiles,
        clustering: Clustering,
        settings: Settings,
        last_event: int,
        drawn: Map | None,
        origin: int | None = None,
        last: Version | None = None,
        made_after: int | None = None,
    ) -> Version:
        """Score it, and make it the current version. The caller holds the refinement lock.

        Its moved rows are counted from `last`, which by default is the current version.
        """
        labels = clustering.labels
        moved = self._moved_from(last or self.sound(), labels, data.name)
        with self._database.reading() as connection:
            (newest,) = connection.execute("SELECT max(number) FROM versions").fetchone()
        version = Version(
            number=1 + (newest or 0),
            method=clustering.method,
            clusters=len(ids_in(labels)),
            moved=len(moved),
            scores=score(data.truth.codes, labels) if data.truth else None,
            error_rate=None if clustering.error_rate is None else float(clustering.error_rate),
            last_event=last_event,
            learned_from_labels=clustering.learned_from_labels,
        )
        self._add(version, data, clustering, settings, drawn, moved, origin, made_after)
        self._expire(version.number)
        return version

    def publish_draft(
        self, data: DataFiles, clustering: Clustering, settings: Settings, drawn: Map
    ) -> None:
        """It has taken in no answer, and is not scored. Its job goes on."""
        draft = Version(DRAFT, clustering.method, len(clustering.network["ids"]), 0, None, None, 0)
        self._add(draft, data, clustering, settings, drawn, np.empty(0, np.int64))

    def last_map(self, features_ids: Collection[str]) -> Map | None:
        """The newest of a version on any of those features."""
        clause = (
            "WHERE edition IN (SELECT value FROM json_each(?)) "
            "AND number IN (SELECT value FROM json_each(?)) ORDER BY number DESC"
        )
        drawn = self._entries(clause, json.dumps([*features_ids]), json.dumps(self.maps.numbers()))
        return next(filter(None, (self.maps.get(each.version.number) for each in drawn)), None)

    def add_map(self, version: Version, drawn: Map) -> None:
        self.maps.add(version.number, drawn)
        for number in self.maps.numbers()[:-1]:
            if not self.is_whole(number):
                self.maps.remove(number)

    def _add(
        self,
        version: Version,
        data: DataFiles,
        clustering: Clustering,
        settings: Settings,
        drawn: Map | None,
        moved: Ints,
        origin: int | None = None,
        made_after: int | None = None,
    ) -> None:
        arrays = {
            "labels": clustering.labels.astype(np.int64),
            "confidence": clustering.confidence,
            "embedding": clustering.embedding,
            "moved": moved,
            **prefixed("network", clustering.network),
            **prefixed("regions", clustering.regions),
            **prefixed("grouping", clustering.grouping or {}),
        }
        write_arrays(self._file(version.number), arrays)
        self.maps.remove(version.number)  # left by a job that died here
        if drawn is not None:
            self.add_map(version, drawn)
        row = asdict(version) | {
            "scores": json.dumps(version.scores),
            "settings": json.dumps(asdict(settings)),
            "at": time.time(),
            "edition": data.features_id,
            "origin": origin,
            "data": data.name,
            "made_after": version.last_event if made_after is None else made_after,
        }
        with self._database.writing() as connection:
            connection.execute(
                "INSERT INTO versions VALUES (:number, :method, :clusters, :moved, :scores, "
                ":error_rate, :last_event, :settings, :at, :edition, 0, :origin, "
                ":learned_from_labels, :data, :made_after)",
                row,
            )
            unused = "UPDATE state SET unused_id = max(unused_id, ?)"
            connection.execute(unused, (int(clustering.network["ids"].max()) + 1,))
            # In one transaction, so that a published job is never reported as failed.
            done = "UPDATE jobs SET state = 'done', message = ? WHERE state = 'running'"
            if version.number != DRAFT:
                connection.execute(done, (clustering.notice or "",))

    def _moved_from(self, last: Version | None, labels: Ints, manifest: str) -> Ints:
        earlier = self.clustering(last).labels[: len(labels)] if last else labels[:0]
        if last:
            earlier = earlier[: self._shared_rows(self.entry(last.number).manifest, manifest)]
        return np.flatnonzero(labels[: len(earlier)] != earlier)

    def _shared_rows(self, one: str | None, other: str | None) -> int | None:
        if one is None or other is None:
            return None
        with self._database.reading() as connection:
            first, second = (data_states.named(connection, each) for each in (one, other))
        return first.rows_shared_with(second)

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
            "learned_from_labels, settings, edition, at, pinned, origin, data, made_after "
            f"FROM versions {clause}"
        )
        with self._database.reading() as connection:
            return [*map(_entry, connection.execute(query, values).fetchall())]

    def _expire(self, newest: int) -> None:
        due = self._entries(_EXPIRED, FEATURES_KEPT, newest - RECENT_KEPT)
        numbers = [each.version.number for each in due if self.is_whole(each.version.number)]
        for number in numbers:
            if (labels := self.labels(number)) is not None:
                narrow = labels.astype(np.min_scalar_type(-1 - int(labels.max(initial=0))))
                write_arrays(_labels_file(self._folder, number), {"labels": narrow})
                self._file(number).unlink()
        if numbers:
            self._after_expiry()

    def _file(self, number: int) -> Path:
        return version_file(self._folder, number)


def version_file(folder: Path, number: int) -> Path:
    return folder / "versions" / f"{number}.safetensors"


def read_labels(folder: Path, number: int) -> Ints | None:
    """None if they are damaged or gone."""
    for file in (version_file(folder, number), _labels_file(folder, number)):
        if file.exists():
            with suppress(LinkwiseError):  # a whole version may give way to its labels just now
                return read_one_array(file, "labels").astype(np.int64)
    return None


def _labels_file(folder: Path, number: int) -> Path:
    return folder / "labels" / f"{number}.safetensors"


def _entry(row: tuple[Any, ...]) -> Entry:
    number, method, clusters, moved, scores, error_rate, last_event, marked, *rest = row
    settings, features_id, at, pinned, origin, manifest, made_after = rest
    version = Version(
        number, method, clusters, moved, json.loads(scores), error_rate, last_event, bool(marked)
    )
    saved = Settings(**json.loads(settings))
    return Entry(version, saved, features_id, at, bool(pinned), origin, manifest, made_after)
