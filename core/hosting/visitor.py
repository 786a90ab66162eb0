"""Whoever sent a request, and how far they may reach."""

from dataclasses import dataclass
from pathlib import Path

from ..data.features import pretrained
from ..errors import LinkwiseError
from ..files import explained_os_errors, inside

_OFFERED_ENCODERS = (
    pretrained.TEXT_ENCODER,
    pretrained.MULTILINGUAL_ENCODER,
    pretrained.IMAGE_ENCODER,
    pretrained.TFIDF,
    pretrained.PIXELS,
)


@dataclass(frozen=True)
class Visitor:
    name: str | None = None
    is_local: bool = False  # the server's own user, who may name any path
    data_folder: Path | None = None
    guest: str | None = None  # of the public demo

    @property
    def reads_paths(self) -> bool:
        return self.is_local or self.data_folder is not None

    def path(self, typed: str) -> Path:
        """A file or folder on the server that they may read."""
        if "\0" in typed:
            raise LinkwiseError("That is not a path.")
        if self.is_local:
            return Path(typed).expanduser() if typed.startswith("~/") else Path(typed)
        if self.data_folder is None:
            raise LinkwiseError("This server has no data folder, so files must be uploaded.")
        with explained_os_errors(f'read "{typed}"'):
            path = inside(self.data_folder, typed)
        if path is None:
            raise LinkwiseError(f'Only paths under "{self.data_folder}" can be read.')
        return path

    def encoder(self, name: str | None) -> str | None:
        """Any other name could be a path, or have the server download what they like."""
        if self.is_local or name is None or name in _OFFERED_ENCODERS:
            return name
        if self.data_folder and (folder := self.path(name)).is_dir():
            return str(folder)
        raise LinkwiseError(
            f"On a shared server an encoder is one of those offered, or a folder under the data "
            f'folder. "{name}" is neither.'
        )
