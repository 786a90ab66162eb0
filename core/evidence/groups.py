"""Each group as one record, folded from the assignments, the fixes and the user's choices.

A group keeps its id for good, so its record stays also after a merge has ended it.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ..data.values import label_key
from ..errors import LinkwiseError
from ..records import ASIDE, Fix, Ints, ids_in
from .assignment_lines import AssignmentLines
from .tree import TOP, Place


@dataclass(frozen=True)
class GroupChoices:
    """What the user has typed about groups, as opposed to what they have said about rows."""

    names: Mapping[int, str] = field(default_factory=dict)  # empty where one was taken away
    parents: Mapping[int, Place] = field(default_factory=dict)
    descriptions: Mapping[int, str] = field(default_factory=dict)
    keywords: Mapping[int, str] = field(default_factory=dict)
    # The codebook's groups, by id and name. One that was there before it has no name here.
    listed: Sequence[tuple[int, str]] = ()
    is_closed: bool = False  # no other cluster is to be made


class Wording(NamedTuple):
    """What the user has written of a group, and of any listed one that was merged into it."""

    names: list[str]
    description: str
    keywords: str


@dataclass
class Group:
    """Only the fold changes it."""

    id: int
    name: str = ""
    description: str = ""
    keywords: str = ""  # searches, with commas between them
    parent: Place = TOP
    lock: Fix | None = None
    merged_into: int | None = None  # the group that it is a part of now
    is_other: bool = False  # it is for the rows that fit no group
    is_assigned: bool = False  # rows were assigned to it
    is_shaped: bool = False  # a fix has judged it as a whole
    is_named: bool = False  # the user has renamed it, or given it a parent
    is_listed: bool = False  # in the codebook, so it lasts even without rows
    is_from_list: bool = False  # the codebook founded it, so its name says nothing of its rows

    @property
    def is_vouched(self) -> bool:
        """It keeps most of its rows."""
        return self.is_shaped or self.is_named

    @property
    def is_held(self) -> bool:
        """It is the user's, and only they can end it."""
        return self.is_vouched or self.is_assigned

    @property
    def shown_name(self) -> str:
        return self.name or ("Set aside" if self.id == ASIDE else f"Cluster {self.id}")

    @property
    def title(self) -> str:
        """For a message."""
        return f'"{self.name}"' if self.name else self.shown_name


class Groups:
    """By id. A cluster that nobody has touched has a blank record, and iterating leaves it out."""

    def __init__(self, records: Mapping[int, Group], chosen: GroupChoices) -> None:
        self._records, self._chosen = records, chosen
        self.is_closed = chosen.is_closed

    @classmethod
    def of(cls, assigned: AssignmentLines, fixes: Sequence[Fix], chosen: GroupChoices) -> Self:
        records = _Records()
        _fold_merges(records, fixes)
        _fold_assignments(records, assigned)
        _fold_fixes(records, fixes)
        _fold_choices(records, fixes, chosen)
        _fold_codebook(records, chosen)
        records.pop(ASIDE, None)
        return cls(dict(records), chosen)

    def __getitem__(self, id: int) -> Group:
        return self._records.get(id) or Group(id)

    def __iter__(self) -> Iterator[Group]:
        return iter(self._records.values())

    @cached_property
    def names(self) -> dict[int, str]:
        """The user's, also of groups that have ended or await a refinement."""
        return {each.id: each.name for each in self if each.name}

    @cached_property
    def listed_ids(self) -> list[int]:
        """In the codebook's order."""
        return [*dict.fromkeys(self.heir(id) for id, _ in self._chosen.listed)]

    @property
    def listed(self) -> list[Group]:
        return [self[id] for id in self.listed_ids]

    @cached_property
    def wordings(self) -> dict[int, Wording]:
        """By id, for the groups that have any."""
        members: dict[int, list[Group]] = {}
        for each in self:
            if each.merged_into is None or each.is_listed:
                members.setdefault(self.heir(each.id), []).append(each)
        found = {id: _wording(own) for id, own in sorted(members.items()) if not self[id].is_other}
        return {id: wording for id, wording in found.items() if any(wording)}

    @cached_property
    def digest(self) -> str:
        """Of the codebook. The bare name of a group outside it counts only with the next answer."""
        read = [
            (id, wording, self[id].is_listed)
            for id, wording in self.wordings.items()
            if self[id].is_listed or wording.description or wording.keywords
        ]
        return hashlib.sha256(repr((read, self.is_closed)).encode()).hexdigest()[:16] * bool(read)

    @cached_property
    def named(self) -> set[int]:
        return {each.id for each in self if each.is_named}

    @cached_property
    def locks(self) -> list[Fix]:
        return [each.lock for each in self if each.lock]

    @property
    def locked(self) -> list[int]:
        return [lock.cluster for lock in self.locks]

    @cached_property
    def other(self) -> int | None:
        """The id of "Other", if there is one."""
        return next((each.id for each in self if each.is_other), None)

    @cached_property
    def heirs(self) -> dict[int, int]:
        """For each group that was merged away, the one that it is a part of now."""
        return {each.id: each.merged_into for each in self if each.merged_into is not None}

    def missing(self, id: int) -> LinkwiseError:
        """The error to raise for a group that has no rows."""
        group = self[id]
        if group.merged_into is not None:
            heir = self[group.merged_into]
            return LinkwiseError(f"{group.title} was merged away, into {heir.title}.")
        if group.name:
            return LinkwiseError(f"{group.title} has no rows just now.")
        return LinkwiseError(f"There is no cluster {id}. It may have been merged away.")

    def heir(self, id: int) -> int:
        """The group itself, unless it was merged away."""
        return self.heirs.get(id, id)

    def surviving(self, ids: Ints) -> Ints:
        """`heir`, for an array."""
        table = np.append(np.arange(max([ids.max(initial=0), *self.heirs]) + 1), ASIDE)
        table[[*self.heirs]] = [*self.heirs.values()]
        return table[ids]


