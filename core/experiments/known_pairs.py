"""Known labels as pairs, which is all that the papers' methods can take."""

import numpy as np

from ..evidence.assignments import AssignedRows
from ..evidence.placements import Placements
from ..records import Answers

_MOST_KEPT_APART = 10


def known_pairs(placements: Placements) -> Answers:
    """Each row joins a random earlier one of its class, and is kept from one of another.

    The first row of a class is kept from the first of each of the ten before it. A pair for every
    two classes would grow with their square.
    """
    lines = AssignedRows.of(placements)
    known = np.c_[lines.rows, lines.groups, lines.events][
        (lines.sources == "column") & lines.in_force
    ]
    draws = np.random.default_rng(0).random((len(known), 3))
    members: dict[int, list[int]] = {}
    pairs: list[tuple[int, int, int, str]] = []
    for (row, group, id), (same, which, other) in zip(sorted(known.tolist()), draws, strict=True):
        others = [rows for each, rows in members.items() if each != group]
        if group not in members:
            pairs += [(id, rows[0], row, "cannot") for rows in others[-_MOST_KEPT_APART:]]
        else:
            pairs.append((id, _pick(members[group], same), row, "must"))
            if others:
                pairs.append((id, _pick(others[int(which * len(others))], other), row, "cannot"))
        members.setdefault(group, []).append(row)
    return Answers.of(pairs)


def _pick(rows: list[int], draw: float) -> int:
    return rows[int(draw * len(rows))]
