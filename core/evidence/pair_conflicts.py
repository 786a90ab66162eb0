"""Must-links and cannot-links that cannot all hold."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..records import Answers, Ints

# For each row, the rows that must-links join it to, with those answers' ids.
Links = Callable[[int], Iterable[tuple[int, int]]]


def must_components(answers: Answers, rows: int) -> Ints:
    """A number for each row, shared by the rows that a chain of must-links joins."""
    must = answers[answers.kinds == "must"]
    graph = coo_array((np.ones(len(must)), (must.a, must.b)), shape=(rows, rows))
    return np.asarray(connected_components(graph, directed=False)[1])


def must_links(answers: Answers) -> Links:
    must = answers[answers.kinds == "must"]
    ends, others, ids = np.c_[must.a, must.b], np.c_[must.b, must.a], must.ids.repeat(2)
    order = np.argsort(ends.ravel(), kind="stable")
    rows, links = ends.ravel()[order], np.c_[others.ravel(), ids][order]

    def of_row(row: int) -> list[tuple[int, int]]:
        first, end = rows.searchsorted([row, row + 1])
        return [*map(tuple, links[first:end].tolist())]

    return of_row


def pair_conflicts(
    answers: Answers, clusters: int | None = None, newest: int | None = None
) -> list[list[int]]:
    """For each cannot-link that must-links defy: the ids of their shortest chain, then its own.

    Last comes one set of answers, if there is any, that needs more than `clusters` clusters.
    With `newest`, only so many of the chains are given.
    """
    if not len(answers):
        return []
    component = must_components(answers, int(max(answers.a.max(), answers.b.max())) + 1)
    cannot = answers[answers.kinds == "cannot"]
    is_defied = component[cannot.a] == component[cannot.b]
    links = must_links(answers)
    defied = _listed(cannot[is_defied][-newest if newest else None :])
    chains = [[*shortest_chain(links, a, b), id] for id, a, b in defied]
    crowd = _crowd(cannot[~is_defied], component, links, clusters) if clusters else []
    return [*chains, crowd] if crowd else chains


def _crowd(cannot: Answers, component: Ints, links: Links, clusters: int) -> list[int]:
    # Far quicker than the search's own pruning, and among many answers it leaves few.
    degrees = np.bincount(component[np.r_[cannot.a, cannot.b]], minlength=len(component))
    cannot = cannot[np.minimum(*degrees[component[[cannot.a, cannot.b]]]) >= clusters]
    ends = np.sort(component[np.c_[cannot.a, cannot.b]], axis=1).tolist()
    answer_of = {(a, b): answer for (a, b), answer in zip(ends, _listed(cannot), strict=True)}
    crowded = sorted(answer_of[edge] for edge in crowded_edges(answer_of, clusters))
    first_row: dict[int, int] = {}
    joining = {
        answer
        for _, *rows in crowded
        for row in rows
        for answer in shortest_chain(links, first_row.setdefault(component[row], row), row)
    }
    return [*sorted(joining), *(answer for answer, _, _ in crowded)]


def _listed(answers: Answers) -> list[tuple[int, int, int]]:
    return list(zip(answers.ids.tolist(), answers.a.tolist(), answers.b.tolist(), strict=True))


def shortest_chain(links: Links, start: int, end: int) -> list[int]:
    """Searches from both ends, which among many links meet after seeing few rows."""
    steps_back: list[dict[int, tuple[int, int] | None]] = [{start: None}, {end: None}]
    fronts, meeting = [[start], [end]], start if start == end else None
    while meeting is None:
        side = int(len(fronts[1]) < len(fronts[0]))
        seen, front = steps_back[side], []
        for row in fronts[side]:
            for other, answer in links(row):
                if other not in seen:
                    seen[other] = row, answer
                    front.append(other)
        fronts[side] = front
        meeting = next((row for row in front if row in steps_back[1 - side]), None)
    halves: list[list[int]] = [[], []]
    for half, seen in zip(halves, steps_back, strict=True):
        row = meeting
        while step := seen[row]:
            row, answer = step
            half.append(answer)
    return halves[0][::-1] + halves[1]


Graph = Mapping[int, set[int]]
Edge = tuple[int, int]

# Colouring can take for ever, so past these limits nothing is claimed.
_MOST_NODES = 300
_MOST_STEPS = 50_000


class _OutOfStepsError(Exception):
    pass


def crowded_edges(edges: Iterable[Edge], colours: int) -> list[Edge]:
    """A small set of the edges that so many colours cannot keep apart, or none."""
    graph = _core(_graph(edges), colours)
    if len(graph) > _MOST_NODES:
        return []
    search, proven = _Search(colours), {}
    try:
        if search.can_colour(graph):
            return []
        proven = graph
        for node in sorted(graph, key=lambda each: len(graph[each])):
            if node in proven:
                rest = _core(_graph(each for each in _edges(proven) if node not in each), colours)
                proven = proven if search.can_colour(rest) else rest
    except _OutOfStepsError:
        pass
    return _edges(proven)


def _graph(edges: Iterable[Edge]) -> dict[int, set[int]]:
    graph: dict[int, set[int]] = defaultdict(set)
    for a, b in edges:
        graph[a].add(b)
        graph[b].add(a)
    return dict(graph)


def _edges(graph: Graph) -> list[Edge]:
    return [(a, b) for a, others in graph.items() for b in others if a < b]


def _core(graph: dict[int, set[int]], colours: int) -> dict[int, set[int]]:
    """A node with fewer edges than there are colours always finds one, so it is dropped."""
    easy = [node for node, others in graph.items() if len(others) < colours]
    while easy:
        for other in graph.pop(node := easy.pop()):
            graph[other].remove(node)
            if len(graph[other]) == colours - 1:
                easy.append(other)
    return graph


class _Search:
    """Backtracking, which always colours next the node with the fewest colours left."""

    def __init__(self, colours: int) -> None:
        self._colours, self._steps = colours, 0

    def can_colour(self, graph: Graph) -> bool:
        return self._extend(graph, {node: Counter() for node in graph}, 0)

    def _extend(self, graph: Graph, blocked: dict[int, Counter[int]], used: int) -> bool:
        if not blocked:
            return True
        self._steps += 1 + len(blocked) // 10
        if self._steps > _MOST_STEPS:
            raise _OutOfStepsError
        node = max(blocked, key=lambda each: (len(blocked[each]), len(graph[each])))
        own = blocked.pop(node)
        others = [blocked[other] for other in graph[node] if other in blocked]
        for colour in range(min(used + 1, self._colours)):
            if colour in own:
                continue
            for other in others:
                other[colour] += 1
            if self._extend(graph, blocked, max(used, colour + 1)):
                return True
            for other in others:
                other[colour] -= 1
                if not other[colour]:
                    del other[colour]
        blocked[node] = own
        return False
