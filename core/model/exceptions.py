"""The rows whose label a model keeps, because its network would not be sure to give it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..records import ASIDE, Arrays, Floats, Ints, prefixed, section


@dataclass(frozen=True)
class Exceptions:
    """Rows are known by a digest of their content, from which that content cannot be read back.

    Each model has its own `salt`, so its digests can be compared with no list and no other model.
    """

    salt: NDArray[np.uint8] = field(default_factory=lambda: np.zeros(0, np.uint8))
    digests: NDArray[np.uint64] = field(default_factory=lambda: np.zeros(0, np.uint64))
    ids: Ints = field(default_factory=lambda: np.zeros(0, np.int64))

    @classmethod
    def load(cls, network: Arrays) -> Self:
        saved: dict[str, Any] = section(network, "exceptions")
        return cls(**saved)

    def arrays(self) -> Arrays:
        return prefixed("exceptions", vars(self))

    def ids_of(self, contents: Iterable[bytes], features: Floats) -> Ints:
        """The cluster id that is kept for each row, or `ASIDE`."""
        if not len(self.ids):
            return np.full(len(features), ASIDE)
        kept = dict(zip(self.digests.tolist(), self.ids.tolist(), strict=True))
        found = [kept.get(each, ASIDE) for each in digests_of(contents, self.salt).tolist()]
        return np.array(found, np.int64)


def salt_of(network: Arrays) -> NDArray[np.uint8]:
    """Not drawn at random, so that one version always gives the same file."""
    return np.frombuffer(hashlib.sha256(network["centres"].tobytes()).digest(), np.uint8)


def digests_of(contents: Iterable[bytes], salt: NDArray[np.uint8]) -> NDArray[np.uint64]:
    digests = (hashlib.blake2b(each, digest_size=8, key=salt.tobytes()) for each in contents)
    return np.frombuffer(b"".join(each.digest() for each in digests), "<u8")
