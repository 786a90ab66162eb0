"""What to do next: from how the labels have changed, and from the spot check or the audit."""

import numpy as np

from ..questions.next_step import with_next_step
from ..questions.stopping import Advice, AuditFinding, advise, audit_finding, overruled
from ..records import METHODS_WITHOUT_ANSWERS
from .accuracy import Measurement, has_named_groups
from .audits import latest_quality
from .state import CurrentVersion, ProjectState
from .versions import counts_of

# An audit is out of date once one row moves, but so few rows cannot have mended what it found.
_MOVED_TO_OUTDATE_A_FINDING = 0.05


def advice(state: ProjectState) -> Advice:
    current = state.trained()
    method = current.version.method
    if method in METHODS_WITHOUT_ANSWERS:
        return Advice(True, f"The method {method} uses no answers.", None, None, None, "stop")
    from_changes = _from_changes(state, current)
    if has_named_groups(state, current):
        return with_next_step(from_changes, Measurement(state, current).outlook())
    finding = standing_finding(state, current)
    return overruled(from_changes, finding) if finding else from_changes


def standing_finding(state: ProjectState, current: CurrentVersion) -> AuditFinding | None:
    """What the audit found to be poor, for as long as the clusters are nearly those it judged.

    Its remedies are to merge and to split, which do not suit groups that the user has fixed.
    """
    quality = latest_quality(state.store)
    if quality is None or quality.moved_since is None or has_named_groups(state, current):
        return None
    is_recent = quality.moved_since < _MOVED_TO_OUTDATE_A_FINDING * current.data.rows
    return audit_finding(quality.precision, quality.recall) if is_recent else None


def _from_changes(state: ProjectState, current: CurrentVersion) -> Advice:
    """Compares the labels with those of the versions that it came from, on the rows they had."""
    versions, method, clustering = state.store.versions, current.version.method, current.clustering
    alike = [each for each in versions.line() if each.version.method == method]
    counts = counts_of(state.store, alike)
    given = [each.decisions for each in counts]

    def change(back: int) -> tuple[int, float] | None:
        for earlier, then in zip(alike, given, strict=True):
            number = earlier.version.number
            if given[0] - then >= back and (old := versions.labels(number)) is not None:
                return given[0] - then, float(np.mean(old != clustering.labels[: len(old)]))
        return None

    doubt = clustering.regions.get("doubt") if method == "guided" else None
    return advise(given[0], None if doubt is None else max(doubt.item(), 0.0), change)
