"""The one check on where an export or labelled rows may be written."""

from collections.abc import Iterable
from os.path import realpath  # unlike `Path.resolve`, it raises nothing at a loop of links
from pathlib import Path

from ..errors import LinkwiseError
from ..store.own_files import project_owning


def check_destination(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse one of `inputs`, a place inside one, and any project's own files."""
    # If it is a link: where it leads, and where it lies itself.
    places = [Path(realpath(path)), Path(realpath(path.parent), path.name)]
    for given in inputs:
        if _is_same(places[0], given):
            raise LinkwiseError(
                f'Cannot write "{path}": that would replace the input "{given}". '
                "Choose another name."
            )
        if any(_is_same(folder, given) for place in places for folder in place.parents):
            raise LinkwiseError(
                f'Cannot write "{path}": that would change the input folder "{given}". '
                "Choose a place outside it."
            )
    for place in places:
        if project := project_owning(place):
            raise LinkwiseError(
                f'Cannot write "{path}": the project in "{project}" keeps its own files there. '
                "Choose a place outside that folder."
            )


def _is_same(path: Path, other: Path) -> bool:
    """The system decides, since only it knows of hard links and of disks that ignore case."""
    try:
        return path.samefile(other)
    except OSError:
        return False
