"""Putting groups under parents, and proposing parents."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from ..data.values import label_key
from ..errors import LinkwiseError
from ..evidence.other import is_other
from ..evidence.tree import DEEPEST, SEPARATOR, TOP, Node, Place, Tree
from ..grouping.linkage import related_groups
from ..grouping.members import means_of, member_matrix
from ..records import Ints, ids_in
from ..store.log_writer import Author
from . import arguments, clusters, group_names
from .state import ProjectState

_MOST_AVERAGED = 50_000  # rows


def place(state: ProjectState, parents: Mapping[int | str, str], author: Author) -> None:
    """Each group or parent goes under the parent at the end of its path. "" is the top."""
    tree, moves = state.tree(), dict[Node, Place]()
    growing = tree  # with the parents that this action makes, so that each has one spelling
    for given, path in parents.items():
        target = _parent_at(growing, path)
        node = _node(state, tree, given, path)
        if not isinstance(node, int) and target[: len(node)] == node:
            raise LinkwiseError(f'"{node[-1]}" cannot go under itself, or under a parent in it.')
        moves[node] = target if isinstance(node, int) else growing.child(target, node[-1])
        growing = Tree({**growing.parent_of, -1 - len(moves): target})
    _move(state, moves, author)


def as_choices(state: ProjectState, paths: Mapping[int, str]) -> dict[str, list[str]]:
    """Those that put groups, which need no rows yet, under the parents at these paths."""
    tree, places = state.tree(), dict[int, Place]()
    for id, path in paths.items():
        places[id] = _parent_at(Tree({**tree.parent_of, **places}), path)
    _check_depth(max(map(len, places.values()), default=0))
    return {f"parent/{id}": [*place] for id, place in places.items()}


def check_path(path: str) -> None:
    _parent_at(Tree({}), path)


def rename_parent(state: ProjectState, old: str, new: str, author: Author) -> None:
    """With an empty name the parent goes, and its children move up."""
    tree = state.tree()
    if (parent := tree.find(old)) is None:
        raise LinkwiseError(f'There is no parent "{old}".')
    _check_name(new)
    namesake = tree.child(parent[:-1], new)
    if namesake != parent and namesake in tree.places:
        raise LinkwiseError(f'Another parent there is called "{new}". Move the groups to it.')
    _move(state, {parent: (*parent[:-1], new) if new else parent[:-1]}, author)


def present_parents(state: ProjectState) -> dict[int | str, str]:
    """Without the groups that a merge has ended since the current version."""
    tree = state.tree()
    return Tree({id: tree.above(id) for id in state.present_ids()}).by_name()


def suggested_parents(state: ProjectState) -> Tree:
    """The tree, with a parent for each group at the top that has relatives. One that the user has
    made takes in the groups that are related to its own.
    """
    current, tree, given = state.current(), state.tree(), state.groups().names
    labels, features = current.clustering.labels, current.data.features()
    others = [cluster for cluster, name in given.items() if is_other(name)]
    ids, rows = np.setdiff1d(ids_in(labels), others), _sample_of_each(labels)
    families = related_groups(means_of(member_matrix(labels[rows], ids), features[rows]))
    parents, unnamed = dict(tree.parent_of), []
    for family in (ids[families == each].tolist() for each in np.unique(families)):
        loose = [each for each in family if not tree.above(each)]
        if known := Counter(filter(None, map(tree.above, family))):
            parents |= dict.fromkeys(loose, known.most_common(1)[0][0])
        elif len(loose) > 1:
            unnamed.append(loose)
    row_sets = [np.flatnonzero(np.isin(labels, family)) for family in unnamed]
    names = clusters.names_for(state, row_sets, [*tree.names, *given.values()], broad=True)
    for family, name in zip(unnamed, names, strict=True):
        parents |= dict.fromkeys(family, (name.replace(SEPARATOR, " "),))
    return Tree(parents)


def _sample_of_each(labels: Ints) -> Ints:
    """Every group is in it, however small."""
    return np.union1d(
        np.arange(0, len(labels), len(labels) // _MOST_AVERAGED + 1),
        np.unique(labels, return_index=True)[1],
    )


def _parent_at(tree: Tree, path: str) -> Place:
    """A path starts at a parent that is there, or else at the top. It makes the levels it lacks."""
    if not path:
        return TOP
    first, *rest = path.split(SEPARATOR)
    _check_depth(1 + len(rest))
    place = tree.find(first) or (first,)
    for name in rest:
        place = tree.child(place, name)
    for name in set(place).difference(tree.names):
        _check_name(name)
    return place


def _node(state: ProjectState, tree: Tree, given: int | str, path: str) -> Node:
    """A name means the parent that bears it, unless that is where it is to go."""
    if isinstance(given, str):
        is_own_target = label_key(given) == label_key(path.rpartition(SEPARATOR)[2])
        is_group = group_names.find(state, given) is not None
        parent = None if is_own_target and is_group else tree.find(given)
        if parent is not None:
            return parent
        if not is_group:
            raise LinkwiseError(f'No group with rows, and no parent, is called "{given}".')
    id = group_names.group_id(state, given)
    if id not in state.present_ids():
        raise state.groups().missing(id)
    return id


def _move(state: ProjectState, moves: Mapping[Node, Place], author: Author) -> None:
    """`moves` has each group's new parent, and each parent's own new place.

    A parent takes along all that is under it, even a group that a merge has ended for now.
    """
    places = {node: place for node, place in moves.items() if isinstance(node, int)}
    for group in state.groups():
        ancestors = (group.parent[:end] for end in range(len(group.parent), 0, -1))
        moved = next((each for each in ancestors if each in moves), None)
        if moved is not None:
            places.setdefault(group.id, moves[moved] + group.parent[len(moved) :])
    _check_depth(max(map(len, places.values()), default=0))
    state.store.log.choose(author, {f"parent/{id}": [*place] for id, place in places.items()})


def _check_name(name: str) -> None:
    if SEPARATOR in f" {arguments.typed_name(name, 'The name of a parent')} ":
        raise LinkwiseError('A parent\'s name cannot hold " > ", which separates the levels.')


def _check_depth(levels: int) -> None:
    if levels > DEEPEST:
        raise LinkwiseError(f"That makes {levels:,} levels of parents, and the limit is {DEEPEST}.")
