"""Passages that many texts repeat beside their own words, such as signatures and disclaimers.

A passage is a line or a sentence. It is known by a digest of its words, so that a saved model
holds nobody's signature.
"""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"
_BREAK = re.compile(r"(\n\s*|(?<=[.!?])\s+|(?<=[\u3002\uff01\uff1f])| (?:\||--|\u2014|\u2022) )")
_VARIABLE = re.compile(r"[0-9]|@")  # in a date, a ticket's number or an address
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
_LETTERS = re.compile(r"[^\W_]+")
_GREETING_ENDS = (",", ":", "\uff0c", "\uff1a")

_LEAST_TEXTS, _LEAST_SHARE = 4, 0.005
_WORDS_BEFORE, _WORDS_AFTER = 3, 5  # of a text's own
# An opening that is shorter or rarer may be a subject, which says what the text is about.
_BANNER_WORDS, _BANNER_SHARE = 8, 0.05


class _Passage(NamedTuple):
    text: str
    key: str
    words: int
    ends_paragraph: bool

    @property
    def is_greeting(self) -> bool:
        return self.text.endswith(_GREETING_ENDS)


def find_boilerplate(texts: Iterable[str]) -> dict[str, str]:
    """An example of each passage by its key, the commonest first. Copies of a text count once."""
    parted = [[*_passages(text)] for text in dict.fromkeys(texts)]
    counts = Counter(key for passages in parted for key in {each.key for each in passages})
    least = max(_LEAST_TEXTS, _LEAST_SHARE * len(parted))
    votes: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for passages in parted:
        # Its first place in each text
        places = {each.key: place for place, each in reversed([*enumerate(passages)])}
        for key, place in places.items():
            if counts[key] >= least:
                may_be_banner = counts[key] >= _BANNER_SHARE * len(parted)
                votes[key] += _is_beside_own_words(passages, place, counts, may_be_banner)
                examples.setdefault(key, passages[place].text)
    found = [key for key in votes if 2 * votes[key] > counts[key]]
    return {key: examples[key] for key in sorted(found, key=lambda key: (-counts[key], key))}


def without_boilerplate(text: str, keys: Container[str]) -> str:
    """A text that has no other words stays whole."""
    pieces = [*_BREAK.split(text), ""]
    kept = (
        passage + gap
        for passage, gap in zip(pieces[::2], pieces[1::2], strict=True)
        if _key(_words(passage)) not in keys
    )
    rest = "".join(kept).strip()
    return rest if _LETTERS.search(rest) else text


def _is_beside_own_words(
    passages: Sequence[_Passage], place: int, counts: Counter[str], may_be_banner: bool
) -> bool:
    """Whether the passage follows what the text has to say, or is a greeting or banner above it."""
    passage = passages[place]
    is_own = [2 * counts[each.key] <= counts[passage.key] for each in passages]
    own_words = [
        each.words if own and not each.is_greeting else 0
        for each, own in zip(passages, is_own, strict=True)
    ]
    if sum(own_words[:place]) >= _WORDS_BEFORE:
        return True
    if sum(own_words[place:]) < _WORDS_AFTER:
        return False
    start, end = place, place
    while start > 0 and not is_own[start - 1] and not passages[start - 1].ends_paragraph:
        start -= 1
    while not is_own[end + 1] and not passages[end].ends_paragraph:
        end += 1
    repeated_words = sum(each.words for each in passages[start : end + 1] if not each.is_greeting)
    return passage.is_greeting or (may_be_banner and repeated_words >= _BANNER_WORDS)


def _passages(text: str) -> Iterator[_Passage]:
    pieces = [*_BREAK.split(text), ""]
    for passage, gap in zip(pieces[::2], pieces[1::2], strict=True):
        if words := _words(passage):
            yield _Passage(passage.strip(), _key(words), len(words), gap.count("\n") > 1)


def _words(passage: str) -> list[str]:
    tokens = (each for each in _TOKEN.findall(passage.casefold()) if not _VARIABLE.search(each))
    return _LETTERS.findall(" ".join(tokens))


def _key(words: Sequence[str]) -> str:
    return blake2b(" ".join(words).encode(), digest_size=6).hexdigest()
