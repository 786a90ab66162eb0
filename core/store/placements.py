"""Where the user has put groups and parents in the tree. Only the log keeps these choices."""

from collections.abc import Mapping

from ..grouping.tree import Node, key_of
from .replay import Replay


def placed(replay: Replay) -> dict[Node, str]:
    """As `Tree.of` takes them."""
    parents: dict[Node, str] = {int(id): p for id, p in replay.choices.values("parent").items()}
    parents.update(replay.choices.values("grandparent").items())
    return parents


def as_choices(parents: Mapping[Node, str]) -> dict[str, str]:
    return {
        f"{'parent' if isinstance(node, int) else 'grandparent'}/{key_of(node)}": parent
        for node, parent in parents.items()
    }


def groups_placed(replay: Replay, since: int = 0) -> set[int]:
    return {*map(int, replay.choices.in_force("parent", since))}
