"""A trained model apart from its project: it labels new rows, and is saved as one file."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import Any, Self, Unpack

import numpy as np
import pandas as pd

from ..data.features.blanks import blank_note
from ..data.features.new_rows import NewRows
from ..data.features.recipe import Recipe, json_array, json_value, role_of
from ..data.options import ReadOptions, checked_options
from ..data.readers.any_source import Data, read_source
from ..data.source import Source
from ..data.writers.any_format import check_suffix, suffixes_for, write_with_results
from ..errors import DamagedError, LinkwiseError, report
from ..jobs.dask.calls import Call, Shared
from ..jobs.dask.choice import chosen_dask
from ..jobs.dask.encoders import DistributedEncoders
from ..records import ASIDE, Arrays, Bools, Floats, Ints, Progress, no_progress, prefixed, section
from ..store.array_files import read_arrays, read_one_array, write_arrays
from ..store.data_files import DataFiles
from ..store.store import Store, is_project
from . import arguments
from .exports import label_table
from .state import ProjectState

FORMAT = 1
_ABOUT = "linkwise"

_MALFORMED = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)
_Labels = tuple[Ints, Floats, Bools]  # ids, confidence, and which rows are unusual


class Model:
    """The preprocessing, network and cluster names of one version. Get one with `load_model`."""

    def __init__(
        self,
        recipe: Recipe,
        network: Arrays,
        names: Mapping[int, str],
        novelty: Callable[[], Arrays],
        device: str,
    ) -> None:
        self._device = device  # of the pretrained encoders, which are most of the work
        self._recipe = recipe
        self._network = network
        self._names = dict(names)
        self._novelty = cache(novelty)  # takes seconds to fit, and `predict` does without

    def names(self) -> dict[int, str]:
        """Each cluster's name, by its id."""
        return dict(self._names)

    def predict(self, data: Data, **reading: Unpack[ReadOptions]) -> Ints:
        """The cluster ids of new rows, or -1 for an empty one. Columns are matched by name."""
        source = read_source(data, checked_options(reading))
        found = [ids for ids, _, _ in self._chunks(source, None, no_progress, [])]
        return np.concatenate([np.empty(0, np.int64), *found])

    def predict_table(
        self, data: Data, *, progress: Progress | None = None, **reading: Unpack[ReadOptions]
    ) -> pd.DataFrame:
        """Each new row's `cluster`, `cluster_name`, `confidence`, and whether it is `unusual`."""
        progress = progress or no_progress
        return self._table(read_source(data, checked_options(reading), progress), progress, [])

    def apply(
        self,
        data: Data,
        path: str | PathLike[str],
        *,
        exact: bool = False,
        progress: Progress | None = None,
        **reading: Unpack[ReadOptions],
    ) -> list[str]:
        """Write the new rows with `predict_table`'s columns. Returns what the user should know."""
        target, progress = arguments.path(path, "The output's path"), progress or no_progress
        source = read_source(data, checked_options(reading), progress)
        check_suffix(target, suffixes_for(source))
        notes: list[str] = []
        table = self._table(source, progress, notes)
        numbers = [step.column for step in self._recipe.steps if role_of(step) == "number"]
        notices = write_with_results(target, source, table, numbers, exact, progress)
        if blank := int((table["cluster"] == ASIDE).sum()):
            notices.append(blank_note(blank))
        if unusual := int(table["unusual"].sum()):
            notices.append(
                f"Unlike anything that the model has seen: {unusual:,} of {len(table):,} rows. "
                'The column "unusual" marks them.'
            )
        return notes + report(notices)

    @classmethod
    def _of(cls, state: ProjectState, device: str | None = None) -> Self:
        data, network = (current := state.current()).data, current.clustering.network
        # IDEC's decoder is needed only to train.
        network = {name: each for name, each in network.items() if not name.startswith("decoder.")}
        names = state.cluster_names(current, network["ids"])
        device = device or state.store.settings().device
        return cls(data.recipe, network, names, partial(_fit_novelty, data), device)

    def _save(self, path: Path) -> None:
        arrays = {
            _ABOUT: json_array({"format": FORMAT, "names": self._names}),
            **prefixed("recipe", self._recipe.arrays()),
            **prefixed("network", self._network),
            **prefixed("novelty", self._novelty()),
        }
        write_arrays(path, arrays)

    def _table(self, source: Source, progress: Progress, notes: list[str]) -> pd.DataFrame:
        columns = [
            (np.empty(0, np.int64), np.empty(0, np.float32), np.empty(0, bool)),
            *self._chunks(source, self._novelty, progress, notes),
        ]
        ids, confidence, unusual = map(np.concatenate, zip(*columns, strict=True))
        names = {ASIDE: "Set aside", **self._names}
        return label_table(ids, confidence, names).assign(unusual=unusual)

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

        def each_chunk() -> Iterator[tuple[Floats, Bools]]:
            nonlocal read
            for features, blank in rows.chunks():
                read += len(features)
                yield features, blank

        encoders = DistributedEncoders(self._device, within_chunk)
        rows = NewRows(source, self._recipe, encoders, progress)
        size, fitted = min(rows.chunk_rows, len(source)), novelty() if novelty else None
        if dask := chosen_dask():
            shared = {"model": Shared((self._network, fitted))}
            calls = (Call(partial(_label, *each), shared) for each in each_chunk())
            yield from dask.map(calls, "cpu", labelling)
        else:
            for features, blank in each_chunk():
                yield _label(features, blank, (self._network, fitted), labelling)
        notes += report([*rows.notes, *encoders.notes])


