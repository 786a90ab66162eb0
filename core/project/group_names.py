"""The names of groups: giving them, and finding a group by its name."""

from collections import Counter
from collections.abc import Iterable, Mapping

from ..data.values import label_key
from ..errors import LinkwiseError
from ..evidence.groups import Group
from ..evidence.other import is_other
from ..store.log_writer import Author
from . import arguments
from .state import ProjectState


def group_id(state: ProjectState, group: object) -> int:
    """For a caller's id or name. Whoever uses the id checks that the group has rows."""
    given = arguments.group(group)
    if isinstance(given, int):
        return given
    if len(namesakes := _bearing(state, given)) > 1:
        raise LinkwiseError(f'{len(namesakes)} groups are called "{given}". Give the id of one.')
    found = find(state, given)
    if found is None:
        ended = (e for e in state.groups() if label_key(e.name) == label_key(given))
        if namesake := next(ended, None):
            raise state.groups().missing(namesake.id)
        raise LinkwiseError(f'No group with rows is called "{given}".')
    return found


def find(state: ProjectState, name: str) -> int | None:
    """The group that bears it, or else the one that rows were assigned to under it."""
    bearing = _bearing(state, name)
    return bearing[-1].id if bearing else _former_names(state).get(label_key(name))


def ids_by_name(state: ProjectState) -> dict[str, int]:
    """As `find`, for all the names that the user has given, each by its `label_key`."""
    listed = {label_key(each.name): each.id for each in state.groups().listed if each.name}
    present = {label_key(name): id for id, name in state.present_names().items()}
    return _former_names(state) | listed | present


def rename(state: ProjectState, names: Mapping[int, str], author: Author) -> None:
    """An empty name takes the present one away."""
    check_present(state, names)
    state.store.log.choose(author, {f"name/{id}": name for id, name in names.items()})


def shared_name(state: ProjectState, new: Mapping[int, str]) -> str | None:
    """One of the `new` names that several groups would bear, however it is spelled."""
    counts = Counter(map(label_key, {**state.present_names(), **new}.values()))
    return next((name for name in new.values() if name and counts[label_key(name)] > 1), None)


def refuse_shared_name(state: ProjectState, new: Mapping[int, str]) -> None:
    if shared := shared_name(state, new):
        raise LinkwiseError(
            f'Another group is called "{shared}". Merge the two, or choose another name.'
        )


def check_present(state: ProjectState, ids: Iterable[int]) -> None:
    """A listed group is there even without rows."""
    for id in {*ids} - {*state.present_ids(), *state.groups().listed_ids}:
        if id not in state.current().clustering.labels:
            raise state.groups().missing(id)


def _bearing(state: ProjectState, name: str) -> list[Group]:
    """A cluster without a name goes by the one that `names()` shows, such as "Cluster 3"."""
    key = label_key(name)
    alike = [each for each in state.present_groups() if label_key(each.shown_name) == key]
    listed = [each for each in state.groups().listed if label_key(each.name) == key]
    return [each for each in alike if each.name] or listed or alike


def _former_names(state: ProjectState) -> dict[str, int]:
    """They follow a merge, except that "Other" never leads to a group that it was merged into."""
    work = state.store.log.standing().work
    firsts = work.assigned.firsts
    last = {each.name: each.id for each in work.groups if each.is_listed}
    last |= zip(work.assigned.names[firsts], work.assigned.groups[firsts].tolist(), strict=True)
    return {
        label_key(name): work.groups.heir(id)
        for name, id in last.items()
        if name and not (is_other(name) and id in work.groups.heirs)
    }
