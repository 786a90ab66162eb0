"""The batches of rows that were appended: what the last one changed, and taking it out again."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

import numpy as np
import pandas as pd

from ..errors import LinkwiseError
from ..grouping.new_groups import LEAST_ROWS
from ..records import ASIDE, Assignment, Fix, Ints
from ..store.locks import holding
from ..store.log_writer import Author, LogWriter
from ..store.store import Store
from .state import ProjectState

_CLEAR_CHANGE = 2.5  # standard errors: among dozens of groups, a few pass 2 by chance


def latest_rows(state: ProjectState) -> range:
    """Empty if nothing was appended."""
    ends = state.store.batch_ends(state.store.data())
    return range(ends[-2] if len(ends) > 1 else ends[-1], ends[-1])


def groups_before(state: ProjectState, rows: Ints, labels: Ints) -> Ints:
    """The ids of the groups that were there before the first of these rows came."""
    ends = state.store.batch_ends(state.store.data())
    first = max((end for end in ends if end <= rows.min()), default=0)
    return np.flatnonzero(np.bincount(labels[:first] - ASIDE) >= LEAST_ROWS) + ASIDE


def share_changes(state: ProjectState, waiting: Sequence[Ints]) -> pd.DataFrame:
    """By cluster: its rows `before` the latest batch and in that `batch`, and their shares.

    `trend` is 1 or -1 where the share grew or shrank by more than chance, and otherwise 0.
    `waiting` has the rows of each proposal. A cluster that the model has made of such rows is
    `proposed`, and has no trend. In any other cluster they do not count.
    """
    labels, first = state.trained().clustering.labels, latest_rows(state).start
    ids, places, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    is_waiting, founders = np.zeros(len(labels), bool), np.zeros(len(ids))
    for rows in waiting:
        is_waiting[rows] = True
        is_new = ~np.isin(ids, groups_before(state, rows, labels))
        founders += is_new * np.bincount(places[rows], minlength=len(ids))
    is_proposed = 2 * founders > sizes
    counted = np.flatnonzero(is_proposed[places] | ~is_waiting)
    before = np.bincount(places[counted[counted < first]], minlength=len(ids))
    batch = np.bincount(places[counted[counted >= first]], minlength=len(ids))

    old, new = first, max(len(labels) - first, 1)
    overall = (before + batch) / len(labels)
    gap, error = batch / new - before / old, np.sqrt(overall * (1 - overall) * (1 / old + 1 / new))
    trend = np.sign(gap) * (np.abs(gap) > _CLEAR_CHANGE * error) * batch.any() * ~is_proposed
    columns = {
        "before": before,
        "batch": batch,
        "share_before": before / old,
        "share_in_batch": batch / new,
        "trend": trend.astype(int),
        "proposed": is_proposed,
    }
    return pd.DataFrame(columns, pd.Index(ids, name="cluster"))[before + batch > 0]


def take_out_latest(store: Store, author: Author) -> None:
    """Go back to the data before it. What was said since about the earlier rows still stands."""

    def write(log: LogWriter) -> None:
        before = log.replay.data_before_batch()
        if before is None:
            raise LinkwiseError("No rows have been added to this project.")
        if not store.has_data(before.manifest):
            raise LinkwiseError("The data from before those rows was not kept.")
        standing = log.standing()
        fixes = [each for each in standing.fixes if each.size > before.rows]
        ended = _groups_of_the_batch(fixes, before.rows)
        later: list[Assignment | Fix] = [e for e in fixes if not ended & {e.cluster, e.source}]
        later += [each for each in standing.assignments if each.size > before.rows]
        kept = (each for each in later if each.rows.min() < before.rows)
        log.take_out_batch(
            before, [_within(e, before.rows) for e in sorted(kept, key=attrgetter("id"))]
        )

    with holding(store.data_lock, wait=False) as is_data_at_rest:
        if not is_data_at_rest:
            raise LinkwiseError("The project's data is being changed. Try again once that is done.")
        store.jobs.cancel()
        store.log.act(author, write)


def _groups_of_the_batch(later: Sequence[Fix], first: int) -> set[int]:
    """The groups that were made of its rows, and have too few earlier ones to stay without it."""
    ended = set()
    for cluster in {each.cluster for each in later if each.founds and each.pins}:
        rows = np.unique(np.concatenate([each.rows for each in later if each.cluster == cluster]))
        earlier = int(np.sum(rows < first))
        if earlier < min(LEAST_ROWS, len(rows) - earlier):
            ended.add(cluster)
    return ended


def _within(given: Assignment | Fix, count: int) -> Assignment | Fix:
    """What it says of the first `count` rows."""
    if isinstance(given, Fix):
        peers, strays = (each[each < count] for each in (given.peers, given.strays))
        given = replace(given, peers=peers, strays=strays)
    return replace(given, rows=given.rows[given.rows < count], size=count)
