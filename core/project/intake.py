"""Takes data into a project: at first, as further rows, or under other roles."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from ..data.appending import appended
from ..data.dataset import Dataset, build_dataset
from ..data.known_labels import author_of, pairs_from_labels
from ..data.source import Source
from ..data.survey import Plan, Survey, survey
from ..data.truth import read_classes
from ..errors import LinkwiseError
from ..jobs.dask.encoders import DistributedEncoders
from ..records import Floats, NewAnswer, Progress, Settings
from ..store.locks import holding
from ..store.store import Store


def create(
    folder: Path, source: Source, plan: Plan, settings: Settings, progress: Progress
) -> Store:
    found = survey(source, plan, progress)
    answers = _known_pairs(source, found.plan, 0)
    dataset = _build(source, found, {}, settings.device, progress)
    progress("Saving the project", 0)
    return Store.create(folder, dataset, settings, answers)


def append(store: Store, new: Source, progress: Progress) -> None:
    with holding(store.data_lock):
        data = store.data()
        if new.labels is not None and (name := data.survey.plan.label):
            raise LinkwiseError(f'This project has its true labels in "{name}". Put them there.')
        source = appended(data.source, new, data.survey.learned, progress)
        # Columns that never varied may do so now, but the user has not chosen to learn from them.
        plan = data.survey.plan
        ignored = {each.name: each.role for each in data.survey.columns if each.role == "ignored"}
        found = survey(source, replace(plan, roles={**ignored, **plan.roles}), progress)
        answers = _known_pairs(source, plan, data.rows)
        dataset = _build(source, found, data.encoded(), store.settings().device, progress)
        progress("Saving the project", 0)
        store.change_data(dataset, None, answers)


def revise(store: Store, change: Callable[[Plan], Plan], progress: Progress) -> None:
    with holding(store.data_lock):
        data = store.data()
        source, before = data.source, data.survey
        found = survey(source, change(before.plan), progress)
        if found.plan == before.plan:
            return
        retracted, answers = None, []
        if found.plan.known != before.plan.known:
            retracted = before.plan.known and author_of(before.plan.known)
            answers = _known_pairs(source, found.plan, 0)
        if found.learns_as(before):
            kept = [note for note in data.notes if note not in before.warnings]
            dataset = Dataset(source, found, None, [*kept, *found.warnings])
        else:
            dataset = _build(source, found, data.encoded(), store.settings().device, progress)
        progress("Saving the project", 0)
        store.change_data(dataset, retracted, answers)


def _build(
    source: Source, found: Survey, encoded: Mapping[str, Floats], device: str, progress: Progress
) -> Dataset:
    encoders = DistributedEncoders(device, progress)
    dataset = build_dataset(source, found, encoders, encoded, progress)
    return replace(dataset, notes=[*dataset.notes, *encoders.notes])


def _known_pairs(source: Source, plan: Plan, first_row: int) -> list[NewAnswer]:
    if plan.known is None or (known := read_classes(source.column(plan.known).text)) is None:
        return []
    return pairs_from_labels(known, plan.known, first_row)
