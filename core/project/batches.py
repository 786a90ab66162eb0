"""The batches of rows that were appended: what the last one changed, and taking it out again."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import LinkwiseError
from ..records import Fix
from ..store.locks import holding
from ..store.log_writer import Author, LogWriter
from ..store.store import Store
from .state import ProjectState

_CLEAR_CHANGE = 2.5  # standard errors: among dozens of groups, a few pass 2 by chance


def latest_rows(state: ProjectState) -> range:
    """Empty if nothing was appended."""
    ends = state.store.batch_ends(state.store.data())
    return range(ends[-2] if len(ends) > 1 else ends[-1], ends[-1])


def share_changes(state: ProjectState, left_out: Iterable[int] = ()) -> pd.DataFrame:
    """By cluster: its rows `before` the latest batch and in that `batch`, and their shares.

    `trend` is 1 or -1 where the share grew or shrank by more than chance, and otherwise 0.
    The batch's rows that are `left_out` count for no cluster.
    """
    labels, first = state.trained().clustering.labels, latest_rows(state).start
    ids, places = np.unique(labels, return_inverse=True)
    counted = places[:first], places[np.setdiff1d(np.arange(first, len(labels)), [*left_out])]
    before, batch = (np.bincount(each, minlength=len(ids)) for each in counted)
    old, new = first, max(len(labels) - first, 1)
    overall = (before + batch) / len(labels)
    gap, error = batch / new - before / old, np.sqrt(overall * (1 - overall) * (1 / old + 1 / new))
    trend = np.sign(gap) * (np.abs(gap) > _CLEAR_CHANGE * error) * batch.any()
    shares = {"share_before": before / old, "share_in_batch": batch / new}
    columns = {"before": before, "batch": batch, **shares, "trend": trend.astype(int)}
    return pd.DataFrame(columns, pd.Index(ids, name="cluster"))[before + batch > 0]


def take_out_latest(store: Store, author: Author) -> None:
    """Go back to the data before it. What was said since about the earlier rows still stands."""

    def write(log: LogWriter) -> None:
        before = log.replay.data_before_batch()
        if before is None:
            raise LinkwiseError("No rows have been added to this project.")
        if not store.has_data(before.manifest):
            raise LinkwiseError("The data from before those rows was not kept.")
        later = [each for each in log.standing().actions if each.size > before.rows]
        log.take_out_batch(before, [*filter(None, (_within(e, before.rows) for e in later))])

    with holding(store.data_lock, wait=False) as is_data_at_rest:
        if not is_data_at_rest:
            raise LinkwiseError("The project's data is being changed. Try again once that is done.")
        store.jobs.cancel()
        store.log.act(author, write)


def _within(fix: Fix, count: int) -> Fix | None:
    """What it says of the first `count` rows, if anything."""
    rows, peers, strays = (each[each < count] for each in (fix.rows, fix.peers, fix.strays))
    return replace(fix, rows=rows, peers=peers, strays=strays, size=count) if len(rows) else None
