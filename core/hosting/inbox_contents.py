"""All that the inbox shows, worked out once for every tab."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..project import batches, clusters, inbox
from ..project.inbox import Proposal
from ..project.state import ProjectState
from ..records import Ints

_DOUBTFUL = 0.1  # a row is so if it is at least as likely to be wrong


@dataclass(frozen=True, eq=False)
class InboxContents:
    batch: int  # its number, or 0 if nothing was appended
    rows: range
    proposals: list[tuple[Proposal, str]]  # each with a suggested name
    doubtful: Ints  # the head of the batch's checking queue, without the rows of proposals
    changes: pd.DataFrame
    warnings: list[str]
    can_take_out: bool


def inbox_contents(state: ProjectState) -> InboxContents:
    store, proposals = state.store, inbox.proposals(state)
    table = inbox.inbox_table(state, proposals)
    names = clusters.proposal_names(state, proposals)
    before = store.log.read(lambda replay: replay.data_before_batch())
    return InboxContents(
        batch=len(store.batch_ends(store.data())) - 1,
        rows=batches.latest_rows(state),
        proposals=[*zip(proposals, names, strict=True)],
        doubtful=_doubtful(state, table),
        changes=batches.share_changes(state, inbox.of_batches(proposals)),
        warnings=inbox.warnings(state, proposals),
        can_take_out=before is not None and store.has_data(before.manifest),
    )


def _doubtful(state: ProjectState, table: pd.DataFrame) -> Ints:
    """An unusual row is doubtful however sure the model is, as it may be of no known group."""
    checks = state.checks(state.current(), state.store.log.standing())
    queue = checks.queue(first_row=batches.latest_rows(state).start)
    rows = table[table["candidate"] < 0]
    is_doubtful = rows["unusual"] | (checks.wrong[rows["row"]] >= _DOUBTFUL)
    return queue[np.isin(queue, rows["row"][is_doubtful])]
