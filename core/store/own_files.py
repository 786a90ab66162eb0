"""Tells a project's own files from anything else that a user keeps in its folder."""

from fnmatch import fnmatchcase
from pathlib import Path

from .store import is_project

_FOLDERS = ("data", "experiments", "labels", "maps", "proposals", "readers", "starts", "versions")
_FILES = (
    "*.db*",
    "*.lock",
    "identity",
    "notices.txt",
    "opened",
    "origins.json",
    "recolouring.safetensors",
    "replies.jsonl",
)


def project_owning(path: Path) -> Path | None:
    """The folder of the project that keeps, or may come to keep, a file at this absolute path."""
    for entry in (path, *path.parents):
        name = entry.name.casefold()  # as some disks do
        if any(fnmatchcase(name, each) for each in (*_FOLDERS, *_FILES)) and _has_data(
            entry.parent
        ):
            return entry.parent
    return None


def _has_data(folder: Path) -> bool:
    """A stray backup.db does not make a project of someone's home folder."""
    return is_project(folder) and any(folder.glob("data/features*.npy"))
