"""Terms as patterns for Arrow's RE2, which never backtracks. Typed text is only ever escaped."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from unicodedata import category

from .query import Term, Word
from .spellings import JOINERS, spellings

BETWEEN_CELLS = "\0"  # no pattern matches across it
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese, where a word may end at any letter.
_UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u312f\u31f0-\u31ff"
    "\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
_HANGUL = "\u1100-\u11ff\uac00-\ud7a3"
_SELECTORS = "\ufe00-\ufe0f"  # marks that end an emoji or a Chinese character
_OUTSIDE_WORDS = rf"[^\pL\pN\pM{JOINERS}]|[{_UNSPACED}{_SELECTORS}]"
_GAP = r"[\s\x0b\x85\x{200b}\pZ\pP]"


def patterns(terms: Iterable[Term]) -> list[str]:
    """A text has one of the terms if one of these matches. The group "hit" is the term."""
    # The classes for a word's edges are large, so the terms share them, and one pass over the text.
    by_edges = defaultdict(list)
    for term in terms:
        by_edges[_before(term.words[0]), _after(term.words[-1])].append(_phrase(term.words))
    return [
        f"{before}(?P<hit>{'|'.join(phrases)}){after}"
        for (before, after), phrases in by_edges.items()
    ]


def _phrase(words: tuple[Word, ...]) -> str:
    pattern = spellings(words[0].text)
    for last, word in pairwise(words):
        rest_of_last, start_of_word = (
            "" if is_edge else r"[^\s\x00\pZ]*" for is_edge in (last.ends, word.starts)
        )
        may_touch = _is_in(_UNSPACED, last.text[-1] + word.text[0])
        gap = _GAP + ("*" if may_touch else "+")
        pattern += rest_of_last + gap + start_of_word + spellings(word.text)
    return pattern


def _before(word: Word) -> str:
    first = word.text[0]
    if not word.starts or not _is_letter(first) or _is_in(_UNSPACED, first):
        return ""
    return f"(?:^|{_beside(first)})"


def _after(word: Word) -> str:
    last = word.text[-1]
    if not word.ends or not _is_letter(last):
        return ""
    if _is_in(_UNSPACED, last):  # a mark would make it another syllable
        return rf"(?:$|[\PM{_SELECTORS}])"
    return f"(?:$|{_beside(last)})"


def _beside(letter: str) -> str:
    """Korean joins its particles to foreign words too."""
    return _OUTSIDE_WORDS if _is_in(_HANGUL, letter) else f"{_OUTSIDE_WORDS}|[{_HANGUL}]"


def _is_letter(character: str) -> bool:
    return category(character)[0] in "LNM" and not _is_in(_SELECTORS, character)


def _is_in(ranges: str, characters: str) -> bool:
    return re.search(f"[{ranges}]", characters) is not None
