"""Must-links and cannot-links that cannot all hold."""

from collections import defaultdict, deque

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..records import Answers, Ints


def must_components(answers: Answers, rows: int) -> Ints:
    """A number for each row, shared by the rows that a chain of must-links joins."""
    must = answers[answers.kinds == "must"]
    graph = coo_array((np.ones(len(must)), (must.a, must.b)), shape=(rows, rows))
    return np.asarray(connected_components(graph, directed=False)[1])


def find_conflicts(answers: Answers) -> list[list[int]]:
    """For each cannot-link that must-links defy: the ids of their shortest chain, then its own."""
    if not len(answers):
        return []
    component = must_components(answers, int(max(answers.a.max(), answers.b.max())) + 1)
    defied = answers[(answers.kinds == "cannot") & (component[answers.a] == component[answers.b])]
    links: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for answer, a, b in _listed(answers[answers.kinds == "must"]):
        links[a].append((b, answer))
        links[b].append((a, answer))
    return [[*_shortest_chain(links, a, b), answer] for answer, a, b in _listed(defied)]


def _listed(answers: Answers) -> list[tuple[int, int, int]]:
    return list(zip(answers.ids.tolist(), answers.a.tolist(), answers.b.tolist(), strict=True))


def _shortest_chain(links: dict[int, list[tuple[int, int]]], start: int, end: int) -> list[int]:
    chains: dict[int, list[int]] = {start: []}
    waiting = deque([start])
    while end not in chains:
        row = waiting.popleft()
        for other, answer in links[row]:
            if other not in chains:
                chains[other] = [*chains[row], answer]
                waiting.append(other)
    return chains[end]
