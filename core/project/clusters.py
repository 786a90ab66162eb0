"""Describes the current version's clusters, and lists the rows that need a look."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..caching import while_array_lives
from ..data.naming import possible_names
from ..data.phrases import essence
from ..data.traits import Trait, Traits
from ..records import ASIDE, Floats, Ints, ids_in
from ..store.data_files import DataFiles
from .group_pictures import central_first, has_pictures
from .inbox import Proposal, guest_rows
from .learned_from import learned_from
from .state import ProjectState

_SHOWN_MEMBERS = 24

_LastResort = Callable[[Ints], Iterable[str]]  # names for rows that have no free one


@dataclass(frozen=True)
class Profile:
    """One cluster of the current version."""

    cluster: int
    size: int
    typical: list[int]  # rows, the most typical first
    borderline: list[int]  # rows, the least certain first
    nearest: list[int]  # the other clusters, the nearest first
    traits: list[Trait]  # the columns that set it apart, the strongest first
    terms: list[str]  # the words that do
    learned_from: str  # in plain words


class _Offer(NamedTuple):
    rows: Ints
    names: list[str]  # the best first


def cluster_table(state: ProjectState) -> pd.DataFrame:
    geometry, names = state.geometry(current := state.current()), state.cluster_names(current)
    ids = geometry.clusters.tolist()
    nearest = [next(iter(geometry.others_by_closeness(each)), None) for each in ids]
    return pd.DataFrame(
        {
            "cluster": ids,
            "name": [names[each] for each in ids],
            "size": geometry.sizes,
            "nearest": pd.array(nearest, "Int64"),
            "locked": np.isin(ids, state.groups().locked),
        }
    )


def profile(state: ProjectState, cluster: int) -> Profile:
    geometry, traits = state.geometry(current := state.current()), state.traits(current.data)
    if not len(members := np.flatnonzero(geometry.labels == cluster)):
        raise state.groups().missing(cluster)
    by_doubt = members[np.argsort(current.clustering.confidence[members], kind="stable")]
    doubtful, sure = np.split(by_doubt, [len(members) // 2])
    return Profile(
        cluster,
        len(members),
        geometry.most_central(cluster, sure)[:_SHOWN_MEMBERS].tolist(),
        doubtful[:_SHOWN_MEMBERS].tolist(),
        geometry.others_by_closeness(cluster).tolist(),
        traits.of(geometry.labels, cluster),
        traits.key_terms(geometry.labels, cluster),
        learned_from(current, cluster),
    )


def suggested_names(state: ProjectState) -> dict[int, str]:
    """Where two clusters would get the same name, an unnamed one has it, and then the larger."""
    return _suggested(state, partial(_after_typical_row, state.current().data))


def worded_names(state: ProjectState) -> dict[int, str]:
    """For a page, where a cluster's picture says more than the number of a typical row."""
    if not has_pictures(state.current().data):
        return suggested_names(state)
    return {id: name for id, name in _suggested(state, lambda _rows: ()).items() if name}


def shown_names(state: ProjectState) -> dict[int, str]:
    """The user's name of each cluster, or else the suggested one, or else its number."""
    given, suggested = state.groups().names, worded_names(state)
    unnamed = {cluster: name for cluster, name in suggested.items() if cluster not in given}
    return state.cluster_names(state.current()) | unnamed


def names_for(
    state: ProjectState, row_sets: Sequence[Ints], taken: Collection[str] = (), broad: bool = False
) -> list[str]:
    """A name for each of these disjoint sets of rows, unlike the others' and those `taken`.

    A `broad` name is a word or two, as suits a parent.
    """
    data = state.store.data()
    offers = map(_Offer, row_sets, possible_names(state.traits(data), row_sets, broad))
    if not has_pictures(data):
        return _different(offers, taken, partial(_after_typical_row, data))
    noun = "Parent" if broad else "Group"  # the page shows their pictures beside the name
    return _different(offers, taken, lambda _rows: (f"{noun} {number}" for number in count(1)))


def proposal_names(state: ProjectState, proposed: Sequence[Proposal]) -> list[str]:
    return names_for(state, [each.rows for each in proposed], state.groups().names.values())


def proposal_table(state: ProjectState, proposed: Sequence[Proposal]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "candidate": pd.Series([each.number for each in proposed], dtype="int64"),
            "name": pd.Series(proposal_names(state, proposed), dtype="str"),
            "size": pd.Series([len(each.rows) for each in proposed], dtype="int64"),
            "origin": pd.Series([each.origin for each in proposed], dtype="str"),
            "nearest": pd.Series([each.nearest for each in proposed], dtype="Int64"),
            "rows": pd.Series([each.rows.tolist() for each in proposed], dtype="object"),
        }
    )


def rows_not_dealt_with(state: ProjectState, rank: Floats) -> Ints:
    """The rows that are not must-linked, pinned, locked or set aside, the lowest `rank` first."""
    placements = state.outset(state.store.log.standing()).placements
    done, answers = placements.settled | placements.is_pinned, placements.work.answers
    must = answers[answers.kinds == "must"]
    done[must.a] = done[must.b] = True
    order = np.argsort(rank, kind="stable")
    return order[~done[order]]


@while_array_lives
def _offers(labels: Ints, traits: Traits, guests: bytes) -> dict[int, _Offer]:
    """A cluster is not named after its `guests`, which are the rows of another topic."""
    ids, own = ids_in(labels).tolist(), labels.copy()
    own[np.frombuffer(guests, np.int64)] = ASIDE
    row_sets = [np.flatnonzero(own == each) for each in ids]
    offers = map(_Offer, row_sets, possible_names(traits, row_sets, broad=False))
    return dict(zip(ids, offers, strict=True))


def _suggested(state: ProjectState, last_resort: _LastResort) -> dict[int, str]:
    geometry, given = state.geometry(current := state.current()), state.groups().names
    guests = guest_rows(state, current)
    offers = _offers(geometry.labels, state.traits(current.data), guests.tobytes())
    sizes = dict(zip(geometry.clusters.tolist(), geometry.sizes.tolist(), strict=True))
    ids = sorted(sizes, key=lambda cluster: (cluster in given, -sizes[cluster]))
    taken = [*given.values(), *state.tree().names]
    names = _different((offers[each] for each in ids), taken, last_resort)
    return dict(sorted(zip(ids, names, strict=True)))


def _different(
    offers: Iterable[_Offer], taken: Collection[str], last_resort: _LastResort
) -> list[str]:
    """Each one's best name that is still free, or "". Names that differ only in wording are one."""
    used, names = {*map(essence, taken)}, []
    for rows, offered in offers:
        every = chain(offered, last_resort(rows))
        names.append(next((each for each in every if essence(each) not in used), ""))
        used.add(essence(names[-1]))
    return names


def _after_typical_row(data: DataFiles, rows: Ints) -> Iterator[str]:
    """For bare vectors, and whatever else has no words to go by. It never runs out."""
    name = f"Like row {central_first(data, rows)[0]}" if len(rows) else "No rows"
    yield name
    yield from (f"{name} ({number})" for number in count(2))
