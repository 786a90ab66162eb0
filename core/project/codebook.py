"""The codebook: listing groups in advance, and what the user writes about each."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..data.codebooks import Entry
from ..data.search.keywords import parse_keywords
from ..data.values import label_key
from ..errors import LinkwiseError
from ..evidence.groups import Group
from ..evidence.tree import path_of
from ..store.log_writer import Author
from . import arguments, group_names, parents
from .state import ProjectState

_MOST_GROUPS = 1000
_LONGEST_TEXT = 2000  # characters, of a description or of a group's keywords


def checked(entries: Sequence[Entry], is_closed: bool) -> list[Entry]:
    """Without blank lines and repeats."""
    distinct: dict[str, Entry] = {}
    for entry in map(_tidied, entries):
        if not entry.name and any(entry):
            told = next(filter(None, entry))
            raise LinkwiseError(f'A line of the codebook has no name, but says "{told[:60]}".')
        first = distinct.setdefault(label_key(entry.name), entry)
        if any(entry[1:]) and entry[1:] != first[1:]:
            raise LinkwiseError(f'The codebook has "{first.name}" twice. Keep one, or rename one.')
    distinct.pop("", None)
    if len(distinct) > _MOST_GROUPS:
        raise LinkwiseError(
            f"The codebook has {len(distinct):,} groups, and the limit is {_MOST_GROUPS:,}."
        )
    if is_closed and len(distinct) < 2:
        raise LinkwiseError("To use only the listed groups, list at least two.")
    return [*distinct.values()]


def as_choices(state: ProjectState, entries: Sequence[Entry], is_closed: bool) -> dict[str, Any]:
    """A group that bears a listed name already is that group."""
    groups, known = state.groups(), group_names.ids_by_name(state)
    new = [each.name for each in entries if label_key(each.name) not in known]
    first = state.store.ids.reserve(len(new))
    known |= {label_key(name): first + place for place, name in enumerate(new)}
    listed, paths = [], {}
    chosen: dict[str, Any] = {}
    for entry in entries:
        id = known[label_key(entry.name)]
        is_from_list = id >= first or groups[id].is_from_list
        listed.append([id, entry.name if is_from_list else ""])
        chosen |= _wording(groups[id], entry)
        if entry.parent is not None and (entry.parent or groups[id].parent):
            paths[id] = entry.parent
    chosen |= parents.as_choices(state, paths)
    return chosen | {"list": listed or None, "closed": is_closed or None}


def edit_group(state: ProjectState, id: int, entry: Entry, author: Author) -> None:
    """An empty name leaves the group's as it is."""
    entry, group = _tidied(entry), state.groups()[id]
    group_names.check_present(state, [id])
    chosen = _wording(group, entry)
    if entry.name and entry.name != group.name:
        group_names.refuse_shared_name(state, {id: entry.name})
        chosen[f"name/{id}"] = entry.name
    state.store.log.choose(author, chosen)


def codebook_table(state: ProjectState) -> pd.DataFrame:
    """The listed groups, and then the user's other named ones."""
    groups = [*state.groups().listed, *(e for e in state.present_groups() if not e.is_listed)]
    lines = [
        (each.name, each.description, each.keywords, path_of(each.parent))
        for each in groups
        if each.name and not each.is_other
    ]
    return pd.DataFrame(lines, columns=Entry._fields, dtype="str")


def _wording(group: Group, entry: Entry) -> dict[str, str]:
    texts = {"description": entry.description, "keywords": entry.keywords}
    return {
        f"{kind}/{group.id}": text
        for kind, text in texts.items()
        if text not in (None, getattr(group, kind))
    }


def _tidied(entry: Entry) -> Entry:
    name = arguments.typed_name(entry.name, "A group's name")
    keywords = _text(entry.keywords, f'The keywords of "{name}"', between_lines=", ")
    parse_keywords(keywords or "")
    parent = _text(entry.parent, f'The parent of "{name}"')
    parents.check_path(parent or "")
    return Entry(name, _text(entry.description, f'The description of "{name}"'), keywords, parent)


def _text(given: object, what: str, between_lines: str = " ") -> str | None:
    if (text := arguments.optional_text(given, what)) is None:
        return None
    if len(text) > _LONGEST_TEXT:
        raise LinkwiseError(
            f"{what}: {len(text):,} characters, and the limit is {_LONGEST_TEXT:,}."
        )
    lines = (" ".join(line.split()) for line in text.splitlines())
    return between_lines.join(filter(None, lines))
