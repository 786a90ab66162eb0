"""Makes an experiment's result the project's current version."""

from dataclasses import replace

from ..errors import LinkwiseError
from ..evidence.placements import Placements
from ..project import versions
from ..project.arguments import choice
from ..project.state import ProjectState
from ..records import METHODS, section
from ..store.array_files import read_arrays
from ..store.log_writer import Author
from ..store.store import Store
from ..store.versions import Version
from .design import TITLES, USING_ANSWERS, Variation, learns_from_labels
from .folder import Experiment
from .manager import KEPT_WITH_RESULTS
from .tables import unused_work
from .tuner import recorded_turns


def adoptable(experiment: Experiment) -> dict[str, int]:
    """The methods whose result is at hand, each with the place of its run.

    It is always the run with the project's own seed, so that no score chooses among seeds.
    """
    design, basis, runs = experiment.design, experiment.basis, experiment.runs()
    wanted: Variation | None = {}
    if design.kind == "tune":
        wanted = recorded_turns(design, basis, runs)[-1].kept
    return {
        run.method: place
        for place, run in enumerate(runs)
        if (run.seed, run.variation) == (basis.seed, wanted)
        and experiment.result_file(place).exists()
    }


def obstacle(store: Store, experiment: Experiment) -> str | None:
    """Why none of its results can be adopted just now."""
    data = store.data()
    if data.features_id != experiment.basis.features_id:
        return "The project's data has changed since. Start a new experiment."
    if store.versions.current(data.features_id) is None:
        return "Refine the project once before adopting a result."
    work = store.log.standing().work
    if any(each.is_shaped for each in work.groups) or Placements(work, data.rows).aside.any():
        return (
            "Adopting would break your fixes (moves, merges, splits, locks, verdicts and rows set "
            "aside), since no run used them. Take them back first, or change the project's "
            "method, which keeps them."
        )
    if work.groups.other is not None:
        return (
            'Adopting would break up "Other", since no run knew of it. Take its rows back first, '
            "or change the project's method, which keeps it."
        )
    return None


def adopt(store: Store, experiment: Experiment, name: str, by: str | None = None) -> Version:
    method, basis = choice(name, "The method to adopt", METHODS), experiment.basis
    if (place := adoptable(experiment).get(method)) is None:
        raise LinkwiseError(
            f"Experiment {experiment.number} has no result of {TITLES[method]} to adopt. Only the "
            f"last {KEPT_WITH_RESULTS} comparisons and finished tunings keep theirs."
        )
    if reason := obstacle(store, experiment):
        raise LinkwiseError(reason)
    result = read_arrays(experiment.result_file(place))
    # The present version's regions stay, so that questions follow the user's answers alone.
    clustering = replace(
        ProjectState(store).trained().clustering,
        method=method,
        labels=result["labels"],
        confidence=result["confidence"],
        embedding=result["embedding"],
        network=section(result, "network"),
        error_rate=None,
        grouping=None,
        learned_from_labels=learns_from_labels(experiment.design, basis, method),
    )
    settings = store.settings()
    settings = replace(settings, method=method, clusters=settings.clusters and basis.clusters)
    # Held-out answers, simulated ones and unused fixes leave the log still to be taken in.
    took_all = experiment.design.simulated is None and basis.labelled and not unused_work(basis)
    last_event = basis.last_event if took_all else 0
    return versions.adopt(store, clustering, settings, basis.features_id, last_event, Author(by))


def caution(experiment: Experiment, method: str) -> str:
    """What someone who adopts this result should know."""
    design, said = experiment.design, []
    if learns_from_labels(design, experiment.basis, method):
        said.append("The true labels have shaped it, as it and later versions will say.")
    if design.simulated is not None and method in USING_ANSWERS:
        said.append("Its simulated answers stay out of your log.")
    if method in ("sdec", "scdec"):
        said.append(
            "The next refinement goes on from it with your answers, the project's settings and "
            "the few-answer weighting."
        )
    return " ".join(said)
