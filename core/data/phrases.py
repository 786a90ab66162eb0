"""Names for groups of texts: the short phrases that their own rows use most, and others least."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from statistics import mode
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..records import Floats, Ints
from .features.terms import UNSPACED, VOWEL_SIGNS

# scikit-learn's list also has words such as "top", "bill" and "fire". In other languages the
# commonest words still drop out, since they are as common outside a group as in it.
FILLERS = frozenset(
    """a about also am an and any are as at be been being but by can could d did do does don for
    from get had has have he her here him his how i if in into is it its just like ll m me my need
    of on or our please re s she should so some t than that the their them then there these they
    this those to us ve very want was we were what whats when where which who why will with would
    you your""".split()  # noqa: SIM905
)
_IN_PHRASES = frozenset({"how", "on"})  # fillers that tell in "how long" and "turn on the lights"
# No phrase holds a subject, which would make it a piece of a sentence, or a number.
_BREAKS = frozenset(
    """i you we two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty
    sixty seventy eighty ninety hundred thousand""".split()  # noqa: SIM905
)
_OBJECTS = frozenset({"a", "an", "the", "my", "your", "this", "me", "some"})
_NEGATION = re.compile(r"not|no|cannot|never|\w+n't")
_FRAGMENT = re.compile(
    r"^(on|up|off|out|down|back|yet|how (do|does|did|is|are|can|will)|(?!don|can)\w+n't)\b"
    rf"|\bcan |\b(how|how \w+|on|all|many|much|between|{_NEGATION.pattern})$"
)
_LETTERS = rf"(?:[^\W_{UNSPACED}]|[{VOWEL_SIGNS}\u0300-\u036f])+"
_TOKEN = re.compile(rf"[{UNSPACED}]|{_LETTERS}(?:['\u2019.]{_LETTERS})*|[^\s-]")  # or a mark
_UNSPACED_GAP = re.compile(rf"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")
_ENDING = re.compile(
    r"(?<=([gmnpt]))\1(?:ing|ed)$|(?<=\w{4})(?:ing|i?ed|i?es|e|y)$|(?<=\w\w[^\Ws])s$"
)
_LONGEST_WORD = 30
_MOST_WORDS = 4  # of a phrase, besides fillers
_DISCOUNT = 0.75  # texts: what only one of them has says little of a group
_KEY_WORDS = 20
_MOST_PHRASES = 30


class _Style(NamedTuple):
    most_tokens: int
    rarity_cost: float  # the power of a phrase's share of the texts in its score
    lone_word: float  # the factor in the score of a single word
    least_cover: float  # a single word in a smaller share of the texts gets a second beside it


_SPECIFIC, _BROAD = _Style(6, 0.35, 0.65, 0.4), _Style(2, 1, 1, 0.6)


_Span = tuple[int, int]  # the place of its first token, and that after its last


class _Phrase(NamedTuple):
    score: float
    text: str
    stems: tuple[int, ...]


class Phrases:
    """Of some texts from each group. `owners` gives each text's group, counting from 0."""

    def __init__(self, texts: Sequence[str], owners: Ints, groups: int) -> None:
        tokens = [[*_TOKEN.findall(text), "."] for text in texts]
        spelling, spellings = pd.factorize(np.array([*chain.from_iterable(tokens)], object))
        self._spellings: list[str] = spellings.tolist()
        self._words = [*map(_folded, self._spellings)]
        stems, distinct = pd.factorize(np.array([*map(_stem, self._words)], object))
        is_word = np.array([*map(_is_word, self._words)], bool)
        is_telling = is_word & ~np.array([*map(_is_filler, self._words)], bool)
        is_object = np.array([each in _OBJECTS for each in self._words], bool)
        is_opener = np.array([e == "how" or _NEGATION.fullmatch(e) for e in self._words], bool)
        # These have an entry for each token of all the texts. A filler has the stem -1.
        text = np.repeat(np.arange(len(texts)), [*map(len, tokens)])
        self._stems, self._owner = np.where(is_telling, stems, -1)[spelling], owners[text]
        self._clause = np.cumsum(~is_word[spelling])
        # Lists are quicker to read one entry at a time.
        self._text: list[int] = text.tolist()
        self._stem: list[int] = self._stems.tolist()
        self._spelling: list[int] = spelling.tolist()
        self._follows_opener: list[bool] = np.roll(is_opener[spelling], 1).tolist()
        self._has_object: list[bool] = np.roll(is_object[spelling], -1).tolist()

        self._sizes = np.bincount(owners, minlength=groups)
        uses = np.unique((text * len(distinct) + self._stems)[self._stems >= 0])
        users, used = owners[uses // len(distinct)], uses % len(distinct)
        shape = groups, len(distinct)
        self._shares = sparse.csr_array((1 / self._sizes[users], (users, used)), shape)

    def names(self, group: int, others: Floats, broad: bool) -> list[str]:
        """The best first. `others` weighs the groups that it is to be told from, and sums to 1."""
        here, style = self._shares[[group]].toarray()[0], _BROAD if broad else _SPECIFIC
        there = others @ self._shares + 1 / max(int(self._sizes[others > 0].sum()), 100)
        recurring = (here - _DISCOUNT / self._sizes[group]).clip(0)
        worth = np.sqrt(recurring * np.log(np.maximum(here / there, 1)))
        phrases = sorted(self._phrases(group, worth, style), reverse=True)[:_MOST_PHRASES]
        words = [each for each in phrases if len(each.stems) == 1]
        names = []
        for phrase in phrases:
            second = next((each for each in words if each != phrase), None)
            is_narrow = phrase in words and here[phrase.stems] < style.least_cover
            if is_narrow and second and second.score > phrase.score / 2:
                names.append(f"{phrase.text} and {second.text}")
            else:
                names.append(phrase.text)
        return names

    def _phrases(self, group: int, worth: Floats, style: _Style) -> Iterator[_Phrase]:
        """Wordings such as "set an alarm" and "set my alarms" count as one, the commonest."""
        for stems, spans in self._spans(group, worth, style.most_tokens).items():
            users = len({self._text[start] for start, _ in spans})
            # Two texts may share a long phrase by chance, or as copies.
            if len(stems) > min(len({*stems}), _MOST_WORDS, max(users, 2)):
                continue
            wording = mode(tuple(self._spelling[start:end]) for start, end in spans)
            if _FRAGMENT.search(" ".join(self._words[each] for each in wording)):
                continue
            share = (users - _DISCOUNT) / self._sizes[group]
            length = style.lone_word if len(stems) == 1 else 0.93 ** (len(wording) - 1)
            score = sum(worth[each] for each in stems) * share**style.rarity_cost * length
            text = _UNSPACED_GAP.sub("", " ".join(self._spellings[each] for each in wording))
            yield _Phrase(float(score * (1 - 0.6 * self._share_cut_short(spans))), text, stems)

    def _spans(self, group: int, worth: Floats, longest: int) -> dict[tuple[int, ...], list[_Span]]:
        """The runs of tokens that begin and end with one of the group's key words, by stems."""
        keys = np.argsort(-worth, kind="stable")[: min(_KEY_WORDS, np.count_nonzero(worth))]
        own = np.flatnonzero(self._owner == group)
        places, found = own[np.isin(self._stems[own], keys)], defaultdict(list)
        for step in range(min(longest, len(places))):
            starts, lasts = places[: len(places) - step], places[step:]
            fits = (lasts - starts < longest) & (self._clause[starts] == self._clause[lasts])
            for start, end in zip(starts[fits].tolist(), (lasts[fits] + 1).tolist(), strict=True):
                stems = tuple(each for each in self._stem[start:end] if each >= 0)
                found[stems].append((start, end))
        return found

    def _share_cut_short(self, spans: Sequence[_Span]) -> float:
        """As "really mind" is after "don't", "turn off" before "the", or "extra" before "fee"."""
        cut = sum(self._follows_opener[start] or self._has_object[end - 1] for start, end in spans)
        next_words = [self._stem[end] for _, end in spans if self._stem[end] >= 0]
        continued = next_words.count(mode(next_words)) - 1 if next_words else 0
        return max(cut, continued) / len(spans)


def essence(name: str) -> tuple[str, ...]:
    """The same for two names that differ only in case, endings and words such as "the"."""
    words = [*map(_folded, _TOKEN.findall(name))]
    return tuple(_stem(each) for each in words if not _is_filler(each)) or tuple(words)


def _folded(token: str) -> str:
    return token.casefold().replace("\u2019", "'")


def _stem(word: str) -> str:
    return _ENDING.sub("", word.removesuffix("'s"))


def _is_word(token: str) -> bool:
    """Not a mark, a number, or a code such as "D3"."""
    is_spelled = token.isalpha() or (token[0].isalpha() and len(token) > 2)
    return is_spelled and len(token) <= _LONGEST_WORD and token.split("'")[0] not in _BREAKS


def _is_filler(word: str) -> bool:
    tells = word in _IN_PHRASES or _NEGATION.fullmatch(word)
    return not tells and FILLERS.issuperset(word.split("'"))
