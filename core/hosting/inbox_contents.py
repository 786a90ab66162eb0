"""All that the inbox shows, worked out once for every tab."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..project import batches, clusters, inbox
from ..project.inbox import Proposal
from ..project.state import ProjectState
from ..records import Ints

_SURE = 0.5  # a row with less confidence is doubtful


@dataclass(frozen=True, eq=False)
class InboxContents:
    batch: int  # its number, or 0 if nothing was appended
    rows: range
    proposals: list[tuple[Proposal, str]]  # each with a suggested name
    doubtful: Ints  # of the rows in no proposal, those that nobody has placed. The worst first.
    changes: pd.DataFrame
    warnings: list[str]
    can_take_out: bool


def inbox_contents(state: ProjectState) -> InboxContents:
    store, proposals = state.store, inbox.proposals(state)
    table = inbox.inbox_table(state, proposals)
    names = clusters.proposal_names(state, proposals)
    placements = state.outset(store.log.standing()).placements
    is_open = ~(placements.settled | placements.is_pinned)[table["row"]] & (table["candidate"] < 0)
    doubtful = table[is_open & (table["unusual"] | (table["confidence"] < _SURE))]
    before = store.log.read(lambda replay: replay.data_before_batch())
    return InboxContents(
        batch=len(store.batch_ends(store.data())) - 1,
        rows=batches.latest_rows(state),
        proposals=[*zip(proposals, names, strict=True)],
        doubtful=np.asarray(doubtful.sort_values("confidence", kind="stable")["row"]),
        changes=batches.share_changes(state, inbox.of_batches(proposals)),
        warnings=inbox.warnings(state, proposals),
        can_take_out=before is not None and store.has_data(before.manifest),
    )
