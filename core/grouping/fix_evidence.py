"""What fixes say about regions, so that they speak for rows that were not selected too."""

import numpy as np

from ..evidence.fixes import Fixes
from ..records import Fix, Floats, Ints
from .regions import Regions

# Log odds. Rows that a person selected are all but certain. Of a merged or split cluster they
# judged only the whole, so a firm answer or two can still move any one region of it.
_CERTAIN = 40.0
_PLAUSIBLE = 4.0
_ONE_ANSWER = 3.0
_LEFT_BEHIND = 2.0
_CORE_REGIONS = 2


def covered_regions(regions: Regions, rows: Ints) -> Ints:
    """Those that lie mostly in `rows`, the best covered first."""
    inside = np.bincount(regions.of_row[rows], minlength=len(regions))
    cover = inside / np.bincount(regions.of_row)
    order = np.lexsort((-inside, -cover.round(1)))
    return order[cover[order] > 0.5]


def count_for_regions(fixes: Fixes, regions: Regions, clusters: int) -> int:
    """A new cluster that is smaller than any region is no group of regions."""
    small = sum(
        fix.change > 0 and not len(covered_regions(regions, fix.rows)) for fix in fixes.placing
    )
    return max(clusters - small, 1)


def fix_evidence(fixes: Fixes, regions: Regions) -> Floats | None:
    """For each two regions, the log odds for sharing a group. Later fixes overwrite earlier."""
    if not fixes.placing:
        return None
    evidence = np.zeros((len(regions),) * 2)
    for fix in fixes.placing:
        if fix.kind in ("merge", "split"):
            _relate_clusters(evidence, regions, fix)
        elif len(own := covered_regions(regions, fix.rows)):
            _place_regions(evidence, regions, fix, own)
        elif fix.kind in ("group", "move"):
            _hint(evidence, regions, fix)
    np.fill_diagonal(evidence, 0)
    return evidence


def _relate_clusters(evidence: Floats, regions: Regions, fix: Fix) -> None:
    one, other = covered_regions(regions, fix.rows), covered_regions(regions, fix.peers)
    sign = 1 if fix.kind == "merge" else -1
    _write(evidence, one, other, sign * _PLAUSIBLE / max(min(len(one), len(other)), 1))
    for side in (one, other):
        block = np.ix_(side, side)
        evidence[block] = np.maximum(evidence[block], _PLAUSIBLE / max(len(side) - 1, 1))
    _write(evidence, one[:_CORE_REGIONS], other[:_CORE_REGIONS], sign * _CERTAIN / _CORE_REGIONS)


def _place_regions(evidence: Floats, regions: Regions, fix: Fix, own: Ints) -> None:
    everything, core = np.arange(len(regions)), own[:_CORE_REGIONS]
    _write(evidence, own, everything, 0)
    # Links to a core cost the sampler less than links between all.
    _write(evidence, own, core, _CERTAIN / len(core))
    if fix.kind == "lock":
        earlier = covered_regions(regions, np.arange(fix.size))
        _write(evidence, core, np.setdiff1d(earlier, own), -_CERTAIN / len(core))
    for rows, sign in ((fix.rivals, -1), (fix.peers, 1)):
        others = np.setdiff1d(regions.of_row[rows], own)
        odds = _CERTAIN / _CORE_REGIONS
        if fix.kind == "move" and sign < 0:  # a near region may follow, but not all that was left
            odds = max(odds / max(len(others), 1), _LEFT_BEHIND)
        _write(evidence, core, others, sign * odds / len(core))


def _hint(evidence: Floats, regions: Regions, fix: Fix) -> None:
    """A few rows here and there say about as much of each region as one answer would."""
    touched, counts = np.unique(regions.of_row[fix.rows], return_counts=True)
    hub = regions.of_row[fix.peers[0]] if len(fix.peers) else touched[counts.argmax()]
    evidence[touched, hub] += _ONE_ANSWER
    evidence[hub, touched] += _ONE_ANSWER


def _write(evidence: Floats, one: Ints, other: Ints, odds: float) -> None:
    evidence[np.ix_(one, other)] = evidence[np.ix_(other, one)] = odds
