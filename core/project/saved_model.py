"""A trained model apart from its project: it labels new rows, and is saved as one file."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self, Unpack

import numpy as np
import pandas as pd

from ..data.features.blanks import blank_note
from ..data.features.contents import contents_at
from ..data.features.fingerprint import EncoderChangedError
from ..data.features.new_rows import NewRows, oriented_as
from ..data.features.recipe import Recipe, json_array, json_value, role_of
from ..data.features.step import Encoders
from ..data.names import counted
from ..data.options import ReadOptions, checked_options
from ..data.readers.any_source import Data, read_source
from ..data.source import Source
from ..data.writers.any_format import check_suffix, suffixes_for, write_with_results
from ..docstrings import explained_by
from ..errors import DamagedError, LinkwiseError, report
from ..grouping.new_groups import NO_GROUP, batch_effect_notes
from ..grouping.stand_ins import StandIns
from ..grouping.unusual_rows import UsualRows
from ..jobs.dask.calls import Call, Shared
from ..jobs.dask.choice import chosen_dask
from ..jobs.dask.encoders import DistributedEncoders
from ..model.forward import reduced
from ..model.prediction import OwnRows, compared, predict, with_distances_weighed, with_exceptions
from ..records import ASIDE, Arrays, Bools, Floats, Ints, Progress, no_progress, prefixed, section
from ..store.array_files import read_one_array, write_arrays
from ..store.migration.old_arrays import read_upgraded
from ..store.migration.old_exceptions import exceptions_of, network_and_labels
from ..store.origins import origins_of
from ..store.store import Store, is_project
from . import arguments
from .destinations import check_destination
from .exports import label_table
from .glossary import GLOSSARY
from .state import CurrentVersion, ProjectState

FORMAT = 3
_ABOUT = "linkwise"
_FURTHEST = 1e3  # in standard deviations. Half precision ends soon after.

_MALFORMED = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


class _Labels(NamedTuple):
    ids: Ints
    confidence: Floats
    is_far: Bools
    points: Floats  # in which new groups are looked for. In half precision, as all are kept.


@explained_by(GLOSSARY)
class Model:
    """The preprocessing, network and cluster names of one version. Get one with `load_model`."""

    def __init__(
        self,
        recipe: Recipe,
        network: Arrays,
        names: Mapping[int, str],
        paths: Mapping[int, str] | None,
        novelty: Callable[[], Arrays],
        device: str,
        origins: Callable[[], Sequence[Path]],
        verified_recipe: Callable[[Encoders], Recipe] | None = None,
    ) -> None:
        self._device = device  # of the pretrained encoders, which are most of the work
        self._origins = origins  # its own file, or those that its project's rows came from
        self._recipe = recipe
        self._verified_recipe = verified_recipe or (lambda _encoders: recipe)
        self._network = network
        self._names = dict(names)
        self._paths = paths  # None for a project without parents
        self._novelty = cache(novelty)  # takes seconds to fit, and `predict` does without

    def names(self) -> dict[int, str]:
        """Return each cluster's name, by its id."""
        return dict(self._names)

    def predict(self, data: Data, **reading: Unpack[ReadOptions]) -> Ints:
        """Return the cluster ids of new rows, or -1 for an empty one.

        A table's columns are matched by name.
        """
        source = read_source(data, checked_options(reading))
        found = [each.ids for each in self._chunks(source, None, no_progress, [])]
        return np.concatenate([np.empty(0, np.int64), *found])

    def predict_table(
        self,
        data: Data,
        *,
        propose: bool = False,
        progress: Progress | None = None,
        **reading: Unpack[ReadOptions],
    ) -> pd.DataFrame:
        """Return each new row's `cluster`, `cluster_name`, `confidence`, and if it is `unusual`.

        If the project has parents, `cluster_path` follows the name.
        """
        progress = progress or no_progress
        source = read_source(data, checked_options(reading), progress)
        return self._table(source, propose, progress, [])

    def apply(
        self,
        data: Data,
        path: str | PathLike[str],
        *,
        exact: bool = False,
        propose: bool = False,
        progress: Progress | None = None,
        **reading: Unpack[ReadOptions],
    ) -> list[str]:
        """Write the new rows with `predict_table`'s columns. Return notices for the user.

        Args:
            path: The file to write, as .csv, .tsv, .xlsx or .parquet, or as .h5ad for that input.
        """
        target, progress = arguments.path(path, "The output's path"), progress or no_progress
        given = read_source(data, checked_options(reading), progress)
        check_destination(target, [*given.origins, *self._origins()])
        source = oriented_as(self._recipe, given)
        check_suffix(target, suffixes_for(source))
        notes: list[str] = []
        table = self._table(source, propose, progress, notes)
        numbers = [step.column for step in self._recipe.steps if role_of(step) == "number"]
        notices = write_with_results(target, source, table, numbers, exact, progress)
        if blank := int((table["cluster"] == ASIDE).sum()):
            notices.append(blank_note(blank))
        if unusual := int(table["unusual"].sum()):
            notices.append(
                f"Unlike anything that the model has seen: {unusual:,} of {len(table):,} rows. "
                'The column "unusual" marks them.'
            )
        if propose and (count := table["candidate"].max()) > NO_GROUP:
            notices.append(
                f"Proposed: {counted(count + 1, 'new group')}, with "
                f"{counted((table['candidate'] > NO_GROUP).sum(), 'row')}. "
                'The column "candidate" numbers them.'
            )
        return notes + report(notices)

    @classmethod
    def _of(cls, state: ProjectState, device: str | None = None) -> Self:
        current = state.trained()
        data, network = current.data, _network_to_predict_with(state, current)
        other = network.get("other.id", network["ids"][:0])
        names = state.cluster_names(current, np.append(network["ids"], other))
        paths = tree.paths(names) if (tree := state.tree()) else None
        device = device or state.store.settings().device
        # Mapped now, since the model may outlive this state of the data.
        features = data.features().reshape(-1, *data.recipe.shape)
        novelty = partial(_fit_novelty, features, current.clustering.labels != ASIDE)
        origins = partial(origins_of, state.store.folder)
        return cls(
            data.recipe, network, names, paths, novelty, device, origins, data.verified_recipe
        )

    def _save(self, path: Path) -> None:
        try:
            recipe = self._verified_recipe(DistributedEncoders(self._device, no_progress))
        except EncoderChangedError:
            raise
        except LinkwiseError:  # the encoder is not on this machine, and saving does not need it
            recipe = self._recipe
        arrays = {
            _ABOUT: json_array({"format": FORMAT, "names": self._names, "paths": self._paths}),
            **prefixed("recipe", recipe.without_other_columns().arrays()),
            **prefixed("network", self._network),
            **prefixed("novelty", self._novelty()),
        }
        write_arrays(path, arrays)

    def _table(
        self, source: Source, propose: bool, progress: Progress, notes: list[str]
    ) -> pd.DataFrame:
        stand_ins = section(self._novelty(), "stand_ins")
        if propose and not stand_ins:
            raise LinkwiseError(
                "This model is too old to propose new groups. Save it again from its project."
            )
        nothing = np.empty(0, np.int64), np.empty(0, np.float32), np.empty(0, bool), np.empty(0)
        chunks = [*self._chunks(source, self._novelty, progress, notes)] or [_Labels(*nothing)]
        ids, confidence, is_far, points = map(np.concatenate, zip(*chunks, strict=True))
        candidate, rows = np.full(len(ids), NO_GROUP), np.flatnonzero(ids != ASIDE)
        if stand_ins and len(rows):
            progress("Looking for new groups", 0)
            for number, group in enumerate(StandIns(**stand_ins).new_groups(points[rows])):
                candidate[rows[group]] = number
        table = label_table(ids, confidence, {ASIDE: "Set aside", **self._names}, self._paths)
        table["unusual"] = is_far | (candidate != NO_GROUP)
        if not propose:
            return table
        notes += report(batch_effect_notes(candidate))
        return table.assign(candidate=candidate)

    def _chunks(
        self,
        source: Source,
        novelty: Callable[[], Arrays] | None,
        progress: Progress,
        notes: list[str],
    ) -> Iterator[_Labels]:
        """At the end, `notes` gets what was skipped or assumed."""
        read = size = 0

        def within_chunk(stage: str, fraction: float) -> None:
            progress(stage, min(1, (read + fraction * size) / len(source)))

        def labelling(_stage: str = "", _fraction: float = 0) -> None:
            progress("Labelling the rows", read / len(source))

        def each_chunk() -> Iterator[tuple[Floats, list[str], Bools, Ints]]:
            nonlocal read
            exceptions = exceptions_of(self._network)
            for features, blank, contents, texts in rows.chunks():
                read += len(features)
                yield features, texts, blank, exceptions.ids_of(contents, features)

        encoders = DistributedEncoders(self._device, within_chunk)
        rows = NewRows(source, self._verified_recipe(encoders), encoders, progress)
        size, fitted = min(rows.chunk_rows, len(source)), novelty() if novelty else None
        if dask := chosen_dask():
            shared = {"model": Shared((self._network, fitted))}
            calls = (Call(partial(_label, *each), shared) for each in each_chunk())
            yield from dask.map(calls, "cpu", labelling)
        else:
            for each in each_chunk():
                yield _label(*each, (self._network, fitted), labelling)
        notes += report([*rows.notes, *encoders.notes])


