"""What a page that is handed on may hold of the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from .cells import Cells
from .names import find_names
from .source import Role, Source
from .survey import Survey


@dataclass(frozen=True)
class Shared:
    source: Source  # with only the images that may be shown
    learned: Mapping[str, Role]  # the columns that are learned from, apart from those picked
    picked: Mapping[str, Role]


def shared_of(source: Source, survey: Survey, columns: Sequence[str]) -> Shared:
    """What is learned from, and the `columns` that the user picked.

    Of an image that is the picture, and not its path.
    """
    roles = {each.name: each.role for each in survey.columns}
    picked = {name: roles[name] for name in find_names(columns, source.cells.names).values()}
    learned = {
        name: role
        for name, role in survey.learned.items()
        if role != "image" and name not in picked and not source.matrix_named(name)
    }
    return Shared(_with_images_of(source, {*survey.learned, *picked}), learned, picked)


def withheld_columns(source: Source, survey: Survey) -> list[str]:
    """Those that a page holds only if the user picks them."""
    learned = shared_of(source, survey, ()).learned
    return [name for name in source.cells.names if name not in learned]


def _with_images_of(source: Source, names: set[str]) -> Source:
    if source.matrix and source.matrix.name not in names:
        source = replace(source, matrix=None)
    if source.pictures is None or names.issuperset(source.pictures.names):
        return source
    kept = {name: source.pictures.column(name) for name in source.pictures.names if name in names}
    return replace(source, pictures=Cells.of(kept) if kept else None)
