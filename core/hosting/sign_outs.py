"""The sign-ins that have been ended, and those that the owner's link has begun."""

import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from ..files import explained_os_errors, sync_folder
from ..privacy import PRIVATE_FOLDER, is_private

_log = logging.getLogger(__name__)
_KEPT_SECONDS = 32 * 24 * 3600  # longer than any cookie is accepted, Streamlit's included


class _SignInIds:
    """Each is also an empty file, so that it outlasts a restart. Its name is only a digest."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with explained_os_errors(f'read "{folder}"'):
            self._times = {file.name: file.stat().st_mtime for file in self._files()}

    def __contains__(self, sign_in_id: str) -> bool:
        return _digest(sign_in_id) in self._times

    def add(self, sign_in_id: str) -> None:
        name = _digest(sign_in_id)
        self._times[name] = time.time()
        try:
            self._folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
            (self._folder / name).touch()
            sync_folder(self._folder)
        except OSError as error:
            _log.warning("A sign-in or sign-out holds only until the server restarts: %s", error)

    def remove_expired(self) -> None:
        for name, at in self._times.copy().items():
            if time.time() - at > _KEPT_SECONDS:
                del self._times[name]
                with suppress(OSError):
                    (self._folder / name).unlink()

    def _files(self) -> Iterable[Path]:
        return self._folder.iterdir() if self._folder.exists() else ()


class SignOuts(_SignInIds):
    """Kept while a copy of their cookie could still be shown."""

    def __init__(self, home: Path) -> None:
        super().__init__(home / ".signed-out")


class OwnersSignIns(_SignInIds):
    def __init__(self, home: Path) -> None:
        super().__init__(home / ".signed-in")

    def _files(self) -> Iterable[Path]:
        """Whoever could write in the folder could let themselves in."""
        return super()._files() if is_private(self._folder) else ()


def _digest(sign_in_id: str) -> str:
    return sha256(sign_in_id.encode()).hexdigest()
