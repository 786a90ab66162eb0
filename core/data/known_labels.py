"""Labels that some rows already have, and the pairs that say the same."""

import numpy as np

from ..errors import LinkwiseError
from ..records import NewAnswer
from .truth import Classes

_MOST_CLASSES = 300
_MOST_KEPT_APART = 10


def author_of(column: str) -> str:
    return f'column "{column}"'


def is_column(author: str | None) -> bool:
    return author is not None and author == author_of(author.partition('"')[2][:-1])


def group_name(label: str) -> str:
    """With its spaces as in a name that is typed."""
    return " ".join(label.split())


def pairs_from_labels(known: Classes, column: str, first_row: int = 0) -> list[NewAnswer]:
    """Pairs for the labelled rows from `first_row` on.

    Each row joins a random earlier one of its class, and is kept from one of another. The first
    row of a class is kept from the first of each of the ten before it. The assignments say the
    rest, and a pair for every two classes would grow with their square.
    """
    if len(known.names) > _MOST_CLASSES:
        raise LinkwiseError(
            f'Column "{column}" has {len(known.names):,} different labels, and the limit for known '
            f"labels is {_MOST_CLASSES}."
        )
    rows = np.flatnonzero(known.codes >= 0).tolist()
    draws = np.random.default_rng(0).random((len(rows), 3))
    members: dict[int, list[int]] = {}
    pairs: list[NewAnswer] = []
    for row, (same, which, other) in zip(rows, draws, strict=True):
        code = int(known.codes[row])
        others = [each for label, each in members.items() if label != code]
        if code not in members:
            pairs += [
                NewAnswer(each[0], row, "cannot", author_of(column))
                for each in others[-_MOST_KEPT_APART:]
            ]
        else:
            pairs.append(NewAnswer(_pick(members[code], same), row, "must", author_of(column)))
            if others:
                apart = _pick(others[int(which * len(others))], other)
                pairs.append(NewAnswer(apart, row, "cannot", author_of(column)))
        members.setdefault(code, []).append(row)
    return [pair for pair in pairs if pair.b >= first_row]


def _pick(rows: list[int], draw: float) -> int:
    return rows[int(draw * len(rows))]
