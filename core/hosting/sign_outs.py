"""The sign-ins that have been ended, while a copy of their cookie could still be shown."""

import logging
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from ..files import explained_os_errors, sync_folder

_log = logging.getLogger(__name__)
_KEPT_SECONDS = 32 * 24 * 3600  # longer than any cookie is accepted, Streamlit's included


class SignOuts:
    """Each is also an empty file under `home`, so that it outlasts a restart."""

    def __init__(self, home: Path) -> None:
        self._folder = home / ".signed-out"
        with explained_os_errors(f'read "{self._folder}"'):
            files = self._folder.iterdir() if self._folder.exists() else ()
            self._times = {file.name: file.stat().st_mtime for file in files}

    def __contains__(self, sign_in_id: str) -> bool:
        return _digest(sign_in_id) in self._times

    def add(self, sign_in_id: str) -> None:
        self._times[name := _digest(sign_in_id)] = time.time()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / name).touch()
            sync_folder(self._folder)
        except OSError as error:
            _log.warning("A sign-out holds only until the server restarts: %s", error)

    def remove_expired(self) -> None:
        for name, at in self._times.copy().items():
            if time.time() - at > _KEPT_SECONDS:
                del self._times[name]
                with suppress(OSError):
                    (self._folder / name).unlink()


def _digest(sign_in_id: str) -> str:
    return sha256(sign_in_id.encode()).hexdigest()
