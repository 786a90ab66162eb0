"""The pretrained models that versions grow from: one for `guided`, and one for the rest.

The method `None` stands for the neighbour graph alone, which a draft needs until there is a model.
"""

from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ..errors import DamagedError, LinkwiseError
from ..records import Arrays, Method
from .array_files import read_arrays, read_one_array, write_arrays
from .notices import Notices


@lru_cache(1)
def _read(path: Path, _written: int) -> Arrays:
    """The same arrays each time, so that what is derived from them, or sent to a GPU, is kept."""
    return read_arrays(path)


class PretrainedFiles:
    def __init__(self, project_folder: Path) -> None:
        self._folder = project_folder / "starts"

    def get(self, features_id: str, method: Method | None) -> Arrays | None:
        path = self._file(features_id, method)
        try:
            return _read(path, path.stat().st_mtime_ns) if path.exists() else None
        except DamagedError:
            Notices(self._folder.parent).add("The pretraining was damaged, so it is done again.")
            return None

    def shared_array(self, features_id: str, name: str) -> NDArray[Any]:
        """One of the arrays that every pretraining on these features has."""
        if not (paths := [path for path in self._files() if _features_id(path) == features_id]):
            raise LinkwiseError("This project's pretraining is missing. Refine it first.")
        return read_one_array(paths[-1], name)

    def add(self, features_id: str, method: Method | None, pretrained: Arrays) -> None:
        write_arrays(self._file(features_id, method), pretrained)

    def keep_only(self, features_ids: Collection[str]) -> None:
        ids = [*map(_features_id, files := self._files())]
        for path, own in zip(files, ids, strict=True):
            if own not in features_ids or (path == self._file(own, None) and ids.count(own) > 1):
                with suppress(OSError):  # Windows keeps a file that someone has open
                    path.unlink()

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("*.safetensors"))

    def _file(self, features_id: str, method: Method | None) -> Path:
        name = {None: "graph", "guided": "neighbours"}.get(method, "autoencoder")
        return self._folder / f"{name}-{features_id}.safetensors"


def _features_id(path: Path) -> str:
    return path.stem.partition("-")[2]
