"""The computing in a job. It opens no file, so it runs on Dask as it does here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from ..evidence.work import Continuation, Work
from ..grouping.descriptions import Descriptions
from ..model.draft import draft
from ..model.pretraining import build_graph, pretrain
from ..model.refinement import ShowLabels, refine
from ..records import Arrays, Clustering, Floats, Progress, Settings
from ..store.array_files import checksum
from .dask.calls import Call, Shared
from .dask.choice import chosen_dask

Result = TypeVar("Result")


@dataclass(frozen=True)
class Snapshot:
    """A project at one moment. Each result comes back, for this process alone to store."""

    features: Floats  # a vector or an image for each row
    features_id: str
    work: Work
    settings: Settings
    since: Continuation
    progress: Progress

    def graph(self, earlier: Arrays | None) -> Arrays:
        return self._run(partial(build_graph, settings=self.settings), earlier=earlier)

    def draft(self, graph: Arrays, is_partial: bool) -> Clustering:
        return self._run(partial(draft, settings=self.settings, is_partial=is_partial), graph=graph)

    def pretrained(self, graph: Arrays, earlier: Arrays | None) -> Arrays:
        return self._run(partial(pretrain, settings=self.settings), graph=graph, earlier=earlier)

    def refined(
        self,
        pretrained: Arrays,
        described: Descriptions,
        previous: Clustering | None,
        show: ShowLabels | None,
    ) -> Clustering:
        """Only progress comes back from Dask during a call, so there it shows no labels."""
        texts = partial(_refine, described=described.without_features())
        given = partial(texts, work=self.work, settings=self.settings, since=self.since)
        step = partial(given, previous=previous, show=None if chosen_dask() else show)
        return self._run(step, pretrained=pretrained)

    def _run(self, step: Callable[..., Result], **models: Arrays | None) -> Result:
        if (dask := chosen_dask()) is None:
            return step(self.features, progress=self.progress, **models)
        # Copies of a project share their features' id, but may each have pretrained for themselves.
        shared = {
            name: Shared(arrays, f"{name}-{self.features_id}-{checksum(arrays)}")
            for name, arrays in models.items()
            if arrays
        }
        shared["features"] = shared_features(self.features, self.features_id)
        call = Call(partial(_on_shaped_features, step, self.features.shape), shared)
        return dask.run(call, self.settings.device, self.progress)


def shared_features(features: Floats, features_id: str) -> Shared:
    """Flat, as experiments take them too."""
    return Shared(features.reshape(len(features), -1), f"features-{features_id}-{features.size}")


def _refine(features: Floats, described: Descriptions, **rest: Any) -> Clustering:
    """The features travel to Dask by themselves, and only once."""
    return refine(replace(described, features=features), **rest)


def _on_shaped_features(
    step: Callable[..., Result], shape: tuple[int, ...], features: Floats, **rest: Any
) -> Result:
    return step(features.reshape(shape), **rest)
