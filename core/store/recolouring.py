"""The rows that a refinement has regrouped, for the app to show while the network trains."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import LinkwiseError
from ..records import Ints
from .array_files import arrays_as_bytes, read_arrays


class Recolouring(NamedTuple):
    version: int  # whose labels it changes
    last_event: int  # that it has taken in
    rows: Ints
    labels: Ints


class RecolouringFile:
    """It counts only while its job runs, so it is neither synced nor part of the project."""

    def __init__(self, project_folder: Path) -> None:
        self._path = project_folder / "recolouring.safetensors"

    def get(self) -> Recolouring | None:
        """None also while it is half written, which its checksum shows."""
        with suppress(LinkwiseError):
            arrays = read_arrays(self._path)
            version, last_event = arrays["basis"].tolist()
            return Recolouring(version, last_event, arrays["rows"], arrays["labels"])
        return None

    def put(self, new: Recolouring) -> None:
        basis = np.array([new.version, new.last_event])
        content = arrays_as_bytes({"basis": basis, "rows": new.rows, "labels": new.labels})
        # A new file, since a reader maps it into memory, and the same name again would cut that.
        with suppress(OSError), self._path.open("xb") as file:
            file.write(content)

    def remove(self) -> None:
        with suppress(OSError):  # Windows keeps a file that someone has open
            self._path.unlink()
