"""Describes the current version's clusters, and lists the rows that need a look."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.traits import Trait
from ..errors import LinkwiseError
from ..evidence.fixes import Fixes
from ..records import ASIDE, Floats, Ints
from ..store.log_writer import Author
from .assignments import groups
from .state import ProjectState

_SHOWN_MEMBERS = 24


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


def cluster_table(state: ProjectState) -> pd.DataFrame:
    geometry, names = state.geometry(current := state.current()), state.cluster_names(current)
    locked = Fixes(state.store.log.standing().fixes, current.data.rows).locked
    ids = geometry.clusters.tolist()
    nearest = [next(iter(geometry.others_by_closeness(each)), None) for each in ids]
    return pd.DataFrame(
        {
            "cluster": ids,
            "name": [names[each] for each in ids],
            "size": geometry.sizes,
            "nearest": pd.array(nearest, "Int64"),
            "locked": np.isin(ids, geometry.labels[locked]),
        }
    )


def profile(state: ProjectState, cluster: int) -> Profile:
    geometry, traits = state.geometry(current := state.current()), state.traits(current.data)
    members = _members(geometry.labels, cluster)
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
    )


def rename(state: ProjectState, names: Mapping[int, str], author: Author) -> None:
    """An empty name takes the present one away."""
    for cluster in names.keys() - {each.cluster for each in groups(state)}:
        _members(state.current().clustering.labels, cluster)
    state.store.log.choose(author, {f"name/{cluster}": name for cluster, name in names.items()})


def suggested_names(state: ProjectState) -> dict[int, str]:
    """Where two clusters would get the same name, the larger one has it."""
    geometry, traits = state.geometry(current := state.current()), state.traits(current.data)
    names: dict[int, str] = {}
    for cluster in geometry.clusters[np.argsort(-geometry.sizes, kind="stable")].tolist():
        free = (n for n in traits.names(geometry.labels, cluster) if n not in names.values())
        if name := next(free, None):
            names[cluster] = name
    return dict(sorted(names.items()))


def names_for(
    state: ProjectState, row_sets: Sequence[Ints], taken: Collection[str] = (), broad: bool = False
) -> list[str]:
    """A name for each of these disjoint sets of rows, unlike the others' and those `taken`.

    A `broad` name is a word or two, as suits a parent.
    """
    data = state.store.data()
    labels, traits = (
        np.full(data.rows, len(row_sets) if len(row_sets) < 2 else ASIDE),
        state.traits(data),
    )
    for place, rows in enumerate(row_sets):
        labels[rows] = place
    used, names = {name.casefold() for name in taken}, []
    for place, rows in enumerate(row_sets):
        offered = traits.key_terms(labels, place) if broad else []
        offered += [*traits.names(labels, place), *(f"Like row {row}" for row in rows[:99])]
        names.append(next((e for e in offered if e.casefold() not in used), f"Group {place}"))
        used.add(names[-1].casefold())
    return names


def rows_not_dealt_with(state: ProjectState, rank: Floats) -> Ints:
    """The rows that are not must-linked, pinned, locked or set aside, the lowest `rank` first."""
    fixes = state.outset(standing := state.store.log.standing()).fixes
    done, answers = fixes.settled | (fixes.pinned.event > 0), standing.arrays
    must = answers[answers.kinds == "must"]
    done[must.a] = done[must.b] = True
    order = np.argsort(rank, kind="stable")
    return order[~done[order]]


def _members(labels: Ints, cluster: int) -> Ints:
    if not len(members := np.flatnonzero(labels == cluster)):
        raise LinkwiseError(f"There is no cluster {cluster}.")
    return members