class _ModelFromFile(Model):
    """Anyone may have written it, and its parts may turn out not to fit each other."""

    def _chunks(self, *given: Any) -> Iterator[_Labels]:
        try:
            yield from super()._chunks(*given)
        except _MALFORMED as error:
            raise LinkwiseError(
                f"The model could not label the rows ({error!r}). Its file may be damaged."
            ) from error


def _label(
    features: Floats, blank: Bools, model: tuple[Arrays, Arrays | None], progress: Progress
) -> _Labels:
    from ..model.prediction import are_unusual, predict  # imports torch

    network, novelty = model
    ids, confidence = predict(network, features)
    unusual = np.zeros(len(ids), bool) if novelty is None else are_unusual(novelty, features)
    progress("Labelling the rows", 1)
    return np.where(blank, ASIDE, ids), np.where(blank, 1, confidence), unusual | blank


def _fit_novelty(data: DataFiles) -> Arrays:
    from ..model.prediction import fit_novelty  # imports torch

    return fit_novelty(data.features().reshape(-1, *data.recipe.shape))


def load_model(path: str | PathLike[str], *, device: str | None = None) -> Model:
    """The model in a file from `save_model`, or the current one in a project's folder.

    Its pretrained encoders run on `device`. The default is the project's, or "auto" for a file.
    """
    device = None if device is None else arguments.device(device)
    file = arguments.path(path, "The model's path")
    if file.is_dir() and is_project(file):
        return Model._of(ProjectState(Store.open(file)), device)
    if not file.is_file():
        raise LinkwiseError(f'There is no model file or project "{file}".')
    try:
        about = json_value(read_one_array(file, _ABOUT))
        if about["format"] > FORMAT:
            raise LinkwiseError(f'"{file.name}" was saved by a newer Linkwise. Upgrade to use it.')
        arrays = read_arrays(file)
        names = {int(cluster): name for cluster, name in about["names"].items()}
        recipe = Recipe.load(section(arrays, "recipe"))
        novelty = partial(section, arrays, "novelty")
        return _ModelFromFile(recipe, section(arrays, "network"), names, novelty, device or "auto")
    except (DamagedError, *_MALFORMED):
        raise LinkwiseError(f'"{file.name}" is damaged, or is not a Linkwise model.') from None
