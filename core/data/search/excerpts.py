"""The parts of a row's cells that matched a query, with some words around them."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ...records import Ints
from ..cells import Cells
from ..values import as_text
from .patterns import patterns
from .query import Clause

_BEFORE, _AFTER, _LAST_AFTER = 24, 24, 60  # characters around a match
_MOST_REPEATS = 4  # of a pattern in a cell
_MOST_PASSAGES, _MOST_CELLS = 3, 3

Span = tuple[int, int]


class Excerpt(NamedTuple):
    column: str
    pieces: list[str]  # by turns what lies around the matches, and a match


def excerpts(
    cells: Cells, names: Sequence[str], clauses: Sequence[Clause], rows: Ints
) -> list[list[Excerpt]]:
    """For each of the `rows`, which must ascend, those of its first cells that have a match."""
    if not names:
        return [[] for _ in rows]
    table = cells.take(rows)
    texts = [text for name in names for text in as_text(table[name]).tolist()]
    firsts: list[list[Span]] = [[] for _ in texts]
    repeats: list[list[Span]] = [[] for _ in texts]
    for clause in clauses:
        for pattern in patterns(term for term in clause if not term.is_excluded):
            for place, (first, *later) in _spans(texts, pattern).items():
                firsts[place].append(first)
                repeats[place] += later
    found: list[list[Excerpt]] = [[] for _ in rows]
    for place, text in enumerate(texts):
        column, row = divmod(place, len(rows))
        if firsts[place] and len(found[row]) < _MOST_CELLS:
            found[row].append(Excerpt(names[column], _pieces(text, firsts[place], repeats[place])))
    return found


def spans_of(text: str, clauses: Sequence[Clause]) -> list[Span]:
    """Where the first few matches of the clauses' terms lie."""
    wanted = patterns(term for clause in clauses for term in clause if not term.is_excluded)
    return [span for pattern in wanted for span in _spans([text], pattern).get(0, [])]


def marked_pieces(text: str, spans: list[Span]) -> list[str]:
    """The whole text, as an excerpt's pieces."""
    cuts = [0, *(end for span in _merged(spans) for end in span), len(text)]
    return [text[start:stop] for start, stop in pairwise(cuts)]


def _spans(texts: Sequence[str], pattern: str) -> dict[int, list[Span]]:
    """The first few matches, by the place of each text that has any."""
    found: dict[int, list[Span]] = {}
    starts = dict.fromkeys(range(len(texts)), 0)
    for _ in range(_MOST_REPEATS):
        rests = [texts[place][start:].encode() for place, start in starts.items()]
        matches = pc.extract_regex_span(pa.array(rests, pa.large_string()), pattern).to_pylist()
        for (place, start), rest, match in zip([*starts.items()], rests, matches, strict=True):
            if match is None:
                del starts[place]
                continue
            offset, size = match["hit"]  # in bytes
            begin = start + len(rest[:offset].decode())
            starts[place] = begin + len(rest[offset : offset + size].decode())
            found.setdefault(place, []).append((begin, starts[place]))
        if not starts:
            break
    return found


def _pieces(text: str, firsts: list[Span], repeats: list[Span]) -> list[str]:
    """Passages around each term's first match, so that one term's repeats hide no other term."""
    passages = _merged([(begin - _BEFORE, end + _AFTER) for begin, end in firsts])[:_MOST_PASSAGES]
    passages[-1] = passages[-1][0], passages[-1][1] + _LAST_AFTER - _AFTER
    marks, pieces = _merged(firsts + repeats), [""]
    for rough in passages:
        start, stop = _at_spaces(text, *rough)
        pieces[-1] += "… " if start else ""
        for begin, end in marks:
            if start <= begin and end <= stop:
                pieces[-1] += text[start:begin]
                pieces += [text[begin:end], ""]
                start = end
        pieces[-1] += text[start:stop] + (" " if stop < len(text) else "")
    pieces[-1] += "…" if stop < len(text) else ""
    return pieces


def _at_spaces(text: str, start: int, stop: int) -> Span:
    """Narrowed to whole words, if a space is near."""
    if start > 0 and (cut := re.match(r"\S*\s", text[start - 1 : start + _BEFORE // 2])):
        start += cut.end() - 1
    if stop < len(text) and (cut := re.search(r"\s\S*\Z", text[stop - _AFTER // 2 : stop + 1])):
        stop -= len(cut[0]) - 1
    return max(start, 0), min(stop, len(text))


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for begin, end in sorted(spans):
        if merged and begin <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((begin, end))
    return merged
