"""`Project`, the public interface for scripts, the command line and the app.

Its methods check their arguments. Work of more than a few lines is in the modules beside this one.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from os import PathLike
from types import EllipsisType
from typing import Any, Self, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..data.limits import MIN_ROWS
from ..data.options import ReadOptions, checked_options
from ..data.readers.any_source import Data, read_source
from ..data.source import Role
from ..errors import LinkwiseError, report
from ..files import check_vacant
from ..jobs import refining
from ..metrics import LEARNED_FROM_LABELS, score
from ..questions.dealing import questions_for
from ..questions.stopping import Advice
from ..records import (
    AnswerKind,
    Floats,
    GroupQuestion,
    Ints,
    Method,
    NewAnswer,
    Progress,
    Question,
    Settings,
    no_progress,
)
from ..store import archive
from ..store.answer_log import StepKind
from ..store.log_writer import Author
from ..store.origins import add_origins
from ..store.store import Store
from ..store.versions import Version
from . import (
    advice,
    answering,
    answers,
    arguments,
    assignments,
    audits,
    clusters,
    fixes,
    group_names,
    imports,
    inbox,
    intake,
    meaning,
    parents,
    plans,
    settings,
    single_cells,
    steps,
    team,
    versions,
)
from .any_export import ExportKind, write_export
from .audits import Quality
from .clusters import Profile
from .fixes import Receipt
from .inbox import Proposal
from .plans import Label
from .saved_model import Model
from .state import ProjectState
from .team import Agreement

_MOST_AUDITED_AT_ONCE = 10_000
_A_SCRIPT = Author()


class Project:
    """A data set, the answers given about it, and its clusters, all kept in one folder.

    Get one with `create` or `open`. Several threads and processes may use a project at once.
    """

    def __init__(self, state: ProjectState, author: Author = _A_SCRIPT) -> None:
        self._state, self._store = state, state.store
        self._author = author  # of whatever is done without a `by`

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
        text_encoder: str | PathLike[str] | None = None,
        image_encoder: str | PathLike[str] | None = None,
        progress: Progress | None = None,
        **reading: Unpack[ReadOptions],
    ) -> Self:
        """Copy `data`, a path, a DataFrame or an array, into a new project in `folder`.

        `label` names the true-label column, or is an array of labels; it is only scored against.
        `known` names a column that labels some rows, which become assignments. With
        `clusters=None` the number of clusters is found.
        """
        path, progress = arguments.path(folder, "The folder"), progress or no_progress
        check_vacant(path)
        given = Settings(method, clusters, seed, arguments.device(device))
        plan = plans.first_plan(
            ignore, roles, known=known, text_encoder=text_encoder, image_encoder=image_encoder
        )
        source = read_source(data, checked_options(reading), progress)
        source, label_name = plans.with_label(source, label)
        checked = arguments.settings(given, max(len(source), MIN_ROWS))
        store = intake.create(path, source, replace(plan, label=label_name), checked, progress)
        add_origins(store.folder, source.origins)
        project = cls(ProjectState(store))
        project._report_new_notes(())
        return project

    @classmethod
    def open(cls, folder: str | PathLike[str]) -> Self:
        return cls(ProjectState(Store.open(arguments.path(folder, "The folder"))))

    @classmethod
    def open_archive(cls, path: str | PathLike[str], folder: str | PathLike[str]) -> Self:
        """Make a project in `folder` of a file from `save_archive`."""
        target = arguments.path(folder, "The folder")
        file = arguments.path(path, "The archive's path")
        return cls(ProjectState(archive.unpack(file, target)))

    def __repr__(self) -> str:
        return f"Project.open({str(self._store.folder)!r})"

    def __len__(self) -> int:
        return self._store.data().rows

    # The data and the settings

    @property
    def settings(self) -> Settings:
        return self._store.settings()

    @property
    def notes(self) -> list[str]:
        """Whatever was skipped, assumed or doubted as the data was read."""
        return list(self._store.data().notes)

    def roles(self) -> dict[str, Role]:
        """Each column's role. Whatever theirs, true and known labels give no features."""
        return {each.name: each.role for each in self._store.data().survey.columns}

    def append(
        self,
        data: Data,
        *,
        label: ArrayLike | None = None,
        progress: Progress | None = None,
        **reading: Unpack[ReadOptions],
    ) -> None:
        """Add rows after the present ones, keeping every answer and name. Then refine."""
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
        """Change how the columns are used, keeping every answer and name. Then refine."""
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
        """Change the given settings from the next refinement on. Every answer is kept."""
        given: dict[str, Any] = {"method": method, "clusters": clusters, "overrides": overrides}
        given["device"] = device
        changes = {name: value for name, value in given.items() if value is not ...}
        settings.change(self._store, self._author, changes)

    # Answers and questions

    def answer(
        self,
        a: int,
        b: int,
        kind: AnswerKind,
        *,
        by: str | None = None,
        key: str | None = None,
        insist: bool = True,
    ) -> int:
        """Store an answer and return its id. A repeated `key` returns the first id instead.

        A firm answer binds its rows. Without `insist`, the other evidence may outweigh it.
        """
        author, (a, b) = self._signed(by, key), arguments.pair(a, b, len(self))
        new = NewAnswer(a, b, arguments.kind(kind), author.by, bool(insist))
        return answering.answer(self._store.log, author, new)

    def change_answer(
        self, id: int, kind: AnswerKind, *, by: str | None = None, key: str | None = None
    ) -> int:
        """Replace an answer with another about the same pair, and return the new one's id."""
        author = self._signed(by, key)
        return answering.change(self._store.log, author, arguments.event(id), arguments.kind(kind))

    def import_answers(
        self,
        data: Data,
        *,
        by: str | None = None,
        insist: bool = True,
        **reading: Unpack[ReadOptions],
    ) -> int:
        """Store a table's pairs and assignments, all or none. Returns how many were new."""
        table = read_source(data, checked_options(reading))
        return imports.import_table(self._state, table, self._signed(by), bool(insist))

    def retract(self, id: int, *, by: str | None = None, key: str | None = None) -> None:
        """Withdraw an answer, an assignment or a fix. The log keeps both events."""
        answering.retract(self._store.log, self._signed(by, key), arguments.event(id))

    def undo(self, *, by: str | None = None, key: str | None = None) -> bool:
        """Take back the last action, of whatever kind. False if there was none.

        With `by`, it is that person's last, and otherwise anyone's.
        """
        return self._step("undo", self._signed(by, key))

    def redo(self, *, by: str | None = None, key: str | None = None) -> bool:
        """Do again what was last undone. Any other action of that person's ends the chance."""
        return self._step("redo", self._signed(by, key))

    def answers(self) -> pd.DataFrame:
        """The standing answers, with whether each `holds` in the current version."""
        return answers.answer_table(self._state)

    def questions(self, n: int = 1, *, by: str | None = None) -> list[Question]:
        """The `n` most useful pairs that this person has not answered.

        In a team, the share `overlap` of them are pairs that one other person has answered.
        """
        found = questions_for(
            self._person(by), _count(n), answers.question_source(self._state), "pairs"
        )
        return [each for each in found if isinstance(each, Question)]

    def conflicts(self) -> list[list[int]]:
        """Each contradiction, as the ids of answers, assignments and fixes that cannot all hold."""
        return answers.conflicts(self._state, self._store.log.standing())

    def suspects(self) -> pd.DataFrame:
        """The answers that count, with the chance that each is `mistaken`, the likeliest first."""
        return answers.suspect_table(self._state)

    # Which group?

    def assign(
        self,
        rows: ArrayLike,
        group: int | str | Iterable[int | str],
        *,
        by: str | None = None,
        key: str | None = None,
    ) -> int:
        """Say that a row, or each of several, is in the group with that id or name.

        `group` may be a list, with one for each row. A name that is not in use founds a group.
        Returns one id, for `retract`.
        """
        rows_of = arguments.rows_by_group(rows, group, len(self))
        return assignments.assign(self._state, self._signed(by, key), rows_of)

    def assignments(self) -> pd.DataFrame:
        """A line for each assigned row, with the chance that it is `mistaken`."""
        return assignments.assignment_table(self._state)

    def group_questions(self, n: int = 1, *, by: str | None = None) -> list[GroupQuestion]:
        """The `n` rows whose group is most worth knowing, each with its likeliest groups."""
        found = questions_for(
            self._person(by), _count(n), answers.question_source(self._state), "rows"
        )
        return [each for each in found if isinstance(each, GroupQuestion)]

    def list_groups(self, names: Iterable[str]) -> None:
        """Set the names that Review offers before any row has them. It changes no cluster."""
        typed = (arguments.typed_name(each, "A group's name") for each in arguments.names(names))
        group_names.list_groups(self._state, typed, self._author)

    # Refinements and versions

    def refine(self, *, progress: Progress | None = None) -> Version:
        """Train on every standing answer, after any refinement already under way.

        `progress` is called with the name of a stage and the share of it that is done.
        """
        return refining.refine(self._store, progress)

    def labels(self) -> Ints:
        """Each row's cluster id. Ids are stable between versions, so they may have gaps."""
        return self._state.trained().clustering.labels.copy()

    def coordinates(self) -> Floats:
        """The map, `(rows, 2)`. It is drawn when first asked for."""
        return self._state.coordinates(self._state.trained()).copy()

    def scores(self) -> dict[str, float] | None:
        """`acc`, `nmi` and `ari` over the rows with a true label, or None without any.

        It logs a warning if the version has learned from the true labels.
        """
        current = self._state.trained()
        if (truth := current.data.truth) and current.version.learned_from_labels:
            report([LEARNED_FROM_LABELS])
        return truth and score(truth.codes, current.clustering.labels)

    def history(self) -> pd.DataFrame:
        """Every version, oldest first. One that is `restorable` can be returned to."""
        return versions.history_table(self._store)

    def moved_between(self, first: int, second: int) -> pd.DataFrame:
        """Each `row` whose cluster differs, with its cluster `before` and `after`."""
        return versions.moved_table(
            self._store, arguments.version(first), arguments.version(second)
        )

    def return_to(self, version: int, *, by: str | None = None) -> Version:
        """Make a copy of that version the current one, with its data, settings and answers.

        Later rows, roles, answers and fixes are withdrawn in one event, which `undo` takes back.
        """
        return versions.return_to(self._store, arguments.version(version), self._signed(by))

    def pin(self, version: int, pinned: bool = True) -> None:
        """Keep a version whole, however old it gets."""
        versions.pin(self._store, arguments.version(version), bool(pinned), self._author)

    def advice(self) -> Advice:
        """Whether more answers are likely to help, as of the current version."""
        return advice.advice(self._state)

    # Understanding the clusters, and finding rows

    def names(self) -> dict[int, str]:
        """Each cluster's name, by its id."""
        return self._state.cluster_names(self._state.current())

    def rename(self, cluster: int | str, name: str | None) -> None:
        """Name a cluster, or with None take its name away. It follows the cluster from now on."""
        new = {self._id(cluster): arguments.typed_name(name, "A cluster's name")}
        group_names.rename(self._state, new, self._author)
        if shared := group_names.shared_name(self._state, new):
            report([f'Another group is called "{shared}" too. Merge the two, or rename one.'])

    def set_parent(self, groups: Iterable[int | str] | int | str, parent: str | None) -> None:
        """Put groups, or parents, under the parent of that name. None takes them out."""
        name = arguments.parent(parent)
        parents.place(self._state, dict.fromkeys(arguments.nodes(groups), name), self._author)

    def parents(self) -> dict[int | str, str]:
        """The parent's name, by a group's id or a parent's own name, for those that have one."""
        return parents.present_parents(self._state)

    def suggested_parents(self) -> dict[int | str, str]:
        """As `parents`, with one proposed for related groups that have none. It changes nothing."""
        return parents.suggested_parents(self._state).by_name()

    def clusters(self) -> pd.DataFrame:
        """Each `cluster`'s `name`, `size`, `nearest` other, and whether it is `locked`."""
        return clusters.cluster_table(self._state)

    def describe(self, cluster: int | str) -> Profile:
        """What a cluster holds, and what sets it apart. True labels play no part."""
        return clusters.profile(self._state, self._id(cluster))

    def markers(self, cluster: int | str, other: int | str | None = None) -> pd.DataFrame:
        """Every `gene`, the most raised first, against all other cells or those of `other`."""
        against = None if other is None else self._id(other)
        return single_cells.markers(self._state, self._id(cluster), against)

    def suggested_names(self) -> dict[int, str]:
        """A name for each cluster, different from the others and from all that the user gave."""
        return clusters.suggested_names(self._state)

    def search(self, text: str) -> Ints:
        """The rows that hold every word of `text`. A row with that number or id comes first."""
        query = arguments.optional_text(text, "The text to find") or ""
        return self._state.facets(self._store.data()).search(query)

    def similar(self, text: str, n: int = 10) -> Ints:
        """The `n` rows that are closest in meaning to `text`, the closest first."""
        query = arguments.optional_text(text, "The text to find") or ""
        return meaning.closest_rows(self._state, query, _count(n))

    def filter(
        self, column: str, values: object = None, *, low: object = None, high: object = None
    ) -> Ints:
        """The rows whose cell is one of `values`, or lies from `low` to `high`."""
        facets = self._state.facets(self._store.data())
        return np.flatnonzero(facets.filter(str(column), values, low, high))

    def neighbours(self, row: int, n: int = 10) -> Ints:
        """The `n` rows that are most like `row`, the nearest first."""
        geometry = self._state.geometry(self._state.current())
        return geometry.nearest_rows(self._state.checked_row(row))[: _count(n)]

    def outliers(self, n: int = 10) -> Ints:
        """The `n` rows that lie furthest from their neighbours, of those not yet dealt with."""
        isolation = self._state.geometry(self._state.current()).isolation
        return clusters.rows_not_dealt_with(self._state, -isolation)[: _count(n)]

    def least_certain(self, n: int = 10) -> Ints:
        """The `n` rows of lowest confidence, of those not yet dealt with."""
        confidence = self._state.current().clustering.confidence
        return clusters.rows_not_dealt_with(self._state, confidence)[: _count(n)]

    # The latest batch

    def inbox(self) -> pd.DataFrame:
        """Each `row` of the latest batch, with its `cluster`, `confidence`, whether it is
        `unusual`, and `candidate`: the number of the new group that it is proposed for, or -1.
        """
        return inbox.inbox_table(self._state, self._proposals())

    def proposals(self) -> pd.DataFrame:
        """Each proposed group that waits, from any batch or from Other.

        It has its number as `candidate`, a suggested `name`, its `size` and `origin`, the id of
        the `nearest` cluster, and its `rows`, the most typical first.
        """
        return clusters.proposal_table(self._state, self._proposals())

    def accept(self, candidate: int, name: int | str) -> int:
        """Make a proposed group a real one or, if `name` is in use, a part of that group.

        Returns an id, for `retract`.
        """
        number, group = arguments.proposal(candidate), arguments.group(name)
        return inbox.accept(self._state, number, group, self._author)

    # Fixes

    def group(
        self, rows: ArrayLike, *, exact: bool = False, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """These rows belong together. Unless `exact`, a few strays among them are left out."""
        return fixes.place(self._state, "group", rows, None, exact, self._signed(by, key))

    def move(
        self,
        rows: ArrayLike,
        cluster: int | str,
        *,
        exact: bool = False,
        by: str | None = None,
        key: str | None = None,
    ) -> Receipt:
        """These rows belong in that cluster."""
        return fixes.place(
            self._state, "move", rows, self._id(cluster), exact, self._signed(by, key)
        )

    def new_cluster(
        self, rows: ArrayLike, *, exact: bool = False, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """These rows are a cluster of their own."""
        return fixes.place(self._state, "new", rows, None, exact, self._signed(by, key))

    def set_aside(
        self, rows: ArrayLike, *, exact: bool = False, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """These rows are junk. They get the label -1, and are neither learned nor asked about."""
        return fixes.place(self._state, "aside", rows, None, exact, self._signed(by, key))

    def bring_back(
        self, rows: ArrayLike, *, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """Cluster again those of these rows that were set aside."""
        chosen = arguments.rows(rows, len(self))
        return fixes.add(
            self._state, lambda planner: planner.bring_back(chosen), self._signed(by, key)
        )

    def merge(
        self, cluster: int | str, other: int | str, *, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """The two are one. It keeps the first one's id and name, unless only `other` is named."""
        kept, gone, named = self._id(cluster), self._id(other), self._state.groups().names
        if gone in named and kept not in named:
            kept, gone = gone, kept
        return fixes.add(
            self._state, lambda planner: planner.merge(kept, gone), self._signed(by, key)
        )

    def preview_split(self, cluster: int | str) -> Ints:
        """The rows that `split` would take out of the cluster. It changes nothing."""
        return fixes.preview_split(self._state, self._id(cluster))

    def split(
        self,
        cluster: int | str,
        rows: ArrayLike | None = None,
        *,
        by: str | None = None,
        key: str | None = None,
    ) -> Receipt:
        """Make a new cluster of some of this one's rows: by default, those of `preview_split`."""
        part = self.preview_split(cluster) if rows is None else arguments.rows(rows, len(self))
        return fixes.add(
            self._state,
            lambda planner: planner.split(self._id(cluster), part),
            self._signed(by, key),
        )

    def lock(self, cluster: int | str, *, by: str | None = None, key: str | None = None) -> Receipt:
        """No row leaves or joins it, but for rows that are appended later."""
        return fixes.add(
            self._state,
            lambda planner: planner.lock(self._id(cluster), True),
            self._signed(by, key),
        )

    def unlock(
        self, cluster: int | str, *, by: str | None = None, key: str | None = None
    ) -> Receipt:
        return fixes.add(
            self._state,
            lambda planner: planner.lock(self._id(cluster), False),
            self._signed(by, key),
        )

    def keep_whole(
        self, cluster: int | str, *, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """It is one thing, so no refinement splits it."""
        return fixes.keep(self._state, [self._id(cluster)], self._signed(by, key))

    def keep_apart(
        self, cluster: int | str, other: int | str, *, by: str | None = None, key: str | None = None
    ) -> Receipt:
        """They are two groups, so no refinement merges them."""
        return fixes.keep(self._state, [self._id(cluster), self._id(other)], self._signed(by, key))

    def fixes(self) -> pd.DataFrame:
        """The standing fixes: `id`, `kind`, `cluster`, the count of `rows`, `by` and `at`."""
        return fixes.fix_table(self._store.log.standing())

    # Audits

    def audit_questions(self, n: int = 1) -> list[Question]:
        """`n` random pairs of the current version. A pair comes again until it has a verdict."""
        return audits.waiting_pairs(self._state, _count(n, _MOST_AUDITED_AT_ONCE))

    def audit(self, a: int, b: int, same: bool | None, *, by: str | None = None) -> None:
        """Give or correct the verdict on a sampled pair. None skips it. Verdicts never train."""
        if same is not None and not isinstance(same, bool | np.bool_):
            raise LinkwiseError(f"`same` must be True, False or None, not {same!r}.")
        audits.judge(self._store, *arguments.pair(a, b, len(self)), same, self._signed(by))

    def quality(self) -> Quality | None:
        """From the latest audit, or None without any."""
        return audits.latest_quality(self._store)

    # A team

    @property
    def overlap(self) -> float:
        """The share of each person's questions that another has answered. It can be set."""
        return self._store.overlap()

    @overlap.setter
    def overlap(self, share: float) -> None:
        self._store.log.choose(self._author, {"overlap": arguments.share(share, "The overlap")})

    def people(self) -> pd.DataFrame:
        """Each author, as `by`, with their standing `answers`, `fixes` and `assignments`.

        `error_rate` is the estimate that the current version weighed their answers by.
        """
        return team.people_table(self._store)

    def agreement(self) -> Agreement:
        """An answer that someone else has retracted or changed still counts here."""
        return team.agreement(self._store)

    def disagreements(self) -> list[list[int]]:
        """For each pair or row on which people differ, the ids of what they said that stands."""
        return team.disagreements(self._store)

    def retract_all(
        self, person: str | None, *, by: str | None = None, key: str | None = None
    ) -> int:
        """Withdraw all that a person has said and fixed, in one event. Returns how many went."""
        whose = arguments.optional_text(person, "The person")
        return answering.retract_all(self._store.log, self._signed(by, key), whose)

    # What the user takes away

    def predict(self, data: Data, **reading: Unpack[ReadOptions]) -> Ints:
        """The cluster ids of new rows. A table's columns are matched by name."""
        return self.model().predict(data, **reading)

    def model(self) -> Model:
        """The current version as a model, which also gives confidence and flags unusual rows."""
        return Model._of(self._state)

    def save_model(self, path: str | PathLike[str]) -> None:
        """Write the model as one file, for `linkwise.load_model`."""
        self._export("model", path)

    def save_archive(self, path: str | PathLike[str]) -> None:
        """Write the whole project, but for its experiments, as one zip file."""
        self._export("project", path)

    def export(
        self, path: str | PathLike[str], *, exact: bool = False, progress: Progress | None = None
    ) -> None:
        """Write every input row with its cluster, confidence and place on the map.

        The extension picks the format. With `exact`, a CSV file's formulas are not escaped.
        """
        self._export("labels", path, exact=exact, progress=progress or no_progress)

    def export_answers(self, path: str | PathLike[str], *, exact: bool = False) -> None:
        """Write the standing answers with the rows' own ids, as `import_answers` takes them."""
        self._export("answers", path, exact=exact)

    def export_embedding(self, path: str | PathLike[str], *, exact: bool = False) -> None:
        """Write the learned embedding, as `.npy` or as a table with the rows' ids."""
        self._export("embedding", path, exact=exact)

    def export_report(self, path: str | PathLike[str], *, columns: Iterable[str] = ()) -> None:
        """Write the groups with their shares, examples and map, as HTML that stands alone.

        Of the rows it holds only what is learned from, and any further `columns`.
        """
        self._export("report", path, columns=columns)

    def export_map(self, path: str | PathLike[str], *, columns: Iterable[str] = ()) -> None:
        """Write the map as an HTML file that stands alone.

        Of the rows it holds only what is learned from, and any further `columns`.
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

    def _proposals(self) -> list[Proposal]:
        waiting = inbox.proposals(self._state)
        report(inbox.warnings(self._state, waiting))
        return waiting

    def _signed(self, by: object, key: object = None) -> Author:
        if by is None and key is None:
            return self._author
        return self._author._replace(by=arguments.person(by), key=arguments.key(key))

    def _step(self, step: StepKind, author: Author) -> bool:
        """In the app, people without a name count as one person."""
        is_anyone = author.by is None and not author.in_app
        return steps.take(self._store, step, author, ... if is_anyone else author.by)

    def _id(self, group: object) -> int:
        return group_names.group_id(self._state, group)

    def _person(self, by: object) -> str | None:
        return self._store.log.person(arguments.person(by))

    def _report_new_notes(self, before: Collection[str]) -> None:
        report([note for note in self.notes if note not in before])


def _count(n: object, most: int | None = None) -> int:
    return arguments.integer(n, "`n`", 0, most)