class _ModelFromFile(Model):
    """Anyone may have written it, and its parts may turn out not to fit each other."""

    def _chunks(self, *given: Any) -> Iterator[_Labels]:
        with _blaming_the_file():
            yield from super()._chunks(*given)

    def _table(self, *given: Any) -> pd.DataFrame:
        with _blaming_the_file():
            return super()._table(*given)


@contextmanager
def _blaming_the_file() -> Iterator[None]:
    try:
        yield
    except _MALFORMED as error:
        raise LinkwiseError(
            f"The model could not label the rows ({error!r}). Its file may be damaged."
        ) from error


def _label(
    features: Floats,
    texts: list[str],
    blank: Bools,
    kept: Ints,
    model: tuple[Arrays, Arrays | None],
    progress: Progress,
) -> _Labels:
    network, novelty = model
    ids, confidence = predict(network, features, kept, texts)
    is_far = blank
    if novelty is not None:
        usual = UsualRows(novelty["centres"], novelty["reach"])
        is_far = blank | usual.are_unusual(compared(novelty, features))
    inputs = section(novelty or {}, "inputs")
    points = reduced(inputs, features) if inputs else features[:, :0]
    points = points.clip(-_FURTHEST, _FURTHEST).astype(np.float16)
    progress("Labelling the rows", 1)
    return _Labels(np.where(blank, ASIDE, ids), np.where(blank, 1, confidence), is_far, points)


