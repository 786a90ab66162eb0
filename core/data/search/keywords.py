"""A group's keywords: searches with commas between them."""

import re

import numpy as np
import pyarrow as pa

from ...records import Bools
from .matching import matching
from .query import QUOTES, Clause, Term, Word, parse

_KEYWORD = re.compile(rf"(?:[{QUOTES}][^{QUOTES}]*[{QUOTES}]|[^,;\n、\N{{FULLWIDTH COMMA}}])+")


def parse_keywords(text: str) -> list[list[Clause]]:
    """Each keyword as a query. A plain word must start a word, or "ear" would find every year."""
    found: list[list[Clause]] = []
    for keyword in _KEYWORD.findall(text):
        clauses = [tuple(map(_at_start, clause)) for clause in parse(keyword)]
        if len(clauses) == 1 and not any(term.is_excluded for term in clauses[0]):
            found += [[(term,)] for term in clauses[0]]  # so that each has its own worth
        elif clauses:
            found.append(clauses)
    return found


def matching_keywords(table: pa.Table, text: str) -> Bools:
    """The rows that any of the keywords finds."""
    found = np.zeros(len(table), bool)
    for clauses in parse_keywords(text):
        found |= matching(table, clauses)
    return found


def words_sought(clauses: list[Clause]) -> str:
    terms = (term for clause in clauses for term in clause if not term.is_excluded)
    return " ".join(word.text for term in terms for word in term.words)


def _at_start(term: Term) -> Term:
    plain = Word(term.words[0].text)
    return term._replace(words=(plain._replace(starts=True),)) if term.words == (plain,) else term
