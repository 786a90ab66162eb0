"""From features, the user's work and the last version to the next one, by any method."""

from dataclasses import replace

import numpy as np
import torch

from ..errors import LinkwiseError, report
from ..evidence.assignments import AssignedRows
from ..evidence.other import other_group, rows_in_other, with_other_set_aside
from ..grouping.diffusion import Space
from ..grouping.likeliest import LikeliestGroups
from ..grouping.outset import Outset
from ..grouping.posterior import Chains, Posterior, go_on, infer
from ..grouping.regions import Regions
from ..grouping.regrouping import Regrouping
from ..records import (
    ASIDE,
    Arrays,
    Clustering,
    Continuation,
    Floats,
    Progress,
    Settings,
    Work,
    prefixed,
)
from .devices import run_on
from .guided.refinement import refine_guided
from .inputs import apply_inputs
from .labelling import Labelled, label_rows, with_other
from .networks import resident
from .pretraining import PretrainedModel
from .published.refinement import refine_published
from .sample import TrainingSample
from .training_setup import TrainingSetup

_AFRESH = Continuation()


def refine(
    features: Floats,
    pretrained: Arrays,
    work: Work,
    settings: Settings,
    previous: Clustering | None,
    progress: Progress,
    since: Continuation = _AFRESH,
) -> Clustering:
    """The rows in "Other" take no part, and get its id at the end."""
    rows = len(features)
    if previous is not None:
        was_other = np.isin(previous.labels, previous.network.get("other.id", ()))
        previous = replace(previous, labels=np.where(was_other, ASIDE, previous.labels))
    since = replace(since, taken_in=with_other_set_aside(since.taken_in, rows))
    given = with_other_set_aside(work, rows), settings, previous, progress, since
    clustering = _refine(features, pretrained, *given)
    if (other := other_group(work.actions)) is None:
        return clustering
    return with_other(clustering, other, rows_in_other(work.actions, rows))


def _refine(
    features: Floats,
    pretrained: Arrays,
    work: Work,
    settings: Settings,
    previous: Clustering | None,
    progress: Progress,
    since: Continuation,
) -> Clustering:
    model, whole = PretrainedModel.load(pretrained), Outset.of(previous, work, since, len(features))
    if whole.fixes.aside.all():
        raise LinkwiseError(
            'Every row is empty, set aside or in "Other", so there is nothing to cluster.'
        )
    # So many new answers say more than all that the last version rested on.
    if len(whole.surprising) > len(model.regions) and not whole.held:
        whole = replace(whole, is_redraw=True)
    resumed = previous.network if previous and previous.method == settings.method else pretrained
    learned = (len(whole.answers) - len(whole.new_answers)) * since.is_same_training
    is_calm = since.is_same_training and not (whole.is_redraw or whole.has_news_of_pairs)
    saved = previous.regions if is_calm and previous and previous.grouping else None

    def train(device: torch.device) -> Clustering:
        if settings.method == "guided":
            x = resident(model.reduced, device)
        else:
            x = apply_inputs(model.inputs, features, device)
        progress("Weighing the answers", 0)
        regions = model.regions_for(settings.clusters, x, settings.seed).without(whole.fixes.aside)
        if (settings.clusters or 0) - len(whole.held) > len(regions):
            raise LinkwiseError(
                f"{settings.clusters} clusters need as many different rows, and the data has only "
                f"{len(regions)}. Choose fewer clusters."
            )
        sample = TrainingSample.on(model.neighbours, regions, whole)
        outset, neighbours = sample.outset(whole), sample.neighbours(model.neighbours)
        space = Space(model.reduced if sample.is_whole else model.reduced[sample.rows], neighbours)
        given = sample.regions(regions), settings.clusters, outset
        if saved is None or len(saved["share"]) != len(regions):  # a new count may cut new ones
            posterior = infer(*given, settings.seed)
        else:
            posterior = go_on(Chains.resume(saved, *given), outset.answers, settings.seed)
        regrouping = Regrouping(outset, space, posterior.chains.regions, settings.clusters)
        rng = np.random.default_rng([settings.seed, len(whole.answers)])
        of_rows = x, whole, model.neighbours[:, 0], sample, neighbours, posterior, regrouping
        setup = TrainingSetup(*of_rows, resumed, learned, settings, rng, progress)
        if outset.appended.any() and not outset.is_redraw:
            regrouping.place_appended(setup.proposal)
        trained = (refine_guided if settings.method == "guided" else refine_published)(setup)
        labelled = label_rows(setup, trained, features, model.inputs, regions)
        return Clustering(
            method=settings.method,
            labels=labelled.labels,
            confidence=labelled.confidence,
            embedding=labelled.embedding,
            network={**prefixed("inputs", model.inputs), **labelled.network},
            regions=_for_pair_questions(posterior, regions, regrouping),
            error_rate=posterior.mistakes,
            notice=regrouping.count_notice(),
            learned_from_labels=previous is not None and previous.learned_from_labels,
            grouping=_to_go_on_from(regrouping, sample, labelled),
        )

    clustering, notice = run_on(settings.device, train)
    notices = [*report([clustering.notice] if clustering.notice else []), notice or ""]
    return replace(clustering, notice=" ".join(notices).strip() or None)


def _for_pair_questions(posterior: Posterior, regions: Regions, regrouping: Regrouping) -> Arrays:
    """With each person's error rate over their pairs and their assignments together."""
    chains = replace(posterior.chains, regions=regions)
    if assigned := regrouping.assigned:
        outset = regrouping.outset
        people = outset.answers.people, AssignedRows.of(outset.fixes).people
        chains = replace(
            chains, reliability=chains.reliability.with_rows(assigned.error_rates, *people)
        )
    return replace(posterior, chains=chains).arrays()


def _to_go_on_from(regrouping: Regrouping, sample: TrainingSample, labelled: Labelled) -> Arrays:
    suggested, decided_at = labelled.labels.astype(np.int32), np.zeros(sample.total, np.int32)
    suggested[sample.rows], decided_at[sample.rows] = regrouping.suggested, regrouping.decided_at
    arrays = {"suggested": suggested, "decided_at": decided_at, "membership": labelled.membership}
    if (assigned := regrouping.assigned) is None:
        return arrays
    lines = AssignedRows.of(regrouping.outset.fixes)
    likeliest = LikeliestGroups.of(assigned, regrouping.ids, sample.rows)
    beliefs = np.c_[lines.events, sample.rows[lines.rows], assigned.belief]
    return {**arrays, **prefixed("likeliest", likeliest.arrays()), "beliefs": beliefs}
