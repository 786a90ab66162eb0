"""The rows' reduced features and nearest neighbours, which every method starts from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ..grouping.counting import is_blurred, needs_finer_regions
from ..grouping.regions import Regions, cut_regions
from ..records import Arrays, Floats, Ints, Progress, prefixed, section
from .copies import Copies
from .inputs import apply_inputs, are_hollow, fit_reduced_inputs, sample_rows
from .kmeans import repeatable_sums
from .losses import squared_distances
from .neighbours import neighbour_lists
from .networks import chunks, resident, to_array, to_tensor
from .sample import SAMPLE_ROWS, TrainingSample

COMPONENTS = 64
REGIONS = 320
_LEAST_REGIONS_A_CLUSTER = 3
_MOST_DOUBLINGS = 3
# Rows may be appended up to this share of those that were learned from together.
_MOST_GROWTH = 0.125
# Of the earlier rows' variance. Appending fits the features anew, and may change their meaning.
_LEAST_KEPT = 0.9
_COMPARED_ROWS = 5000


@dataclass(frozen=True)
class RowGraph:
    inputs: Arrays
    reduced: Floats  # each row's inputs under `guided`: they are small, and slow to compute
    neighbours: Ints
    sampled: Ints  # the rows that are learned from
    base_rows: int  # how many were there when all their neighbours were last found
    # If it extends an earlier graph: the linear map to that one's inputs, with the offsets last.
    to_earlier: Floats | None = None

    @classmethod
    def build(
        cls,
        features: Floats,
        earlier: Self | None,
        device: torch.device,
        rng: np.random.Generator,
        progress: Progress,
    ) -> Self:
        """`earlier` is the graph from before an append. If it still fits, its lists are kept."""
        progress("Reducing the features", 0)
        inputs = fit_reduced_inputs(features, COMPONENTS, device, rng)
        x = apply_inputs(inputs, features, device)
        reduced, rows = x.cpu().numpy(), len(features)
        to_earlier = earlier._map_from(reduced) if earlier else None
        if earlier is None or to_earlier is None:
            sampled, base_rows, kept = sample_rows(features, SAMPLE_ROWS, rng), rows, None
        else:
            old, base_rows, kept = len(earlier.reduced), earlier.base_rows, earlier.neighbours
            added = sample_rows(features[old:], (rows - old) * SAMPLE_ROWS // old + 1, rng)
            sampled = np.r_[earlier.sampled, old + added]
        neighbours = neighbour_lists(x, sampled, progress, kept)
        # Rows without features lie amid all the groups, and would join them up.
        hollow = np.flatnonzero(are_hollow(features))
        neighbours[hollow] = np.roll(hollow, 1)[:, None]
        return cls(inputs, reduced, neighbours, sampled, base_rows, to_earlier)

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        of_rows = arrays["reduced"], arrays["neighbours"], arrays["sampled"]
        growth = arrays["base_rows"].item(), arrays.get("to_earlier")
        return cls(section(arrays, "inputs"), *of_rows, *growth)

    def arrays(self) -> Arrays:
        return {
            **prefixed("inputs", self.inputs),
            "reduced": self.reduced,
            "neighbours": self.neighbours,
            "sampled": self.sampled,
            "base_rows": np.array([self.base_rows]),
            **({} if self.to_earlier is None else {"to_earlier": self.to_earlier}),
        }

    @cached_property
    def sample(self) -> TrainingSample:
        return TrainingSample(self.sampled, len(self.reduced))

    def regions(self, z: Tensor, rng: np.random.Generator) -> Regions:
        """Of the embedding `z`, as fine as its clusters need."""
        for count in (REGIONS << doublings for doublings in range(_MOST_DOUBLINGS + 1)):
            regions = self.cut(z, count, rng)
            if len(regions) < 0.9 * count or not needs_finer_regions(regions):
                break
        return regions

    def cut(self, z: Tensor, count: int, rng: np.random.Generator) -> Regions:
        """Regions of the sample's rows. Every other row joins the nearest."""
        sample, rows = self.sample, to_tensor(self.sampled, z.device)
        x = resident(self.reduced, z.device)[rows]
        sampled = to_array(x), to_array(z[rows]), sample.neighbours(self.neighbours)
        with repeatable_sums():
            regions = cut_regions(*sampled, Copies.among(x).originals, count, rng)
        regions = replace(regions, is_blurred=np.array([is_blurred(regions, sampled[2])]))
        if sample.is_whole:
            return regions
        centres = to_tensor(regions.centres, z.device)
        nearest = torch.cat([squared_distances(chunk, centres).argmin(1) for chunk in chunks(z)])
        of_row = to_array(nearest.int())
        of_row[sample.rows] = regions.of_row
        return replace(regions, of_row=of_row, typical=sample.rows[regions.typical])

    def _map_from(self, later: Floats) -> Floats | None:
        """From those inputs to its own. None if too many rows were added, or too much is lost."""
        if len(later) > (1 + _MOST_GROWTH) * self.base_rows:
            return None
        rows = self.sampled[:: len(self.sampled) // _COMPARED_ROWS + 1]
        given, wanted = np.c_[later[rows], np.ones(len(rows))], self.reduced[rows]
        fitted = np.linalg.lstsq(given, wanted, rcond=1e-4)[0]
        lost = np.square(given @ fitted - wanted).mean() / wanted.var(0).mean()
        # With few rows, any inputs could be fitted, and starting afresh is quick.
        is_fit = len(rows) > 10 * COMPONENTS and lost < 1 - _LEAST_KEPT
        return fitted.astype(np.float32) if is_fit else None


def regions_needed(clusters: int | None) -> int:
    return max(REGIONS, _LEAST_REGIONS_A_CLUSTER * (clusters or 0))