class _Records(dict[int, Group]):
    def __missing__(self, id: int) -> Group:
        self[id] = Group(id)
        return self[id]

    def surviving(self, id: int) -> Group:
        heir = self[id].merged_into
        return self[id if heir is None else heir]


def _fold_merges(records: _Records, fixes: Sequence[Fix]) -> None:
    for merge in (each for each in fixes if each.joins and each.source != ASIDE):
        gone, kept = records.surviving(merge.source), records.surviving(merge.cluster)
        if gone is not kept:
            for each in records.values():
                if gone.id in (each.id, each.merged_into):
                    each.merged_into = kept.id


def _fold_assignments(records: _Records, assigned: AssignmentLines) -> None:
    """A group has the name under which rows were last assigned to it."""
    for id in ids_in(assigned.groups).tolist():
        records.surviving(id).is_assigned = True
    with_name = np.flatnonzero(assigned.names != "")
    last = np.full(assigned.groups.max(initial=0) + 1, -1)
    last[assigned.groups[with_name]] = with_name
    for id in np.flatnonzero(last >= 0).tolist():
        records[id].name = assigned.names[last[id]]
    # Once "Other" is merged into a group, its rows are that group's, and a new one may be founded.
    for id in dict.fromkeys(assigned.groups[assigned.is_other][::-1].tolist()):
        if records[id].merged_into is None:
            records[id].is_other = True
            break


def _fold_fixes(records: _Records, fixes: Sequence[Fix]) -> None:
    locked: list[Fix] = []
    for fix in fixes:
        records.surviving(fix.cluster).is_shaped = True
        records.surviving(fix.cluster_of_peers).is_shaped = True
        if fix.is_about_lock:
            locked = [each for each in locked if not np.isin(each.rows, fix.rows).any()]
            if fix.places:
                locked.append(fix)
    for lock in locked:
        records[lock.cluster].lock = lock


def _fold_choices(records: _Records, fixes: Sequence[Fix], chosen: GroupChoices) -> None:
    """A group that the user has not placed takes the parent of the one that it was split from,
    or of one that was merged into it.
    """
    for id, name in chosen.listed:
        if name:
            records[id].name, records[id].is_from_list = name, True
    parents = dict(chosen.parents)
    for fix in fixes:
        if fix.source in parents and not fix.is_verdict:
            parents.setdefault(fix.cluster, parents[fix.source])
    for id, parent in parents.items():
        records[id].parent = parent
        records[id].is_named = bool(chosen.parents.get(id))
    for id, name in chosen.names.items():
        records[id].name = name
        records[id].is_named |= bool(name)


def _fold_codebook(records: _Records, chosen: GroupChoices) -> None:
    """A listed group that nobody has used gives way to any other that comes to bear its name."""
    for id, description in chosen.descriptions.items():
        records[id].description = description
    for id, keywords in chosen.keywords.items():
        records[id].keywords = keywords
    bearers = {
        label_key(each.name): each
        for each in records.values()
        if each.name and each.is_held and not each.is_from_list and each.merged_into is None
    }
    for id, name in chosen.listed:
        group = records[id]
        group.is_named &= not group.is_from_list
        group.name = group.name or name
        bearer = bearers.get(label_key(group.name))
        if bearer and group.is_from_list and not group.is_held and group.merged_into is None:
            group.merged_into = bearer.id
            bearer.description = bearer.description or group.description
            bearer.keywords = bearer.keywords or group.keywords
            bearer.parent = bearer.parent or group.parent
        group.is_listed = records.surviving(id).is_listed = True


def _wording(members: Sequence[Group]) -> Wording:
    def distinct(field: str) -> list[str]:
        return [*dict.fromkeys(filter(None, (getattr(each, field) for each in members)))]

    return Wording(
        distinct("name"), " ".join(distinct("description")), ", ".join(distinct("keywords"))
    )
