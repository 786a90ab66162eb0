"""Groups the sample's rows by the regions and the user's work. No network takes part in that."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import torch

from ..errors import LinkwiseError
from ..evidence.assignments import AssignedRows
from ..grouping.descriptions import Descriptions
from ..grouping.diffusion import Space
from ..grouping.likeliest import LikeliestGroups
from ..grouping.outset import Outset
from ..grouping.posterior import Chains, Posterior, go_on, infer
from ..grouping.regions import Regions
from ..grouping.regrouping import Regrouping
from ..grouping.revision import Proposal
from ..grouping.sources import source_arrays
from ..grouping.spreading import propagate_labels
from ..records import ASIDE, Arrays, Floats, Ints, Settings, prefixed
from .averaging import row_membership
from .sample import TrainingSample


@dataclass(frozen=True)
class SampleGrouping:
    # These three are of all rows.
    whole: Outset
    regions: Regions
    nearest: Ints  # each row's nearest neighbour, which is of the sample
    sample: TrainingSample
    # These five are of the sample's rows.
    space: Space
    described: Descriptions
    neighbours: Ints
    posterior: Posterior
    regrouping: Regrouping
    device: torch.device

    @classmethod
    def begin(
        cls,
        reduced: Floats,
        neighbours: Ints,
        described: Descriptions,
        regions: Regions,
        whole: Outset,
        settings: Settings,
        saved_chains: Arrays | None,
        device: torch.device,
    ) -> Self:
        """Weighs the answers: afresh, or going on from a version's chains."""
        regions = regions.without(whole.placements.aside)
        if (settings.clusters or 0) - len(whole.held) > len(regions):
            raise LinkwiseError(
                f"{settings.clusters} clusters need as many different rows, and the data has only "
                f"{len(regions)}. Choose fewer clusters."
            )
        sample = TrainingSample.on(neighbours, regions, whole)
        outset, own_neighbours = sample.outset(whole), sample.neighbours(neighbours)
        space = Space.of(reduced if sample.is_whole else reduced[sample.rows], own_neighbours)
        given = sample.regions(regions), settings.clusters, outset
        # A new count may have cut new regions.
        if saved_chains is None or len(saved_chains["share"]) != len(regions):
            posterior = infer(*given, settings.seed)
        else:
            posterior = go_on(Chains.resume(saved_chains, *given), outset.answers, settings.seed)
        regrouping = Regrouping(outset, space, posterior.chains.regions, settings.clusters)
        described = described if sample.is_whole else described[sample.rows]
        of_sample = sample, space, described, own_neighbours, posterior, regrouping
        grouping = cls(whole, regions, neighbours[:, 0], *of_sample, device)
        if outset.appended.any() and not outset.is_redraw:
            regrouping.place_appended(grouping.proposal)
        return grouping

    @cached_property
    def proposal(self) -> Proposal:
        """The sampler's grouping, row by row."""
        posterior, answers = self.posterior, self.regrouping.outset.answers
        regions, neighbours = posterior.chains.regions, self.neighbours
        membership = row_membership(regions, posterior.consensus, neighbours, self.device)
        membership = propagate_labels(membership, regions, neighbours, answers, posterior.belief)
        return Proposal(membership, regions.of_row, posterior.drawn)

    def regroup(self) -> Ints:
        """By the default method. Returns the sample's labels from before firm answers bind any."""
        regrouping, outset = self.regrouping, self.regrouping.outset
        if outset.is_redraw or (outset.has_news_of_pairs and not self.regions.is_blurred):
            regrouping.follow(self.proposal)
        regrouping.learn(self.described)
        regrouping.spread()
        unbound = regrouping.labels.copy()
        regrouping.settle(lambda: self.proposal, outset.answers, self.posterior.belief)
        return unbound

    def labels(self, verdicts: Ints | None = None, is_leading: bool = False) -> Ints:
        """Of all rows. One outside the sample follows its nearest neighbour, or else `verdicts`."""
        sample, whole, regrouping = self.sample, self.whole, self.regrouping
        if sample.is_whole:
            return regrouping.labels
        labels = whole.labels.copy()
        labels[sample.rows] = regrouping.labels
        beside = labels[self.nearest]
        is_along = (whole.labels == whole.labels[self.nearest]) & (whole.labels != ASIDE)
        labels = np.where(is_along, beside, labels)
        is_open = ~np.isin(labels, regrouping.ids)
        if is_leading:
            is_open |= ~np.isin(labels, [*whole.held])
        labels = np.where(is_open, beside if verdicts is None else verdicts, labels)
        labels = whole.placements.without_intruders(labels)
        if (is_barred := labels == ASIDE).any():  # from a locked cluster
            unlocked = np.setdiff1d(regrouping.ids, whole.groups.locked)
            fallback = np.where(
                np.isin(whole.labels, unlocked), whole.labels, unlocked.max(initial=ASIDE)
            )
            labels[is_barred] = fallback[is_barred]
        labels[sample.rows] = regrouping.labels
        return np.where(whole.placements.aside, ASIDE, labels)

    def chance_of_labels(self, in_cluster: Floats) -> Floats:
        """For all rows. A row in none of the user's groups is `in_cluster` if it is in its own."""
        labels, chances = self.regrouping.labels, self.regrouping.chances
        assert chances is not None
        own = chances.of_labels(labels)
        own = np.where(
            np.isin(labels, chances.examples.ids), own, own * in_cluster[self.sample.rows]
        )
        return self.sample.extended(own, self.nearest)

    def belief_in_labels(self) -> tuple[Ints, Floats]:
        """The rows that were assigned or picked by a person, and the chance that each is right."""
        placements = self.regrouping.outset.placements
        lines, belief = AssignedRows.of(placements), np.ones(placements.rows)
        belief[lines.rows[lines.in_force]] = self.regrouping.belief[lines.in_force]
        is_judged = placements.sources == "person"
        rows = np.flatnonzero(is_judged | placements.assigned)
        return self.sample.rows[rows], np.where(is_judged, 1, belief)[rows]

    def for_pair_questions(self) -> Arrays:
        """With each person's error rate over their pairs and their assignments together."""
        chains = replace(self.posterior.chains, regions=self.regions)
        if (chances := self.regrouping.chances) is None:
            return replace(self.posterior, chains=chains).arrays()
        outset = self.regrouping.outset
        people = outset.answers.people, AssignedRows.of(outset.placements).people
        reliability = chains.reliability.with_rows(self.regrouping.error_rates, *people)
        arrays = replace(self.posterior, chains=replace(chains, reliability=reliability)).arrays()
        is_live = self.regrouping.labels != ASIDE
        return {**arrays, "doubt": np.array([1 - chances.table.max(1)[is_live].mean()])}

    def to_go_on_from(self, labels: Ints, membership: Floats) -> Arrays:
        regrouping, rows = self.regrouping, self.sample.rows
        suggested, decided_at = labels.astype(np.int32), np.zeros(len(labels), np.int32)
        suggested[rows], decided_at[rows] = regrouping.suggested, regrouping.decided_at
        arrays = {"suggested": suggested, "decided_at": decided_at, "membership": membership}
        if (chances := regrouping.chances) is None:
            return arrays
        lines = AssignedRows.of(regrouping.outset.placements)
        sought = chances.sought
        return {
            **arrays,
            "sought": np.c_[rows[sought[:, 0]], sought[:, 1]],
            **prefixed("likeliest", LikeliestGroups.of(chances, regrouping.ids, rows).arrays()),
            **prefixed("sources", source_arrays(chances, self.described)),
            "beliefs": np.c_[lines.events, rows[lines.rows], regrouping.belief],
        }
