"""Neighbour lists for data in which rows recur.

Copies that counted in full would fill each other's lists, and each set would be an island. Counted
once, they would hide where the data is dense, which is all that shows the groups in a table of
ratings. So the nearest sets share a row's list, by their sizes and their distances.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ..records import Floats, Ints
from .networks import chunks, to_array, to_tensor

# How fast a set's claim on a list falls with its distance, where every set has copies. The rarer
# copies are, the less they say of density, and the faster it falls.
FALL = 0.1
# A set with nothing near it, such as "No comment", keeps to itself, or by sheer size it would draw
# in the least distant rows. The distance is squared, and 1 is the usual one to the nearest set.
_ISLAND_DISTANCE, _ISLAND_FALL = 1.5, 4.0
_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Copies:
    """The sets of rows that are equal but for rounding, numbered in the order of the rows."""

    set_of: Ints  # each row's set
    sizes: Ints
    members: Ints  # the rows, set by set
    starts: Ints  # of each set among the `members`

    @classmethod
    def among(cls, x: Tensor) -> Self:
        factors = to_tensor(np.random.default_rng(0).integers(2**62, size=x.shape[1]), x.device)
        rounded = ((chunk * 1e4).round_().long() for chunk in chunks(x))
        hashes = to_array(torch.cat([each.mul_(factors).sum(1) for each in rounded]))
        _, firsts, by_hash = np.unique(hashes, return_index=True, return_inverse=True)
        _, set_of, sizes = np.unique(firsts[by_hash], return_inverse=True, return_counts=True)
        return cls(set_of, sizes, np.argsort(set_of, kind="stable"), np.cumsum(sizes) - sizes)

    @property
    def originals(self) -> Ints:
        """The first row of each set."""
        return np.asarray(self.members[self.starts])

    def neighbours(self, x: Floats, nearest: Ints) -> Ints:
        """Each row's list, from the `nearest` other originals of each original.

        A copy lists its original first, and an original its first copy.
        """
        sets = np.c_[np.arange(len(self.sizes)), self.set_of[nearest]]
        points, rng = x[self.originals], np.random.default_rng(0)
        distances = np.stack([np.square(points - points[each]).sum(1) for each in sets.T], 1)
        distances /= np.median(distances[:, 1]) or 1
        remoteness = distances * FALL / np.mean(self.sizes > 1)
        apart = _ISLAND_FALL * (distances[:, 1] - _ISLAND_DISTANCE).clip(0) * (self.sizes > 1)
        remoteness[:, 1:] += np.maximum(apart[:, None], apart[sets[:, 1:]])
        place = np.argsort(self.members) - self.starts[self.set_of]
        lists = []
        for start in range(0, len(x), _BLOCK_ROWS):
            own = self.set_of[block := slice(start, start + _BLOCK_ROWS)]
            lists.append(self._shared(sets[own], remoteness[own], place[block, None], rng))
        return np.concatenate(lists)

    def _shared(
        self, sets: Ints, remoteness: Floats, place: Ints, rng: np.random.Generator
    ) -> Ints:
        """Each set offers its rows at even intervals, and the list takes the earliest offers.

        `sets` begins with the row's own, in which it has that `place`.
        """
        count, sizes = sets.shape[1] - 1, self.sizes[sets]
        others = sizes - (np.arange(count + 1) == 0)
        # By chance, so that even a small set is in the lists of some of a large one's rows.
        delay = np.where(sizes > 1, 1 - rng.random(sizes.shape), 0.5)
        turns = np.arange(count)
        times = np.log((turns + delay[..., None]) / sizes[..., None]) + remoteness[..., None]
        times[:, 0, 0] = -np.inf
        times[turns >= others[..., None]] = np.inf
        earliest = np.argsort(times.reshape(len(sets), -1), axis=1, kind="stable")[:, :count]
        which, turn = np.divmod(earliest, count)
        chosen, size, first = (
            np.take_along_axis(each, which, 1) for each in (sets, sizes, rng.integers(sizes))
        )
        next_copy = 1 + (np.maximum(place - 1, 0) + turn) % np.maximum(size - 1, 1)
        within_own = np.where((turn == 0) & (place > 0), 0, next_copy)
        within = np.where(which == 0, within_own, (first + turn) % size)
        return np.asarray(self.members[self.starts[chosen] + within])
