"""From features, answers and the last version to the next one, by any method."""

import numpy as np
import torch

from ..errors import LinkwiseError
from ..evidence.fixes import Fixes, labels_after
from ..grouping.cluster_ids import steady_ids
from ..grouping.posterior import Posterior, infer
from ..records import (
    ASIDE,
    Answers,
    Arrays,
    Clustering,
    FixesToLearn,
    Floats,
    Progress,
    Settings,
    prefixed,
)
from .devices import resolve_device, within_memory
from .guided.refinement import refine_guided
from .inputs import apply_inputs
from .networks import resident
from .pretraining import PretrainedModel
from .published.refinement import refine_published
from .training_setup import TrainingResult, TrainingSetup

_NO_FIXES = FixesToLearn()


def refine(
    features: Floats,
    pretrained: Arrays,
    answers: Answers,
    settings: Settings,
    previous: Clustering | None,
    progress: Progress,
    to_learn: FixesToLearn = _NO_FIXES,
) -> Clustering:
    """The new clusters take their ids from the labels of `previous`."""
    model, fixes = PretrainedModel.load(pretrained), Fixes(to_learn.standing, len(features))
    answers = fixes.usable(answers)
    before = labels_after(previous.labels, to_learn.new) if previous else None
    resumed = previous.network if previous and previous.method == settings.method else pretrained

    def train(device: torch.device) -> tuple[Posterior, TrainingResult]:
        if settings.method == "guided":
            x = resident(model.reduced, device)
        else:
            x = apply_inputs(model.inputs, features, device)
        progress("Weighing the answers", 0)
        regions = model.regions_for(settings.clusters, x, settings.seed).without(fixes.aside)
        if (settings.clusters or 0) > len(regions):
            raise LinkwiseError(
                f"{settings.clusters} clusters need as many different rows, and the data has only "
                f"{len(regions)}. Choose fewer clusters."
            )
        posterior = infer(regions, answers, settings.clusters, settings.seed, fixes)
        how = settings, np.random.default_rng([settings.seed, len(answers)]), progress
        setup = TrainingSetup(
            x, model.neighbours, resumed, regions, posterior, answers, fixes, *how
        )
        if settings.method == "guided":
            return posterior, refine_guided(setup, previous, to_learn)
        return posterior, refine_published(setup, before)

    (posterior, result), notice = within_memory(train, resolve_device(settings.device))
    clusters, aside = result.clusters, result.clusters == ASIDE
    count = len(result.network["centres"])
    ids = steady_ids(clusters[~aside], count, None if before is None else before[~aside])
    return Clustering(
        method=settings.method,
        labels=np.where(aside, ASIDE, ids[clusters]),
        confidence=np.where(aside, 1, result.confidence),
        embedding=result.embedding,
        network={**prefixed("inputs", model.inputs), **result.network, "ids": ids},
        regions=posterior.arrays(),
        error_rate=posterior.mistakes,
        notice=notice,
        learned_from_labels=previous is not None and previous.learned_from_labels,
    )
