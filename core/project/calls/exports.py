"""The calls for what the user takes away: a model, its predictions, and files."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import Unpack

from ...data.options import ReadOptions
from ...data.readers.any_source import Data
from ...docstrings import explained_by
from ...errors import report
from ...records import Ints, Progress, no_progress
from .. import arguments
from ..any_export import ExportKind, write_export
from ..glossary import GLOSSARY
from ..quotes import Quotes
from ..saved_model import Model
from .base import Calls


@explained_by(GLOSSARY)
class ExportCalls(Calls):
    def predict(self, data: Data, **reading: Unpack[ReadOptions]) -> Ints:
        """Return the cluster ids of new rows, or -1 for an empty one.

        A table's columns are matched by name.
        """
        return self.model().predict(data, **reading)

    def model(self) -> Model:
        """Return the current version as a model, which also flags unusual new rows."""
        return Model._of(self._state)

    def save_model(self, path: str | PathLike[str]) -> None:
        """Write the model as one file, for `linkwise.load_model`.

        Args:
            path: The file to write.
        """
        self._export("model", path)

    def save_archive(self, path: str | PathLike[str]) -> None:
        """Write the whole project, but for its experiments, for `open_archive`.

        Args:
            path: The zip file to write.
        """
        self._export("project", path)

    def export(
        self, path: str | PathLike[str], *, exact: bool = False, progress: Progress | None = None
    ) -> None:
        """Write every input row with its cluster, confidence and place on the map.

        Args:
            path: The file to write, as .csv, .tsv, .xlsx or .parquet, or as .h5ad for that input.
        """
        self._export("labels", path, exact=exact, progress=progress or no_progress)

    def export_answers(self, path: str | PathLike[str], *, exact: bool = False) -> None:
        """Write the answers in force with the rows' own ids, as `import_answers` takes them.

        Args:
            path: The file to write, as .csv, .tsv, .xlsx or .parquet.
        """
        self._export("answers", path, exact=exact)

    def export_codebook(self, path: str | PathLike[str], *, exact: bool = False) -> None:
        """Write the groups' names, descriptions, keywords and parents, for `list_groups`.

        Args:
            path: The file to write, as .csv, .tsv, .xlsx or .parquet.
        """
        self._export("codebook", path, exact=exact)

    def export_embedding(self, path: str | PathLike[str], *, exact: bool = False) -> None:
        """Write the learned embedding, as an array or as a table with the rows' ids.

        Args:
            path: The file to write, as .npy, .csv, .tsv, .xlsx or .parquet.
        """
        self._export("embedding", path, exact=exact)

    def export_report(self, path: str | PathLike[str], *, columns: Iterable[str] = ()) -> None:
        """Write a page to send on: the shares with their margins, the method, quotes and the map.

        The margins come from a spot check. `set_quotes` changes what is quoted.

        Args:
            path: The .html file to write.
            columns: Further columns to show. By default it shows only those that are learned from.
        """
        self._export("report", path, columns=columns)

    def quotes(self, cluster: int | str) -> list[int]:
        """Return the rows that the report shows for a group.

        Unless you have chosen them, they are typical rows that are confirmed or confident.
        """
        return Quotes(self._state).of(self._id(cluster))

    def set_quotes(self, cluster: int | str, rows: Iterable[int] | int | None) -> None:
        """Choose the rows that the report shows for a group, for as long as they are in it.

        Args:
            rows: Up to 12 of its rows, in the order to show them. An empty list is for no quotes,
                and None leaves the choice to Linkwise again.
        """
        given = rows if isinstance(rows, Iterable) else [rows]
        chosen = None if rows is None else [*dict.fromkeys(map(self._state.checked_row, given))]
        Quotes(self._state).choose(self._id(cluster), chosen, self._author)

    def export_map(self, path: str | PathLike[str], *, columns: Iterable[str] = ()) -> None:
        """Write the map as a page that stands alone.

        Args:
            path: The .html file to write.
            columns: Further columns to show. By default it shows only those that are learned from.
        """
        self._export("map", path, columns=columns)

    def _export(
        self,
        what: ExportKind,
        path: object,
        *,
        exact: bool = False,
        progress: Progress = no_progress,
        columns: Iterable[str] = (),
    ) -> None:
        target = arguments.path(path, "The export's path")
        report(write_export(self._state, what, target, exact, progress, arguments.names(columns)))
