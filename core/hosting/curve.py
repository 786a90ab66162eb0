"""The versions that Progress draws: those that led to the current one, by their answers."""

from typing import NamedTuple

from ..project.versions import counts_of
from ..store.store import Store
from ..store.versions import Version


class Point(NamedTuple):
    answers: int  # as the app's header counts them
    version: Version


def progress_curve(store: Store) -> list[Point]:
    """Oldest first, of the current method. Each has more answers than the one before it."""
    line = store.versions.line()
    alike = [each for each in line if each.version.method == line[0].version.method]
    counts = counts_of(store, alike)
    points: list[Point] = []
    for entry, then in zip(alike, counts, strict=True):
        if not points or then.listed < points[-1].answers:
            points.append(Point(then.listed, entry.version))
    return points[::-1]
