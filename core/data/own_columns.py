"""Knows the columns of results again, when an export comes back as input."""

import re
from collections import defaultdict

from .names import listing
from .source import Source

_RESULT = re.compile(
    "(cluster|cluster_name|cluster_path|confidence|map_x|map_y|labelled_by|unusual|candidate)"
    "(?:_[0-9]+)*"
)
# These are common words, which count only in the place where Linkwise writes them.
_FOLLOWS = {"unusual": "confidence", "candidate": "unusual", "labelled_by": "map_y"}
_LEAST_KINDS = 3


def own_columns(source: Source) -> list[str]:
    """A name that was taken got a suffix, so the last columns of a name are the results."""
    copies: dict[str, list[str]] = defaultdict(list)
    before = None
    for name in source.cells.names:
        found = _RESULT.fullmatch(name.lower().replace(" ", "_"))
        kind = found[1] if found else None
        if kind is not None and _FOLLOWS.get(kind, before) == before:
            copies[kind].append(name)
        before = kind
    names = copies.get("cluster_name", [])
    is_unnamed = (source.column(name).text.str.fullmatch("Cluster [0-9]+").any() for name in names)
    if len(copies) < _LEAST_KINDS and not any(is_unnamed):
        return []
    exports = max(len(names), 1)
    own = {name for each in copies.values() for name in each[-exports:]}
    return [name for name in source.cells.names if name in own]


def own_columns_note(names: list[str]) -> str:
    return (
        f"Ignored, as they are the results of an earlier Linkwise export: {listing(names)}. To "
        "learn from one, give it a role."
    )
