"""Gathers what the report shows."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import numpy as np

from ..data.names import counted
from ..data.writers.any_format import check_suffix
from ..data.writers.outline import Branch, groups_in, walk
from ..data.writers.report_contents import (
    Audit,
    Batch,
    Change,
    Estimate,
    Labellers,
    Labelling,
    Portrait,
    Report,
    SpotCheck,
)
from ..data.writers.report_page import write_report_page
from ..records import ASIDE, METHODS_WITHOUT_ANSWERS, Assignment, Fix, Progress, Source
from . import audits, batches, clusters, inbox
from .accuracy import Accuracy, Measurement, has_named_groups
from .examples import ExampleMaker
from .final_labels import FinalLabels
from .group_pictures import has_pictures
from .quotes import Quotes
from .shared_pages import PAGE_SUFFIXES, branches_of
from .state import CurrentVersion, ProjectState

_TRAITS = 2
_PURE = "Of two rows in one group, how often they belong together"
_WHOLE = "Of two rows that belong together, how often they share a group"


def write_report(
    state: ProjectState, path: Path, columns: Sequence[str], progress: Progress
) -> list[str]:
    """Returns what the user should know."""
    check_suffix(path, PAGE_SUFFIXES)
    quotes = Quotes(state)
    current, final = quotes.current, quotes.final
    maker = ExampleMaker(current.data, columns)
    measurement = Measurement(state, current)
    accuracy, branches = measurement.accuracy(), branches_of(state, current, final)
    groups, portraits = _counted(groups_in(branches)), {}
    for done, group in enumerate(groups):
        progress("Choosing the examples", done / len(groups))
        portraits[group] = _portrait(state, quotes, maker, group.ids[0])
    table = measurement.share_table()
    names = dict(zip(table["cluster"], table["name"], strict=True))
    names |= {each.ids[0]: each.name for each in groups}
    is_estimated = accuracy.checked or has_named_groups(state, current)
    report = Report(
        title=state.store.folder.name,
        version=current.version.number,
        branches=branches,
        places=state.coordinates(current),
        shares=_shares(measurement, branches),
        empty=[
            (name, Estimate(share, low, high) if accuracy.checked else Estimate(share))
            for _, name, _, share, low, high in table[table["rows"] == 0].itertuples(index=False)
        ],
        portraits=portraits,
        labelling=_labelling(state, current, final, measurement),
        accuracy=Estimate(accuracy.estimate, accuracy.low, accuracy.high) if is_estimated else None,
        spot_check=_spot_check(accuracy, measurement.verdicts.by, names),
        audit=_audit(state),
        batch=_batch(state, quotes, maker),
    )
    write_report_page(path, report)
    return [
        f'Row {row} is no longer in "{group.name}", so the report does not quote it there.'
        for group in groups
        for row in quotes.lapsed(group.ids[0])
    ]


def _counted(branches: Sequence[Branch]) -> list[Branch]:
    return [each for each in branches if each.cluster != ASIDE]


def _shares(measurement: Measurement, tops: Sequence[Branch]) -> dict[Branch, Estimate]:
    branches = _counted([each for each, _ in walk(tops)])
    if corrected := measurement.shares_of([each.ids for each in branches]):
        return {each: Estimate(*share) for each, share in zip(branches, corrected, strict=True)}
    rows = sum(len(each.rows) for each in _counted(tops))
    return {each: Estimate(len(each.rows) / rows) for each in branches}


def _portrait(state: ProjectState, quotes: Quotes, maker: ExampleMaker, cluster: int) -> Portrait:
    """Pictures and texts speak for themselves. Other rows get their cluster's traits too."""
    current, rows = quotes.current, quotes.of(cluster)
    description, is_chosen = state.groups()[cluster].description, quotes.is_chosen(cluster)
    if has_pictures(current.data) or quotes.are_texts(quotes.members(cluster)):
        return Portrait([*map(maker.of, rows)], description, (), is_chosen)
    traits = state.traits(current.data).of(quotes.final.labels, cluster)
    telling = [each.column for each in traits]
    words = [f"{each.summary}: {each.detail}" for each in traits[:_TRAITS]]
    if traits and state.facets(current.data).single_cells.genes:
        words = [f"Markers: {', '.join(telling)}"]
    return Portrait([maker.of(row, telling) for row in rows], description, words, is_chosen)


def _labelling(
    state: ProjectState, current: CurrentVersion, final: FinalLabels, measurement: Measurement
) -> Labelling:
    standing, counts = state.store.log.standing(), final.labels != ASIDE
    placements = state.outset(standing).placements
    given: list[Assignment | Fix] = [*standing.assignments, *standing.fixes]
    authors, placed = {each.id: each.by for each in given}, {}
    for source in get_args(Source):
        if not (is_its := counts & (final.labelled_by == source)).any():
            continue
        events = np.unique(placements.pinned.event[is_its & (placements.sources == source)])
        names = [authors[each] for each in events.tolist()]
        if source == "person":
            names += measurement.verdicts.by
        placed[source] = Labellers(int(is_its.sum()), [*dict.fromkeys(names)])
    return Labelling(
        placed,
        by_model=int(np.sum(counts & (final.labelled_by == "model"))),
        listed=len(standing.groups.listed),
        is_closed=standing.groups.is_closed,
        learns=current.version.method not in METHODS_WITHOUT_ANSWERS,
        taught=bool(given),
        pairs=int(standing.arrays.decided.sum()),
    )


def _spot_check(
    accuracy: Accuracy, judges: Sequence[str | None], names: dict[int, str]
) -> SpotCheck | None:
    if not accuracy.checked:
        return None
    confusions = [(names[own], names[said], rows) for own, said, rows in accuracy.confusions]
    return SpotCheck(accuracy.checked, accuracy.skipped, accuracy.due, judges, confusions)


def _audit(state: ProjectState) -> Audit | None:
    if (quality := audits.latest_quality(state.store)) is None:
        return None
    intervals = {_PURE: quality.precision, _WHOLE: quality.recall}
    # An interval from 0 to 1 stands for a measure that no verdict supports.
    known = {what: Estimate(*e) for what, e in intervals.items() if e.low > 0 or e.high < 1}
    if not known:
        return None
    moved = quality.moved_since
    since = f"{counted(moved, 'row')} changed group" if moved else "the data or the groups changed"
    caveat = f"It was made on version {quality.version}, and {since} afterwards."
    return Audit(known, quality.pairs, caveat if quality.out_of_date else "")


def _batch(state: ProjectState, quotes: Quotes, maker: ExampleMaker) -> Batch | None:
    if not (rows := batches.latest_rows(state)):
        return None
    proposed = inbox.proposals(state)
    proposals = [
        (name, len(each.rows), Portrait([*map(maker.of, quotes.of_proposal(each.rows))]))
        for name, each in zip(clusters.proposal_names(state, proposed), proposed, strict=True)
    ]
    table = batches.share_changes(state, inbox.of_batches(proposed))[[*Change._fields]]
    changes = {cluster: Change(*cells) for cluster, *cells in table.itertuples()}
    return Batch(rows.start, changes, proposals, inbox.warnings(state, proposed))
