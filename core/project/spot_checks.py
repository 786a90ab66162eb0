"""A project's spot check: drawing its rows, and the verdicts on them.

A verdict is a choice in the log. Neither training nor the choice of questions reads those.
"""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.values import label_key
from ..errors import LinkwiseError
from ..evidence.other import OTHER, is_other
from ..questions.sample_order import passed_over, priorities
from ..records import ASIDE, Bools, Floats, Ints, ids_in
from ..store.log_writer import Author, LogWriter
from ..store.replay import Replay
from . import group_names
from .state import CurrentVersion, ProjectState

_VERDICT = "spot"  # the kind of choice, which is about a row
_DRAW = "spot_draw"  # the seed of the rows' priorities, and the highest that was handed out


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Those that count now. The arrays have an entry for each row."""

    groups: Ints  # after any merge or split since. `ASIDE` for none.
    events: Ints  # of the log
    is_judged: Bools  # or skipped
    names: Mapping[int, str]  # of the groups that only verdicts know
    by: list[str | None]  # whoever gave any

    @property
    def skipped(self) -> int:
        return int(np.sum(self.is_judged & (self.groups == ASIDE)))


def waiting_rows(state: ProjectState, count: int) -> list[int]:
    """The next rows without a verdict. From now on each of them may have one."""
    current, log = state.trained(), state.store.log
    is_open = ~verdicts(state, current).is_judged & (current.clustering.labels != ASIDE)
    waiting, rows = np.flatnonzero(is_open), []

    def draw(writer: LogWriter) -> None:
        seed, reach = _drawn(writer.replay) or (secrets.randbits(63), -1.0)
        priority = priorities(seed, len(is_open))
        rows.extend(waiting[np.argsort(priority[waiting])[:count]].tolist())
        if rows and priority[rows[-1]] > reach:
            writer.append("preset", chosen={_DRAW: (None, [seed, priority[rows[-1]]])})

    log.act(Author(), draw)
    return rows


def judge(state: ProjectState, row: int, group: int | str | None, author: Author) -> None:
    """A `group` of None skips the row."""
    log = state.store.log
    seed, reach = log.read(_drawn) or (0, -1.0)
    if priorities(seed, row + 1)[row] > reach:
        raise LinkwiseError(
            f"Row {row} was not drawn. A spot check is fair only on the rows that it asks about."
        )
    id, name = (None, "") if group is None else _named_group(state, group)

    def write(writer: LogWriter) -> None:
        replay = writer.replay
        given = {"group": id, "name": name, "event": replay.last_event + 1}
        writer.choose({f"{_VERDICT}/{row}": given | {"batch": replay.data.batch_of(row)}})

    log.act(author, write)


def verdicts(state: ProjectState, current: CurrentVersion) -> Verdicts:
    """One that names a cluster without a name lapses when that ends, and is asked for again."""
    size, groups = current.data.rows, state.groups()
    said, events, is_judged = np.full(size, ASIDE), np.zeros(size, int), np.zeros(size, bool)
    names: dict[int, str] = {}
    given = _given(state, current)
    if not given:
        return Verdicts(said, events, is_judged, names, [])
    known, by_name = _known_ids(state, current), group_names.ids_by_name(state)
    for row, each in given.items():
        id = ASIDE if each["group"] is None else groups.heir(each["group"])
        if id != ASIDE and id not in known:
            if not each["name"]:
                continue
            id = by_name.setdefault(label_key(each["name"]), id)
            if id not in known:
                names.setdefault(id, each["name"])
        said[row], events[row], is_judged[row] = id, each["event"], True
    _follow_splits(state, said, events)
    counted = events[said != ASIDE].tolist()
    authors = state.store.log.read(lambda replay: [replay.actions[e].event.by for e in counted])
    return Verdicts(said, events, is_judged, names, [*dict.fromkeys(authors)])


def verdict_events(replay: Replay) -> tuple[int, ...]:
    """Equal for as long as the same verdicts stand."""
    return tuple(each["event"] for each in replay.choices.values(_VERDICT).values())


def lagging(state: ProjectState, current: CurrentVersion, is_judged: Bools) -> tuple[Ints, Bools]:
    """Each row's stratum, and whether the sample lacks it since an append.

    A batch that lacks any is a stratum of its own. All others together are stratum 0.
    """
    size, ends = current.data.rows, state.store.batch_ends(current.data)
    drawn = state.store.log.read(_drawn)
    if drawn is None or len(ends) == 1:
        return np.zeros(size, int), np.zeros(size, bool)
    batches = np.searchsorted(ends, np.arange(size), "right")
    priority: Floats = priorities(drawn[0], size)
    is_lacking = passed_over(priority, is_judged, batches) & (current.clustering.labels != ASIDE)
    return np.where(np.isin(batches, batches[is_lacking]), 1 + batches, 0), is_lacking


def _drawn(replay: Replay) -> tuple[int, float] | None:
    found = replay.choices.value(_DRAW)
    return None if found is None else (found[0], found[1])


def _given(state: ProjectState, current: CurrentVersion) -> dict[int, dict[str, Any]]:
    """Without those on rows that have gone, though other rows may have their numbers."""
    stored = state.store.log.read(lambda replay: replay.choices.values(_VERDICT))
    if not stored:
        return {}
    data = state.store.state_of(current.data)
    return {int(row): e for row, e in stored.items() if e["batch"] == data.batch_of(int(row))}


def _known_ids(state: ProjectState, current: CurrentVersion) -> set[int]:
    """Of the groups that have rows, or will have after the next refinement, or are listed."""
    groups = state.groups()
    in_version = map(groups.heir, ids_in(current.clustering.labels).tolist())
    return {*in_version, *state.present_ids(), *groups.listed_ids}


def _named_group(state: ProjectState, group: int | str) -> tuple[int, str]:
    """Its id and name. A new name gets an id that no row will have, and founds no group."""
    groups, current = state.groups(), state.trained()
    id = group_names.find(state, group) if isinstance(group, str) else groups.heir(group)
    if id in _known_ids(state, current):
        return id, groups[id].name
    for earlier, name in verdicts(state, current).names.items():
        if earlier == group or label_key(name) == label_key(str(group)):
            return earlier, name
    if isinstance(group, int):
        raise groups.missing(group)
    if groups.is_closed and not is_other(group):
        raise LinkwiseError(f'"{group}" is not in the list of groups. Choose one, or "{OTHER}".')
    return state.store.ids.reserve(), OTHER if is_other(group) else group


def _follow_splits(state: ProjectState, said: Ints, events: Ints) -> None:
    """A verdict goes along with its row, if that is split off the group that it names."""
    standing = state.store.log.standing()
    heir = standing.groups.heir
    for split in (each for each in standing.fixes if each.founds and each.divides):
        rows = split.rows[split.rows < len(said)]
        follows = (said[rows] == heir(split.source)) & (events[rows] < split.id)
        said[rows[follows]] = heir(split.cluster)
