"""What a project's users must hear of, whichever process it happened in."""

from pathlib import Path

from ..errors import LinkwiseError, report
from ..files import explained_os_errors, replacing


class Notices:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "notices.txt"
        self._unsaved: list[str] = []  # a full disk may be the very thing to tell of

    def add(self, notice: str) -> None:
        report([notice])
        self._write([*self.unread(), _one_line(notice)])

    def remove(self, notice: str) -> None:
        self._write([each for each in self.unread() if each != _one_line(notice)])

    def unread(self) -> list[str]:
        if self._unsaved:
            return [*self._unsaved]
        try:
            return self._path.read_text("utf-8", "replace").splitlines()
        except OSError:
            return []

    def dismiss(self) -> None:
        self._unsaved = []
        with explained_os_errors(f'remove "{self._path}"'):
            self._path.unlink(missing_ok=True)

    def _write(self, notices: list[str]) -> None:
        try:
            with replacing(self._path) as file:
                file.write("\n".join(dict.fromkeys(notices)).encode(errors="replace"))
            self._unsaved = []
        except LinkwiseError:
            self._unsaved = notices


def _one_line(notice: str) -> str:
    return " ".join(notice.split())
