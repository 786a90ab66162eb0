"""The maps' files, by their version's number. Any can be drawn again."""

from dataclasses import asdict
from pathlib import Path

from ..errors import DamagedError
from ..files import explained_os_errors
from ..records import Map
from .array_files import read_arrays, write_arrays


class Maps:
    def __init__(self, project_folder: Path) -> None:
        self._folder = project_folder / "maps"

    def numbers(self) -> list[int]:
        stems = (path.stem for path in self._folder.glob("*.safetensors"))
        return sorted(int(stem) for stem in stems if stem.isdecimal())

    def has(self, number: int) -> bool:
        return self._file(number).exists()

    def get(self, number: int) -> Map | None:
        """A damaged one is removed, so that it is drawn again."""
        try:
            return Map(**read_arrays(self._file(number))) if self.has(number) else None
        except DamagedError:
            self.remove(number)
            return None

    def add(self, number: int, drawn: Map) -> None:
        write_arrays(self._file(number), asdict(drawn))

    def remove(self, number: int) -> None:
        with explained_os_errors(f'remove "{self._file(number)}"'):
            self._file(number).unlink(missing_ok=True)

    def _file(self, number: int) -> Path:
        return self._folder / f"{number}.safetensors"
