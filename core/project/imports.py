"""Stores a table of pairs and assignments, all or none, without what stands already."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import cast, get_args

import numpy as np

from ..data.answer_files import Assignment as Line
from ..data.answer_files import read_answers
from ..data.known_labels import is_column
from ..data.source import Source as Table
from ..evidence.other import marked
from ..records import Assignment, Ints, NewAnswer, Source, source_by_size
from ..store.log_writer import Author, New
from ..store.standing import Standing
from . import arguments
from .group_names import ids_by_name
from .state import ProjectState

# For each row and author, the groups that they have assigned it to, in order.
_Said = Mapping[tuple[int, str | None], list[int]]


def import_table(state: ProjectState, table: Table, author: Author, insist: bool) -> int:
    """Returns how many of its lines were new. They are one action of `author`, who also
    gave each line that names nobody else.
    """
    data = state.store.data()
    group_keys = ids_by_name(state)
    habits = data.source.parts[0].for_column(data.survey.plan.known or "")
    lines = read_answers(table, data.ids, data.rows, author.by, group_keys, habits)
    names = {line.by for line in lines}
    people = {name: state.store.log.person(arguments.person(name, "An author")) for name in names}
    pairs = {
        place: line._replace(insist=line.insist and insist, by=people[line.by])
        for place, line in enumerate(lines)
        if isinstance(line, NewAnswer)
    }
    assigned = {
        place: line._replace(
            name=arguments.typed_name(line.name, "A group's name"), by=people[line.by]
        )
        for place, line in enumerate(lines)
        if isinstance(line, Line)
    }

    def batch(standing: Standing) -> list[New]:
        new: dict[int, New] = {**pairs}
        if assigned:
            said = _said(standing)
            ids = _group_ids(state, [*assigned.values()], said)
            lacking = {place: assigned[place] for place in _lacking(assigned, ids, said)}
            for place, each in _as_events(lacking, ids, standing.groups.names, data.rows):
                new[place] = marked(each, standing.groups)
        return [new[place] for place in sorted(new)]

    return state.store.log.add_all(batch, author)


def _said(standing: Standing) -> _Said:
    said = defaultdict(list)
    for each in standing.assignments:
        for row in each.rows.tolist() if each.is_decided else ():
            said[row, each.by].append(standing.groups.heir(each.cluster))
    return said


def _group_ids(
    state: ProjectState, lines: Sequence[Line], said: _Said
) -> dict[tuple[str, str], int]:
    """A group without a name is the one that its rows were assigned to before, or a new one."""
    by_name, members = ids_by_name(state), defaultdict(list)
    for line in lines:
        members[line.group].append(line)
    ids = {group: by_name[group[0]] for group in members if group[0] in by_name}
    for group in [each for each in members if each not in ids]:
        votes = Counter(each for line in members[group] for each in said.get(line.about, ()))
        earlier = [
            each
            for each, count in votes.most_common()
            if each not in ids.values() or count >= len(members[group])  # they may have merged
        ]
        ids[group] = earlier[0] if earlier and not group[0] else state.store.ids.reserve()
    return ids


def _lacking(
    lines: Mapping[int, Line], ids: Mapping[tuple[str, str], int], said: _Said
) -> list[int]:
    """The places of the lines to store, so that each author's last word on a row is the table's."""
    places = defaultdict(list)
    for place, line in lines.items():
        places[line.about].append(place)
    lacking = []
    for about, own in places.items():
        before, last = said.get(about, []), own[-1]
        new = [place for place in own if ids[lines[place].group] not in before]
        ends_on = ids[lines[new[-1]].group] if new else before[-1]
        lacking += new + [last] * (ends_on != ids[lines[last].group])
    return sorted(lacking)


def _as_events(
    lines: Mapping[int, Line],
    ids: Mapping[tuple[str, str], int],
    names: Mapping[int, str],
    size: int,
) -> Iterator[tuple[int, Assignment]]:
    """Lines that were one action become one event, unless that would reorder a row's lines."""
    members: dict[int, list[int]] = defaultdict(list)  # by the place of each event's first line
    open_events: dict[object, int] = {}
    event_of_row: dict[int, int] = {}
    for place, line in lines.items():
        action = line.group, line.by, line.at, line.source
        if open_events.get(action, -1) <= event_of_row.get(line.row, -1):
            open_events[action] = place
        event_of_row[line.row] = open_events[action]
        members[open_events[action]].append(line.row)
    for place, rows in members.items():
        first, cluster = lines[place], ids[lines[place].group]
        name = names.get(cluster, first.name)  # a group that is there keeps its own
        source = _source(first, own := np.array(rows))
        yield place, Assignment(own, cluster, size, name, by=first.by, source=source)


def _source(line: Line, rows: Ints) -> Source:
    """An export says it. In any other table, lines without a time are a column of labels."""
    if line.source in get_args(Source):
        return cast(Source, line.source)
    is_filled_in = len(rows) > 1 and not line.at
    return "column" if is_filled_in or is_column(line.by) else source_by_size(rows)
