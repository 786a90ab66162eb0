"""Notices when two groups would have the same name."""

from collections import Counter
from collections.abc import Mapping

from ..data.values import label_key
from .assignments import groups
from .state import ProjectState


def shared_name(state: ProjectState, new: Mapping[int, str]) -> str | None:
    """One of the `new` names that several groups would bear, however it is spelled."""
    names = {cluster: name for cluster, name in groups(state) if cluster is not None and name}
    counts = Counter(label_key(name) for name in {**names, **new}.values())
    return next((name for name in new.values() if name and counts[label_key(name)] > 1), None)
