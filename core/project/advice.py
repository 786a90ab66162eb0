"""Whether to go on answering: from how the labels have changed, and from the latest audit."""

import numpy as np

from ..questions.stopping import Advice, AuditFinding, advise, audit_finding, overruled
from ..records import METHODS_WITHOUT_ANSWERS
from .audits import Quality, latest_quality
from .state import CurrentVersion, ProjectState
from .versions import counts_of

# An audit is out of date once one row moves, but so few rows cannot have mended what it found.
_MOVED_TO_OUTDATE_A_FINDING = 0.05


def advice(state: ProjectState) -> Advice:
    current = state.trained()
    from_changes = _from_changes(state, current)
    finding = standing_finding(latest_quality(state.store), current.data.rows)
    return overruled(from_changes, finding) if finding else from_changes


def standing_finding(quality: Quality | None, rows: int) -> AuditFinding | None:
    """What the audit found to be poor, for as long as the clusters are nearly those it judged."""
    if quality is None or quality.moved_since is None:
        return None
    is_recent = quality.moved_since < _MOVED_TO_OUTDATE_A_FINDING * rows
    return audit_finding(quality.precision, quality.recall) if is_recent else None


def _from_changes(state: ProjectState, current: CurrentVersion) -> Advice:
    """Compares the labels with those of the versions that it came from, on the rows they had."""
    versions, method, clustering = state.store.versions, current.version.method, current.clustering
    if method in METHODS_WITHOUT_ANSWERS:
        return Advice(True, f"The method {method} uses no answers.", None, None, None)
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
