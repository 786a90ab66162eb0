"""Passes on only the first of each set of copies, so that an encoder reads none twice."""

from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from typing import Generic, TypeVar

from ...records import Floats

Item = TypeVar("Item")


class Distinct(Generic[Item]):
    """Go through it once. It keeps only a digest of each item, since they may not fit in memory."""

    def __init__(self, items: Iterable[Item], bytes_of: Callable[[Item], bytes]) -> None:
        self._items, self._bytes_of = items, bytes_of
        self._places: list[int] = []

    def __iter__(self) -> Iterator[Item]:
        place_of: dict[bytes, int] = {}
        for item in self._items:
            digest = blake2b(self._bytes_of(item), digest_size=16).digest()
            if digest not in place_of:
                place_of[digest] = len(place_of)
                yield item
            self._places.append(place_of[digest])

    def for_every_item(self, vectors: Floats) -> Floats:
        """From those of the items that were passed on."""
        return vectors if len(vectors) == len(self._places) else vectors[self._places]
