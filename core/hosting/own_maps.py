"""One group, or all under a parent, on a map of their own, where the user divides them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from ..errors import LinkwiseError
from ..evidence.other import is_other
from ..grouping.fix_plans import Planner
from ..map import own_map, umap_layout
from ..map.placement import nearest
from ..project import arguments, clusters, fixes
from ..project.group_names import shared_name
from ..project.state import ProjectState
from ..records import ASIDE, Floats, Ints
from ..store.answer_log import Write
from ..store.log_writer import Author, LogWriter
from ..store.standing import Standing

MOST_PARTS = 200
MOST_DRAWN = 10_000
_MOST_FOLLOWED = 2000  # of the drawn rows, by those that were not drawn
_EXAMPLES = 6


@dataclass(frozen=True)
class OwnMap:
    rows: Ints  # those that are drawn, in order
    size: int  # of the groups together
    places: Floats
    present: Ints  # each row's group, numbered from 0
    proposed: Ints  # each row's part
    since: int  # the last event that the groups show
    is_stand_in: bool


@dataclass(frozen=True)
class Part:
    number: int
    name: str | None  # the user's, of the group that it would go on as
    suggested: str
    examples: list[int]


@dataclass(frozen=True)
class Description:
    parts: list[Part]
    taken: list[str]  # the names that the other groups bear
    ended: list[str]  # the names of the groups that no part would go on as


class OwnMaps:
    """Any thread may use it."""

    def __init__(self, state: ProjectState) -> None:
        self._state = state
        self._laid_out = lru_cache(8)(self._lay_out)

    def open(self, groups: Sequence[int]) -> OwnMap:
        if len(groups) > MOST_PARTS:
            raise LinkwiseError(f"A map of its own takes at most {MOST_PARTS} groups.")
        planner = fixes.planner(self._state, standing := self._state.store.log.standing())
        members = np.unique(np.concatenate([planner.members(each) for each in groups]))
        if len(members) < 2:
            raise LinkwiseError("A group of one row cannot be divided.")
        rows = np.sort(np.random.default_rng(0).permutation(members)[:MOST_DRAWN])
        is_stand_in = not umap_layout.is_compiled()
        places, present = self._places(rows), np.unique(planner.labels[rows], return_inverse=True)
        proposed = own_map.proposed_parts(self._points[rows], places)
        since = standing.last_event
        return OwnMap(rows, len(members), places, present[1], proposed, since, is_stand_in)

    def with_count(self, rows: Ints, parts: Ints, count: int) -> Ints:
        return own_map.with_count(self._places(rows), parts, count)

    def described(self, rows: Ints, parts: Ints) -> Description:
        planner = fixes.planner(self._state, self._state.store.log.standing())
        numbers, names = np.unique(parts).tolist(), self._state.present_names()
        row_sets = [rows[parts == each] for each in numbers]
        ids = planner.continued_groups(row_sets)
        suggested = clusters.names_for(self._state, row_sets, [*names.values()])
        geometry = self._state.geometry(self._state.current())
        found = [
            Part(number, names.get(id), name, geometry.examples(members, _EXAMPLES))
            for number, id, name, members in zip(numbers, ids, suggested, row_sets, strict=True)
        ]
        here = {*planner.labels[rows].tolist()}
        taken = [name for id, name in names.items() if id not in here]
        ended = [name for id, name in names.items() if id in here and id not in ids]
        return Description(found, taken, ended)

    def divide(
        self, groups: Sequence[object], given: Sequence[object], since: object, author: Author
    ) -> None:
        """Each of `given` has a part's `rows`, its `name`, and the rows `picked` for it by hand.

        `groups` and `since` are those of the map. Rows that were not on it follow the nearest.
        """
        ids = [*map(arguments.cluster, groups)]
        event = arguments.integer(since, "The last event", 0)
        parts = [_GivenPart.of(each, self._state.store.data().rows) for each in given]
        if not 2 <= len(parts) <= MOST_PARTS:
            raise LinkwiseError(f"A division needs from 2 to {MOST_PARTS} parts.")
        if np.bincount(np.concatenate([each.rows for each in parts])).max() > 1:
            raise LinkwiseError("A row cannot be in two parts.")

        def plan(standing: Standing) -> Write:
            planner, names = fixes.planner(self._state, standing), self._state.present_names()
            shown = planner.as_left_since([each.rows for each in parts], ids, event)
            whole, other = self._completed(shown, ids, planner), standing.groups.other
            # Under any other name, rows that fitted no group are one now.
            continued = [
                ASIDE if id == other and not is_other(part.name) else id
                for id, part in zip(planner.continued_groups(whole), parts, strict=True)
            ]
            homes, made = planner.make_groups(whole, continued)
            for part, rows, home in zip(parts, shown, homes, strict=True):
                made += planner.pins(np.intersect1d(part.picked, rows), home)
            renamed = {home: part.name for home, part in zip(homes, parts, strict=True)}
            ended = {each.source: "" for each in made if each.joins}
            if shared := shared_name(self._state, ended | renamed):
                raise LinkwiseError(f'Two groups would be called "{shared}". Choose another name.')

            def write(log: LogWriter) -> None:
                log.append("divide")
                for fix in made:
                    log.give(fix)
                changed = (id for id in homes if renamed[id] != names.get(id, ""))
                log.choose({f"name/{id}": renamed[id] for id in changed})

            return write

        self._state.store.log.act_on_plan(author, plan, "divide")

    @property
    def _points(self) -> Floats:
        return self._state.geometry(self._state.current()).points

    def _places(self, rows: Ints) -> Floats:
        features_id = self._state.current().data.features_id
        is_stand_in = not umap_layout.is_compiled()
        return self._laid_out(features_id, rows.astype(np.int64).tobytes(), is_stand_in)

    def _lay_out(self, _features_id: str, rows: bytes, is_stand_in: bool) -> Floats:
        return own_map.lay_out(self._points[np.frombuffer(rows, np.int64)], is_stand_in)

    def _completed(self, parts: list[Ints], groups: list[int], planner: Planner) -> list[Ints]:
        """With the other rows of `groups`, each in the part of its nearest row."""
        shown = np.concatenate(parts)
        rest = np.setdiff1d(np.flatnonzero(np.isin(planner.labels, groups)), shown)
        if not len(rest):
            return parts
        step, points = len(shown) // _MOST_FOLLOWED + 1, self._points
        owner = np.repeat(np.arange(len(parts)), [*map(len, parts)])[::step]
        homes = owner[nearest(points[rest], points[shown[::step]], 1)[1][:, 0]]
        return [np.union1d(rows, rest[homes == at]) for at, rows in enumerate(parts)]


@dataclass(frozen=True)
class _GivenPart:
    rows: Ints
    name: str
    picked: Ints

    @classmethod
    def of(cls, given: object, size: int) -> Self:
        if not isinstance(given, dict):
            raise LinkwiseError("A part must be an object, with its rows and its name.")
        rows, picked = arguments.rows(given.get("rows"), size), given.get("picked")
        name = arguments.typed_name(given.get("name"), "A group's name")
        return cls(rows, name, arguments.rows(picked, size) if picked else rows[:0])