def _network_to_predict_with(state: ProjectState, current: CurrentVersion) -> Arrays:
    data = current.data
    network, labels = network_and_labels(current.clustering)
    # IDEC's decoder is needed only to train.
    network = {name: each for name, each in network.items() if not name.startswith("decoder.")}
    points = state.geometry(current).points if "inputs.image_shape" in network else data.features()
    own = OwnRows(labels, current.clustering.embedding, points)
    if current.version.method == "guided":  # the published methods stay exact
        network = with_distances_weighed(network, own)
    return with_exceptions(network, own, partial(contents_at, data.source, data.recipe.steps))


def _fit_novelty(features: Floats, is_known: Bools) -> Arrays:
    from ..model.novelty import fit_stand_ins, fit_usual_rows  # imports torch

    return {**fit_usual_rows(features, is_known), **fit_stand_ins(features)}


def load_model(path: str | PathLike[str], *, device: str | None = None) -> Model:
    """Return a model, which labels new rows with `predict`, `predict_table` and `apply`.

    Args:
        path: A file from `Project.save_model`, or a project's folder for its current version.
        device: Where its pretrained encoders run, such as "cpu" or "cuda". The default is the
            project's, or "auto" for a file.
    """
    device = None if device is None else arguments.device(device)
    file = arguments.path(path, "The model's path")
    if file.is_dir() and is_project(file):
        return Model._of(ProjectState(Store.open(file)), device)
    if not file.is_file():
        raise LinkwiseError(f'There is no model file or project "{file}".')
    try:
        if json_value(read_one_array(file, _ABOUT))["format"] > FORMAT:
            raise LinkwiseError(f'"{file.name}" was saved by a newer Linkwise. Upgrade to use it.')
        arrays = read_upgraded(file)
        about = json_value(arrays[_ABOUT])
        names = {int(cluster): name for cluster, name in about["names"].items()}
        paths = about["paths"] and {int(id): path for id, path in about["paths"].items()}
        recipe = Recipe.load(section(arrays, "recipe"))
        novelty = partial(section, arrays, "novelty")
        network = section(arrays, "network")
        own = [file.resolve()]
        return _ModelFromFile(recipe, network, names, paths, novelty, device or "auto", lambda: own)
    except (DamagedError, *_MALFORMED):
        raise LinkwiseError(f'"{file.name}" is damaged, or is not a Linkwise model.') from None
