"""The one door to a project, for scripts, the command line and the app."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from types import EllipsisType
from typing import Any, Self

import numpy as np
import pandas as pd

from . import arguments, results
from .data.dataset import Label, build_dataset, features_of_new_rows
from .data.sources import Data
from .errors import LinkwiseError
from .files import replacing
from .guidance.conflicts import find_conflicts
from .guidance.questions import choose_questions
from .records import KINDS, Floats, Ints, Kind, Method, Progress, Question, Settings
from .store.folder import Store, check_vacant
from .store.versions import Version
from .worker import refining


class Project:
    """A data set, the answers given about it, and its clusters, all kept in one folder.

    Get one with `create` or `open`. Several threads and processes may use a project at once.
    """

    def __init__(self, store: Store) -> None:
        self._store = store

    @classmethod
    def create(
        cls,
        folder: str | PathLike[str],
        data: Data,
        *,
        clusters: int | None = None,
        label: Label = None,
        ignore: Iterable[str] = (),
        method: Method = "guided",
        seed: int = 0,
        device: str = "auto",
    ) -> Self:
        """Copy `data`, a path, a DataFrame or an array, into a new project in `folder`.

        `label` names the true-label column, or is an array of labels; it is only scored against.
        With `clusters=None` the number of clusters is found.
        """
        path = arguments.path(folder, "The folder")
        check_vacant(path)
        settings = Settings(method, clusters, seed, arguments.device(device))
        dataset = build_dataset(data, label, arguments.names(ignore))
        return cls(Store.create(path, dataset, arguments.settings(settings, dataset.schema.rows)))

    @classmethod
    def open(cls, folder: str | PathLike[str]) -> Self:
        return cls(Store(arguments.path(folder, "The folder")))

    def __len__(self) -> int:
        return self._store.data.schema.rows

    def __repr__(self) -> str:
        return f"Project.open({str(self._store.folder)!r})"

    @property
    def settings(self) -> Settings:
        return self._store.settings()

    def configure(
        self,
        *,
        method: Method | EllipsisType = ...,
        clusters: int | EllipsisType | None = ...,
        overrides: Mapping[str, float] | EllipsisType = ...,
    ) -> None:
        """Change the given settings from the next refinement on. Every answer is kept."""
        given: dict[str, Any] = {"method": method, "clusters": clusters, "overrides": overrides}
        changes = {name: value for name, value in given.items() if value is not ...}
        self._store.change_settings(
            lambda old: arguments.settings(replace(old, **changes), len(self))
        )

    def refine(self, *, progress: Progress | None = None) -> Version:
        """Train on every standing answer, after any refinement already under way.

        `progress` is called with the name of a stage and the share of it that is done.
        """
        return refining.refine(self._store, progress)

    def labels(self) -> Ints:
        """Each row's cluster id. Ids are stable between versions, so they may have gaps."""
        version = results.current_version(self._store)
        return self._store.versions.clustering(version).labels.copy()

    def coordinates(self) -> Floats:
        """The map, `(rows, 2)`. It is drawn when first asked for, which loads umap-learn."""
        return results.drawn_coordinates(self._store, results.current_version(self._store))

    def scores(self) -> dict[str, float] | None:
        """`acc`, `nmi` and `ari` over the rows with a true label, or None without any."""
        return results.current_version(self._store).scores

    def answer(
        self, a: int, b: int, kind: Kind, *, by: str | None = None, key: str | None = None
    ) -> int:
        """Store an answer and return its id. A repeated `key` returns the first id instead."""
        return self._store.log.add(
            *arguments.pair(a, b, len(self)),
            arguments.choice(kind, "The kind of answer", KINDS),
            arguments.optional_text(by, "`by`"),
            arguments.optional_text(key, "`key`"),
        )

    def retract(self, id: int) -> None:
        """Withdraw an answer. The log keeps both events."""
        self._store.log.retract(arguments.integer(id, "The answer's id", 1))

    def answers(self) -> pd.DataFrame:
        """The standing answers, with whether each `holds` in the current version."""
        return results.answer_table(self._store)

    def questions(self, n: int = 1, *, by: str | None = None) -> list[Question]:
        """The `n` most useful pairs that this person has not answered."""
        count, person = arguments.integer(n, "`n`", 0), arguments.optional_text(by, "`by`")
        regions = self._store.versions.clustering(results.current_version(self._store)).regions
        standing = self._store.log.standing()
        asked = {(min(r.a, r.b), max(r.a, r.b)) for r in standing.records if r.by == person}
        clusters = self.settings.clusters
        return choose_questions(regions, standing.arrays, clusters, asked, count) if count else []

    def conflicts(self) -> list[list[int]]:
        """The contradictions, each as the ids of answers that cannot all hold."""
        return find_conflicts(self._store.log.standing().arrays)

    def predict(self, data: Data) -> Ints:
        """The cluster ids of new rows. A table's columns are matched by name."""
        from .model.refinement import predict  # imports torch

        store = self._store
        network = store.versions.clustering(results.current_version(store)).network
        features = features_of_new_rows(data, store.data.schema, store.data.scaling)
        return predict(network, features)[0] if len(features) else np.empty(0, np.int64)

    def export(self, path: str | PathLike[str]) -> None:
        """Write every input row with its cluster, confidence and place on the map, as CSV."""
        target = arguments.path(path, "The export's path")
        if target.suffix.lower() != ".csv":
            raise LinkwiseError(f'Cannot export to "{target.name}". Use a name that ends in .csv.')
        version = results.current_version(self._store)
        with replacing(target) as file:
            coordinates = results.drawn_coordinates(self._store, version)
            results.write_export(file, self._store, version, coordinates)
