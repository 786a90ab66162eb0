"""Takes data into a project: at first, as further rows, or under other roles."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from ..data.appending import appended
from ..data.dataset import Dataset, build_dataset
from ..data.features.first_rows import first_rows
from ..data.features.new_rows import oriented_as
from ..data.known_labels import author_of, check_count, group_name
from ..data.row_ids import repeated_ids_note
from ..data.source import Source
from ..data.survey import Plan, Survey, survey
from ..data.truth import classes_of
from ..data.values import label_key
from ..errors import LinkwiseError
from ..jobs.dask.encoders import DistributedEncoders
from ..records import Assignment, Bools, Progress, Settings
from ..store.answer_log import Batch
from ..store.data_files import DataFiles
from ..store.locks import holding
from ..store.log_writer import Author
from ..store.standing import Standing
from ..store.store import Store
from .group_names import ids_by_name
from .state import ProjectState


def create(
    folder: Path,
    source: Source,
    plan: Plan,
    settings: Settings,
    progress: Progress,
    may_leave_rest: bool,
) -> Store:
    """It `may_leave_rest` to `encode_rest`, after encoding enough rows for a draft."""

    def choose_first_rows(source: Source, found: Survey) -> Bools | None:
        return first_rows(source, found, settings.clusters) if may_leave_rest else None

    found = survey(source, plan, progress)
    known = _known_labels(None, source, found.plan, 0)
    encoders = DistributedEncoders(settings.device, progress)
    dataset = build_dataset(source, found, encoders, {}, progress, (), choose_first_rows)
    progress("Saving the project", 0)
    return Store.create(folder, dataset, settings, known)


def encode_rest(store: Store, progress: Progress) -> list[str]:
    """If any rows were left, or after waiting for whoever is at it. Returns the new notes."""
    if not store.data().is_partial:
        return []
    with holding(store.data_lock):
        if not (data := store.data()).is_partial:
            return []
        found = survey(data.source, data.survey.plan, progress)
        dataset = _build(data.source, found, None, store.settings().device, progress)
        progress("Saving the project", 0)
        new_notes = [note for note in dataset.notes if note not in data.notes]
        store.complete_data(data, replace(dataset, notes=[*data.notes, *new_notes]))
        return new_notes


def as_rows(state: ProjectState, new: Source) -> Source:
    """Turned, if its columns are what this project has as rows."""
    return oriented_as(state.store.data().recipe, new)


def repeated_ids_warning(state: ProjectState, new: Source) -> str | None:
    """What to tell the user before these rows are added, if some of their ids are there already."""
    data = state.store.data()
    return repeated_ids_note(data.source, data.survey, as_rows(state, new))


def append(state: ProjectState, new: Source, progress: Progress, author: Author) -> None:
    encode_rest(state.store, progress)
    with holding((store := state.store).data_lock):
        data = store.data()
        if new.labels is not None and (name := data.survey.plan.label):
            raise LinkwiseError(f'This project has its true labels in "{name}". Put them there.')
        source = appended(data.source, new := as_rows(state, new), data.survey, progress)
        if warning := repeated_ids_note(data.source, data.survey, new):
            source = source.noting(warning)
        # Columns that never varied may do so now, but the user has not chosen to learn from them.
        plan = data.survey.plan
        ignored = {each.name: each.role for each in data.survey.columns if each.role == "ignored"}
        found = survey(source, replace(plan, roles={**ignored, **plan.roles}), progress)
        found = replace(found, label_problems=())  # `appended` has checked the new rows' labels
        known = _known_labels(state, source, plan, data.rows)
        dataset = _build(source, found, data, store.settings().device, progress)
        progress("Saving the project", 0)
        store.change_data(data, dataset, None, known, author)


def revise(
    state: ProjectState, change: Callable[[Plan], Plan], progress: Progress, author: Author
) -> None:
    encode_rest(state.store, progress)
    with holding((store := state.store).data_lock):
        data = store.data()
        source, before = data.source, data.survey
        found = survey(source, change(before.plan), progress)
        if found.plan == before.plan:
            return
        if found.label_problems:
            raise LinkwiseError(found.label_problems[0])
        is_same_column = found.plan.known == before.plan.known
        dropped = None if is_same_column else before.plan.known and author_of(before.plan.known)
        known = _known_labels(state, source, found.plan, data.rows if is_same_column else 0)
        if found.learns_as(before):
            kept = [note for note in data.notes if note not in before.warnings]
            dataset = Dataset(source, found, None, [*kept, *found.warnings])
        else:
            dataset = _build(source, found, data, store.settings().device, progress)
        progress("Saving the project", 0)
        store.change_data(data, dataset, dropped, known, author)


def _build(
    source: Source, found: Survey, before: DataFiles | None, device: str, progress: Progress
) -> Dataset:
    encoders = DistributedEncoders(device, progress)
    encoded, steps = (before.encoded(), before.recipe.steps) if before else ({}, ())
    return build_dataset(source, found, encoders, encoded, progress, steps)


def _known_labels(state: ProjectState | None, source: Source, plan: Plan, first_row: int) -> Batch:
    """Those from `first_row` on, as an assignment for each class.

    `state` is None for a project that is not there yet.
    """
    column = plan.known
    if column is None or (known := classes_of(source.column(column))) is None:
        return lambda _: []
    check_count(known, column)
    new_id = state.store.ids.reserve if state else count().__next__

    def batch(standing: Standing) -> list[Assignment]:
        ids, given = ids_by_name(state) if state else {}, []
        for code, label in enumerate(map(group_name, known.names)):
            if len(rows := first_row + np.flatnonzero(known.codes[first_row:] == code)):
                cluster = ids[label_key(label)] if label_key(label) in ids else new_id()
                name = standing.groups[cluster].name or label  # a group that is there keeps its own
                of_class = Assignment(rows, cluster, len(source), name, by=author_of(column))
                given.append(replace(of_class, source="column"))
        return given

    return batch
