"""Chooses pairs for data whose clusters run into each other.

A typical row says little of its region there. So a row that is worth knowing is paired with a row
of each of its likeliest groups in turn, until it is placed or founds a group.
"""

from collections.abc import Collection, Iterator
from itertools import chain, islice

import numpy as np

from ..evidence.work import Work
from ..grouping.outset import Outset
from ..grouping.pair_groups import PairGroups
from ..records import Question, RowPair
from .rows import RowQuestions

_PAIRS_A_ROW = 2.5  # that it takes to place one
_REASON = "This finds the group of one item. The other stands for a group that it may be in."


def ranked_against_groups(
    rows: RowQuestions,
    outset: Outset,
    work: Work,
    asked: Collection[RowPair],
    held: Collection[RowPair],
) -> Iterator[tuple[float, Question]]:
    """Rows that await a further try come first. None is in `asked`, or about a row of `held`."""
    found = PairGroups.of(outset, outset.labels, outset.unused_id)
    unsure = work.answers[~work.answers.decided]
    busy = {*np.r_[unsure.a, unsure.b].tolist(), *chain(*held)} - {*found.anchors.values()}
    answered = {*outset.answers.a.tolist(), *outset.answers.b.tolist()}
    fresh = rows.neediest(
        outset, answered | busy, np.r_[outset.new_answers.a, outset.new_answers.b]
    )
    anchors = {group: row for group, row in found.anchors.items() if group != outset.groups.other}
    if not anchors:
        anchors = {int(outset.labels[row]): row for _, row, _ in islice(fresh, 1)}
    waiting = ((1.0, row, 1) for row in reversed(found.unplaced) if row not in busy)
    examples = found.examples()
    for worth, row, at_stake in chain(waiting, fresh):
        barred = found.unplaced.get(row, ())
        for group in rows.likeliest_of(row, [*anchors], examples, outset):
            pair = min(row, anchors[group]), max(row, anchors[group])
            if group not in barred and pair not in asked:
                yield worth / _PAIRS_A_ROW, Question(*pair, at_stake, _REASON)
                break
