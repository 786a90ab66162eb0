"""Turns a snapshot of a project into a clustering. It opens no file, so it can run anywhere."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..model.pretraining import pretrain
from ..model.refinement import refine
from ..records import Arrays, Clustering, Continuation, Floats, Progress, Settings, Work
from ..store.array_files import checksum
from .dask.calls import Call, Shared

if TYPE_CHECKING:
    from .dask.connection import Connection

# Gets the pretrained model at once, so that a later failure does not cost the slow part.
KeepPretrained = Callable[[Arrays], None]


@dataclass(frozen=True)
class Snapshot:
    features: Floats  # a vector or an image for each row
    work: Work
    settings: Settings
    previous: Clustering | None
    pretrained: Arrays | None
    new_features: bool  # `previous` was trained on others, so its network is of no use
    since: Continuation


def run_here(snapshot: Snapshot, progress: Progress, keep: KeepPretrained) -> Clustering:
    features, pretrained = snapshot.features, snapshot.pretrained
    if pretrained is None:
        keep(pretrained := pretrain(features, snapshot.settings, progress))
    return _refine(snapshot, features.shape, features, pretrained, progress)


def run_on_dask(
    dask: "Connection",
    features_id: str,
    snapshot: Snapshot,
    progress: Progress,
    keep: KeepPretrained,
) -> Clustering:
    """The result comes back, for this process alone to publish."""
    shape, settings, pretrained = snapshot.features.shape, snapshot.settings, snapshot.pretrained
    shared = {"features": shared_features(snapshot.features, features_id)}
    if pretrained is None:
        call = Call(partial(_pretrain, settings, shape), shared)
        keep(pretrained := dask.run(call, settings.device, progress))
    # Copies of a project share their features' id, but may each have pretrained for themselves.
    shared["pretrained"] = Shared(pretrained, f"pretrained-{features_id}-{checksum(pretrained)}")
    light = replace(snapshot, features=np.empty(0), pretrained=None)
    return dask.run(Call(partial(_refine, light, shape), shared), settings.device, progress)


def shared_features(features: Floats, features_id: str) -> Shared:
    """Flat, as experiments take them too."""
    features_id = features_id or checksum({"": features})  # projects of the first format have none
    return Shared(features.reshape(len(features), -1), f"features-{features_id}-{features.size}")


def _pretrain(
    settings: Settings, shape: tuple[int, ...], features: Floats, progress: Progress
) -> Arrays:
    return pretrain(features.reshape(shape), settings, progress)


def _refine(
    rest: Snapshot, shape: tuple[int, ...], features: Floats, pretrained: Arrays, progress: Progress
) -> Clustering:
    previous = rest.previous
    if previous is not None and rest.new_features:
        previous = replace(previous, network=pretrained)
    given = rest.work, rest.settings, previous
    return refine(features.reshape(shape), pretrained, *given, progress, rest.since)
