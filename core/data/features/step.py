"""What every way of turning a column into numbers has in common."""

from collections.abc import Iterable
from typing import Any, Protocol

from numpy.typing import NDArray
from PIL.Image import Image

from ...records import Floats, Progress
from ..source import Role, Source
from .fingerprint import Fingerprint


class Encoders(Protocol):
    """Pretrained networks, by the name of a model or the path of its folder.

    An encoder that does not have the `expected` fingerprint is refused.
    """

    progress: Progress

    @property
    def notes(self) -> list[str]:
        """On what they have encoded so far."""

    def fingerprint(self, role: Role, encoder: str) -> Fingerprint: ...

    def texts(
        self,
        encoder: str,
        texts: Iterable[str],
        count: int,
        prompted: bool = True,
        expected: Fingerprint | None = None,
    ) -> Floats: ...

    def images(
        self, encoder: str, images: Iterable[Image], count: int, expected: Fingerprint | None = None
    ) -> Floats: ...


class Step(Protocol):
    """A frozen dataclass whose fields are arrays or JSON values, so that it can be saved."""

    @property
    def column(self) -> str: ...

    @property
    def width(self) -> int: ...

    def encode(self, source: Source, name: str, encoders: Encoders) -> NDArray[Any]:
        """`(rows, width)` from the source's column `name`, with NaN where a row has nothing."""
