"""From features, the user's work and the last version to the next one, by any method."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch

from ..errors import LinkwiseError, report
from ..evidence.other import rows_in_other, with_other_set_aside
from ..evidence.work import Continuation, Work
from ..grouping.descriptions import Descriptions
from ..grouping.outset import Outset
from ..records import (
    ASIDE,
    Arrays,
    Clustering,
    Ints,
    Progress,
    Settings,
    prefixed,
    section,
)
from .devices import run_on
from .guided.refinement import refine_guided
from .inputs import apply_inputs
from .labelling import label_rows
from .networks import resident
from .pretraining import PretrainedModel
from .published.refinement import refine_published
from .sample_grouping import SampleGrouping
from .training_setup import TrainingSetup

# Gets every row's label as soon as the default method knows it, which is before it trains.
ShowLabels = Callable[[Ints], None]

_AFRESH = Continuation()


def refine(
    described: Descriptions,
    pretrained: Arrays,
    work: Work,
    settings: Settings,
    previous: Clustering | None,
    progress: Progress,
    since: Continuation = _AFRESH,
    show: ShowLabels | None = None,
) -> Clustering:
    """The rows in "Other" take no part, and get its id at the end."""
    features = described.features
    other, in_other = work.groups.other, rows_in_other(work, len(features))
    model, whole = PretrainedModel.load(pretrained), _outset(previous, work, since, len(features))
    # So many new answers say more than all that the last version rested on.
    if len(whole.surprising) > len(model.regions) and not whole.held:
        whole = replace(whole, is_redraw=True)
    resumed, embedding = pretrained, None
    if previous and previous.method == settings.method and since.has_network:
        resumed, embedding = previous.network, previous.embedding
    learned = (len(whole.answers) - len(whole.new_answers)) * since.is_same_training
    last = previous.regions if since.is_same_training and previous and previous.grouping else None
    is_news_for_sampler = whole.has_news_of_pairs and not model.regions.is_blurred
    is_calm = whole.is_news_slight or not (whole.is_redraw or is_news_for_sampler)
    saved = last if is_calm else None

    def train(device: torch.device) -> Clustering:
        if settings.method == "guided":
            x = resident(model.graph.reduced, device)
        else:
            x = apply_inputs(model.inputs, features, device)
        progress("Weighing the answers", 0)
        regions = model.regions_for(settings.clusters, x, settings.seed, last)
        of_rows = model.graph.reduced, model.graph.neighbours, described, regions, whole
        grouping = SampleGrouping.begin(*of_rows, settings, saved, device)
        rng = np.random.default_rng([settings.seed, len(whole.answers)])
        start = pretrained, resumed, embedding, learned
        setup = TrainingSetup(x, described, grouping, *start, settings, rng, progress)

        def show_labels() -> None:
            if show is not None:
                show(_put_in(other, in_other, grouping.labels()))

        is_guided = settings.method == "guided"
        trained = refine_guided(setup, show_labels) if is_guided else refine_published(setup)
        labelled = label_rows(setup, trained, model.inputs)
        return Clustering(
            method=settings.method,
            labels=_put_in(other, in_other, labelled.labels),
            confidence=labelled.confidence,
            embedding=labelled.embedding,
            network={
                **prefixed("inputs", model.inputs),
                **labelled.network,
                **_id_of_other(other, in_other),
            },
            regions=grouping.for_pair_questions(),
            error_rate=grouping.posterior.mistakes,
            notice=grouping.regrouping.count_notice(),
            learned_from_labels=previous is not None and previous.learned_from_labels,
            grouping=grouping.to_go_on_from(labelled.labels, labelled.membership),
        )

    clustering, notice = run_on(settings.device, train)
    notices = [*report([clustering.notice] if clustering.notice else []), notice or ""]
    return replace(clustering, notice=" ".join(notices).strip() or None)


def _outset(previous: Clustering | None, work: Work, since: Continuation, rows: int) -> Outset:
    """With the rows in "Other" as set aside."""
    if previous is not None and "other.id" in previous.network:
        was_other = previous.labels == previous.network["other.id"]
        previous = replace(previous, labels=np.where(was_other, ASIDE, previous.labels))
    if previous is not None and not section(previous.network, "encoder"):
        previous = _without_assigned_clusters(previous, work)
    since = replace(since, taken_in=with_other_set_aside(since.taken_in, rows))
    whole = Outset.of(previous, with_other_set_aside(work, rows), since, rows)
    if whole.placements.aside.all():
        raise LinkwiseError(
            'Every row is empty, set aside or in "Other", so there is nothing to cluster.'
        )
    return whole


def _without_assigned_clusters(draft: Clustering, work: Work) -> Clustering:
    """Whoever names a row's group on the draft speaks of that row, and not of its rough cluster."""
    assigned = [each.id for each in work.groups if each.is_assigned and not each.is_vouched]
    return replace(draft, labels=np.where(np.isin(draft.labels, assigned), ASIDE, draft.labels))


def _put_in(other: int | None, rows: Ints, labels: Ints) -> Ints:
    if other is not None:
        labels = labels.copy()
        labels[rows] = other
    return labels


def _id_of_other(other: int | None, rows: Ints) -> Arrays:
    """That group has no centre, so it is not among the network's ids."""
    return {"other.id": np.array([other])} if len(rows) else {}
