"""`Project`, the public interface for scripts, the command line and the app.

Here are the calls that make a project and change its data and settings. The others are in `calls`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from os import PathLike
from types import EllipsisType
from typing import Any, ClassVar, Self, Unpack

from numpy.typing import ArrayLike

from ..data.codebooks import Codebook, read_codebook
from ..data.limits import MIN_ROWS
from ..data.options import ReadOptions, checked_options
from ..data.readers.any_source import Data, read_source
from ..data.source import Role
from ..docstrings import explained_by
from ..errors import report
from ..files import check_vacant
from ..records import Method, Progress, Settings, no_progress
from ..store import archive
from ..store.origins import add_origins
from ..store.store import Store
from . import arguments, codebook, intake, plans, settings
from .calls.answers import AnswerCalls
from .calls.assistant import AssistantCalls
from .calls.checks import CheckCalls
from .calls.clusters import ClusterCalls
from .calls.codebook import CodebookCalls
from .calls.exports import ExportCalls
from .calls.fixes import FixCalls
from .calls.versions import VersionCalls
from .glossary import GLOSSARY
from .plans import Label
from .state import ProjectState


@explained_by(GLOSSARY)
class Project(
    AnswerCalls,
    AssistantCalls,
    CodebookCalls,
    VersionCalls,
    ClusterCalls,
    FixCalls,
    CheckCalls,
    ExportCalls,
):
    """A data set, the answers given about it, and its clusters, all kept in one folder.

    Get one with `create` or `open`, and call `refine` for the first clusters. Then `answer`,
    `assign` or fix, and refine again. Rows are numbered from 0, and `len` counts them. A mistake in
    a call raises `LinkwiseError`. Several threads and processes may use a project at once.
    """

    _MAY_LEAVE_REST: ClassVar[bool] = False  # of the rows to be encoded later, as the app does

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
        roles: Mapping[str, Role] | None = None,
        known: str | None = None,
        groups: Codebook | None = None,
        closed: bool = False,
        text_encoder: str | PathLike[str] | None = None,
        image_encoder: str | PathLike[str] | None = None,
        progress: Progress | None = None,
        **reading: Unpack[ReadOptions],
    ) -> Self:
        """Copy the data into a new project, and return that project.

        Args:
            folder: Where to make the project. It must be new or empty.
            label: The name of the true-label column, or an array of labels. They are only scored
                against.
            ignore: Columns to show and export, but not to learn from.
            seed: The seed of the training's random choices.
        """
        path, progress = arguments.path(folder, "The folder"), progress or no_progress
        check_vacant(path)
        entries = codebook.checked(read_codebook(() if groups is None else groups), closed)
        given = Settings(method, clusters, seed, arguments.device(device))
        plan = plans.first_plan(
            ignore, roles, known=known, text_encoder=text_encoder, image_encoder=image_encoder
        )
        source = read_source(data, checked_options(reading), progress)
        source, label_name = plans.with_label(source, label)
        checked = arguments.settings(given, max(len(source), MIN_ROWS))
        plan = replace(plan, label=label_name)
        store = intake.create(path, source, plan, checked, progress, cls._MAY_LEAVE_REST)
        add_origins(store.folder, source.origins)
        project = cls(ProjectState(store))
        if entries:
            store.log.preset(codebook.as_choices(project._state, entries, bool(closed)))
        project._report_new_notes(())
        return project

    @classmethod
    def open(cls, folder: str | PathLike[str]) -> Self:
        """Return the project that is kept in a folder.

        Args:
            folder: The project's folder.
        """
        return cls(ProjectState(Store.open(arguments.path(folder, "The folder"))))

    @classmethod
    def open_archive(cls, path: str | PathLike[str], folder: str | PathLike[str]) -> Self:
        """Make a project of an archive, and return it.

        Args:
            path: A file from `save_archive`.
            folder: Where to make the project. It must be new or empty.
        """
        target = arguments.path(folder, "The folder")
        file = arguments.path(path, "The archive's path")
        return cls(ProjectState(archive.unpack(file, target)))

    def __repr__(self) -> str:
        return f"Project.open({str(self._store.folder)!r})"

    # The data and the settings

    @property
    def settings(self) -> Settings:
        """The `method`, `clusters`, `seed`, `device` and `overrides`. See `configure`."""
        return self._store.settings()

    @property
    def notes(self) -> list[str]:
        """Whatever was skipped, assumed or doubted as the data was read."""
        return list(self._store.data().notes)

    def roles(self) -> dict[str, Role]:
        """Return each column's role. Whatever theirs, true and known labels give no features."""
        return {each.name: each.role for each in self._store.data().survey.columns}

    def append(
        self,
        data: Data,
        *,
        label: ArrayLike | None = None,
        progress: Progress | None = None,
        **reading: Unpack[ReadOptions],
    ) -> None:
        """Add rows after the present ones, keeping every answer and name. Then call `refine`.

        Args:
            label: The new rows' true labels, for a project that does not have them in a column.
        """
        before, progress = self.notes, progress or no_progress
        source = read_source(data, checked_options(reading), progress)
        add_origins(self._store.folder, source.origins)
        intake.append(self._state, plans.with_label(source, label)[0], progress, self._author)
        self._report_new_notes(before)

    def revise(
        self,
        *,
        roles: Mapping[str, Role] | None = None,
        label: str | EllipsisType | None = ...,
        known: str | EllipsisType | None = ...,
        text_encoder: str | PathLike[str] | EllipsisType | None = ...,
        image_encoder: str | PathLike[str] | EllipsisType | None = ...,
        progress: Progress | None = None,
    ) -> None:
        """Change how the columns are used, keeping every answer and name. Then call `refine`.

        Only what you pass changes. None clears `label` or `known`.

        Args:
            label: The name of the true-label column.
        """
        before = self.notes
        change = plans.change_of_plan(
            roles, label=label, known=known, text_encoder=text_encoder, image_encoder=image_encoder
        )
        intake.revise(self._state, change, progress or no_progress, self._author)
        self._report_new_notes(before)

    def configure(
        self,
        *,
        method: Method | EllipsisType = ...,
        clusters: int | EllipsisType | None = ...,
        overrides: Mapping[str, float] | EllipsisType = ...,
        device: str | EllipsisType = ...,
    ) -> None:
        """Change the settings that you pass, from the next refinement on. Every answer is kept.

        Args:
            overrides: Numbers for any of the method's "steps", "lambda", "gamma" and "fuzzifier".
                They replace the earlier overrides, so {} restores the defaults.
        """
        given: dict[str, Any] = {"method": method, "clusters": clusters, "overrides": overrides}
        given["device"] = device
        changes = {name: value for name, value in given.items() if value is not ...}
        settings.change(self._store, self._author, changes)

    def _report_new_notes(self, before: Collection[str]) -> None:
        report([note for note in self.notes if note not in before])
