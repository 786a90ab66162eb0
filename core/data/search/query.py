"""Reads what a person types into a search. Whatever is not plainly syntax is text to find."""

import re
from typing import NamedTuple

from ...errors import LinkwiseError

# In characters. With a longer term, RE2 can take a minute for one long and repetitive text.
_LONGEST, _LONGEST_TERM = 2000, 200
QUOTES = '"“”„‟«»「」『』\N{FULLWIDTH QUOTATION MARK}'
_STAR = "[*\N{FULLWIDTH ASTERISK}]"
_MINUS = "[-\N{EN DASH}\N{MINUS SIGN}\N{FULLWIDTH HYPHEN-MINUS}]"
# A minus before a digit is a sign, and a quote that follows a word is a sign too, as for inches.
_TOKEN = re.compile(
    rf"(?P<minus>{_MINUS}(?=[^\W\d]|[{QUOTES}]))?"
    rf"(?:[{QUOTES}](?P<phrase>[^{QUOTES}]*)[{QUOTES}]?(?P<star>{_STAR})?|(?P<word>\S+))"
)
_STARRED = re.compile(rf"({_STAR})?(?!{_STAR})(.+?)(?<!{_STAR})({_STAR})?")
_ONE_TERM = rf"(?:[{QUOTES}][^{QUOTES}]*[{QUOTES}]|[^\s(){QUOTES}]+)"
# These brackets say only what OR means without them.
_BRACKETED = re.compile(rf"(?<!\S)\(\s*({_ONE_TERM}(?:\s+OR\s+{_ONE_TERM})+)\s*\)(?!\S)")


class Word(NamedTuple):
    text: str
    starts: bool = False  # whether a word of the row must start where this does
    ends: bool = False


class Term(NamedTuple):
    words: tuple[Word, ...]  # several make a phrase
    is_excluded: bool = False


Clause = tuple[Term, ...]  # a row must meet one of these


def parse(text: str) -> list[Clause]:
    """A row must meet every clause."""
    _check_length(text, _LONGEST, "A search")
    text = text.replace("\0", " ")
    clauses: list[Clause] = []
    follows_or = follows_not = False
    for token in _TOKEN.finditer(_BRACKETED.sub(r"\1", text)):
        _check_length(token["word"] or token["phrase"], _LONGEST_TERM, "A word or a phrase")
        if token[0] == "OR":
            follows_or = bool(clauses)
        elif token[0] == "NOT":
            follows_not = True
        elif token[0] != "AND" and (words := _words(token)):
            others = clauses.pop() if follows_or else ()
            clauses.append((*others, Term(words, follows_not or bool(token["minus"]))))
            follows_or = follows_not = False
    # Signs with nothing to work on can only be meant as text.
    clauses = clauses or [(Term((Word(each),)),) for each in text.split()]
    return [*dict.fromkeys(clauses)]


def _check_length(text: str, limit: int, what: str) -> None:
    if len(text) > limit:
        raise LinkwiseError(
            f"{what} has at most {limit:,} characters, and this one has {len(text):,}. "
            "Shorten it, or search by meaning."
        )


def _words(token: re.Match[str]) -> tuple[Word, ...]:
    if token["word"]:
        return () if re.fullmatch(_MINUS, token[0]) else (_word(token["word"], is_quoted=False),)
    phrase = token["phrase"].strip() + (token["star"] or "")
    return tuple(_word(each, is_quoted=True) for each in phrase.split())


def _word(typed: str, is_quoted: bool) -> Word:
    before, text, after = (
        found.groups() if (found := _STARRED.fullmatch(typed)) else ("", typed, "")
    )
    if before or after or is_quoted:
        return Word(text, starts=not before, ends=not after)
    return Word(text)
