"""Putting groups under parents, and proposing parents."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from ..errors import LinkwiseError
from ..evidence.other import is_other
from ..grouping.linkage import related_groups
from ..grouping.members import means_of, member_matrix
from ..grouping.tree import SEPARATOR, Node, Tree, key_of
from ..records import Ints, ids_in
from ..store import placements
from ..store.log_writer import Author
from . import assignments, clusters
from .state import ProjectState

_MOST_AVERAGED = 50_000  # rows


def place(state: ProjectState, parents: Mapping[Node, str], author: Author) -> None:
    """Each group or parent goes under the parent at the end of its path. "" is the top."""
    tree, groups = state.tree(), assignments.groups(state)
    placed: dict[Node, str] = {}
    links = {key_of(node): parent for node, parent in tree.parents.items()}
    for given, path in parents.items():
        names = path.split(SEPARATOR) if path else []
        names = [tree.parent_named(name) or name for name in names]
        placed.update(zip(names[1:], names, strict=False))
        placed[_node(tree, groups, given, path)] = names[-1] if names else ""
    links |= {key_of(node): parent for node, parent in placed.items()}
    for node in placed:
        _check_no_circle(links, node)
    state.store.log.choose(author, _without_stale_links(state, tree, placed))


def rename_parent(state: ProjectState, old: str, new: str, author: Author) -> None:
    """With an empty name the parent goes, and its children move up."""
    tree = state.tree()
    if (parent := tree.parent_named(old)) is None:
        raise LinkwiseError(f'There is no parent "{old}".')
    if SEPARATOR in new:
        raise LinkwiseError('A parent\'s name cannot hold " > ", which separates the levels.')
    if tree.parent_named(new) not in (None, parent):
        raise LinkwiseError(f'Another parent is called "{new}". Move the groups there.')
    above = tree.parents.get(parent, "")
    placed: dict[Node, str] = dict.fromkeys(tree.children(parent), new or above)
    placed[parent] = ""
    if new:
        placed[new] = above
    state.store.log.choose(author, placements.as_choices(placed))


def present_parents(state: ProjectState) -> dict[Node, str]:
    """Without the groups that a merge has ended since the current version."""
    ids = [each.cluster for each in assignments.groups(state) if each.cluster is not None]
    links = {key_of(node): parent for node, parent in state.tree().parents.items()}
    return dict(Tree.of(links, ids).parents)


def suggested_parents(state: ProjectState) -> dict[Node, str]:
    """The tree, with a parent for each group at the top that has relatives. One that the user has
    made takes in the groups that are related to its own.
    """
    current, tree = state.current(), state.tree()
    labels, features = current.clustering.labels, current.data.features()
    others = [cluster for cluster, name in state.given_names().items() if is_other(name)]
    ids, rows = np.setdiff1d(ids_in(labels), others), _sample_of_each(labels)
    families = related_groups(means_of(member_matrix(labels[rows], ids), features[rows]))
    parents, unnamed = dict(tree.parents), []
    for family in (ids[families == each].tolist() for each in np.unique(families)):
        loose = [each for each in family if each not in tree.parents]
        if known := Counter(tree.parents[each] for each in family if each in tree.parents):
            parents |= dict.fromkeys(loose, known.most_common(1)[0][0])
        elif len(loose) > 1:
            unnamed.append(loose)
    row_sets = [np.flatnonzero(np.isin(labels, family)) for family in unnamed]
    taken = [*tree.parents.values(), *state.given_names().values()]
    names = clusters.names_for(state, row_sets, taken, broad=True)
    for family, name in zip(unnamed, names, strict=True):
        parents |= dict.fromkeys(family, name.replace(SEPARATOR, " "))
    return parents


def _sample_of_each(labels: Ints) -> Ints:
    """Every group is in it, however small."""
    return np.union1d(
        np.arange(0, len(labels), len(labels) // _MOST_AVERAGED + 1),
        np.unique(labels, return_index=True)[1],
    )


def _node(tree: Tree, groups: list[assignments.Group], given: Node, path: str) -> Node:
    """A name means the parent that bears it, unless that is where it is to go."""
    if isinstance(given, int):
        if given not in {each.cluster for each in groups}:
            raise LinkwiseError(f"There is no cluster {given}. It may have been merged away.")
        return given
    is_own_target = given.casefold() == path.rpartition(SEPARATOR)[2].casefold()
    named = [each for each in groups if (each.name or "").casefold() == given.casefold()]
    if (parent := tree.parent_named(given)) and not (is_own_target and named):
        return parent
    if len(named) > 1:
        raise LinkwiseError(f'{len(named)} groups are called "{given}". Give the id of one.')
    if not named or named[0].cluster is None:
        raise LinkwiseError(f'No group with rows, and no parent, is called "{given}".')
    return named[0].cluster


def _check_no_circle(links: Mapping[Node, str], start: Node) -> None:
    node, seen = start, set()
    while key_of(node) not in seen:
        seen.add(key_of(node))
        if not (node := links.get(key_of(node), "")):
            return
    raise LinkwiseError(f'"{node}" cannot go under itself, or under a parent inside it.')


def _without_stale_links(
    state: ProjectState, tree: Tree, placed: Mapping[Node, str]
) -> dict[str, str]:
    """A new parent starts at the top, wherever an earlier one of its name was."""
    earlier = state.store.log.read(placements.placed)
    new = {name for name in placed.values() if name and not tree.parent_named(name)}
    stale: dict[Node, str] = {name: "" for name in new if earlier.get(key_of(name))}
    return placements.as_choices({**stale, **placed})
