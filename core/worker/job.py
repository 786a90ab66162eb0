"""One refinement, as a function of a snapshot. It opens no file, so it can run anywhere."""

from collections.abc import Callable
from dataclasses import dataclass

from ..model.refinement import pretrain, refine, start_name
from ..records import Answers, Arrays, Clustering, Floats, Progress, Settings


@dataclass(frozen=True)
class Snapshot:
    features: Floats  # a vector or an image for each row
    answers: Answers
    settings: Settings
    previous: Clustering | None
    start: Arrays | None


def name_of_start(settings: Settings) -> str:
    return start_name(settings.method)


def run(snapshot: Snapshot, progress: Progress, keep_start: Callable[[Arrays], None]) -> Clustering:
    start = snapshot.start
    if start is None:
        start = pretrain(snapshot.features, snapshot.settings, progress)
        keep_start(start)  # at once, so that a later failure does not cost the slow part
    return refine(
        snapshot.features, start, snapshot.answers, snapshot.settings, snapshot.previous, progress
    )
