"""Notices when two groups would have the same name."""

from collections import Counter
from collections.abc import Mapping

from .assignments import groups
from .state import ProjectState


def shared_name(state: ProjectState, new: Mapping[int, str]) -> str | None:
    """One of the `new` names that several groups would bear, whatever its case."""
    names = {cluster: name for cluster, name in groups(state) if cluster is not None and name}
    counts = Counter(name.casefold() for name in {**names, **new}.values())
    return next((name for name in new.values() if name and counts[name.casefold()] > 1), None)
