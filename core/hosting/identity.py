"""What tells a project from another that has, or had, the same name.

It is a random word in a file of the project's folder. So it goes along into the trash and through
a renaming, and is in no archive. The app gives it on first opening a project.
"""

from pathlib import Path
from uuid import uuid4

from ..files import explained_os_errors, replacing

_FILE_NAME = "identity"


def identity_of(folder: Path) -> str | None:
    """None until the app has opened the project."""
    return _read(folder)[0] or None


def identify(folder: Path) -> str:
    """The project's identity, which is made if it has none of its own."""
    identity, name = _read(folder)
    if identity and name == folder.name:
        return identity
    # A folder that was copied by hand holds its original's, and the original's name.
    original = folder.parent / name
    if not identity or (identity_of(original) == identity and not original.samefile(folder)):
        identity = uuid4().hex
    with replacing(folder / _FILE_NAME) as file:
        file.write(f"{identity}\n{folder.name}".encode(errors="replace"))
    return identity


def _read(folder: Path) -> tuple[str, str]:
    """The identity, and the folder's name when the app last opened it."""
    with explained_os_errors(f'look in "{folder}"'):
        try:
            text = (folder / _FILE_NAME).read_text("utf-8", "replace")
        except (FileNotFoundError, NotADirectoryError):
            text = ""
    identity, _, name = text.partition("\n")
    return identity, name
