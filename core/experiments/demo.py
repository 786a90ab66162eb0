"""A simulated expert answers the suggested questions, in a copy of the project."""

import time

import numpy as np

from ..data.truth import Classes
from ..errors import LinkwiseError
from ..jobs.refining import refine_holding_lock
from ..project.project import Project
from ..project.state import ProjectState
from ..store.archive import copy_project
from ..store.base_version import pending_changes
from ..store.locks import holding
from ..store.store import Store
from .design import Run
from .folder import Experiment
from .schedule import DEMO_PAUSE_SECONDS, ExperimentProgress, planned_runs
from .simulation import SimulatedAnswerer


def play(experiment: Experiment, original: Store, progress: ExperimentProgress) -> None:
    """It refines and draws by itself, so that the app's worker stays free."""
    design, basis = experiment.design, experiment.basis
    store = copy_project(original, experiment.copy_folder)
    project, data = Project(state := ProjectState(store)), store.data()
    if data.truth is None:
        raise LinkwiseError("The project no longer has true labels.")
    given, version = 0, store.versions.current(data.features_id)
    names = _names_of_classes(state, data.truth) if version else data.truth.names
    answerer = SimulatedAnswerer(data.truth.codes, design.wrong, basis.seed, names)
    turns = [answerer.answer_next, answerer.assign_next]
    fixed = project.settings.clusters
    if fixed is not None and fixed < len({*names, *state.groups().names.values()}):
        turns.pop()  # its groups would not fit
    for place, planned in enumerate(planned_runs(design, basis)):
        progress.begin_run(place, "Simulated expert")
        while given < planned.variation["pairs"] and any(turn(project) for turn in turns):
            given += 1
            turns.reverse()
            progress(f"Answer {given} of {design.simulated}", 0)
            time.sleep(DEMO_PAUSE_SECONDS * design.watched)
        began = time.perf_counter()
        if version is None or pending_changes(store):
            with holding(store.refinement_lock):
                version = refine_holding_lock(store, progress, design.watched)
        scores, seconds = project.scores() or {}, time.perf_counter() - began
        experiment.add_run(Run(version.method, basis.seed, {"pairs": given}, scores, seconds))
        if given < planned.variation["pairs"]:
            break  # nothing is left to ask


def _names_of_classes(state: ProjectState, truth: Classes) -> list[str]:
    """A class goes by the name of the user's group that it fills, so as not to found a rival."""
    labels, names = state.current().clustering.labels, [*truth.names]
    given = state.groups().names
    borne = {name.casefold() for name in given.values()}
    spelled = {name.casefold() for name in names}
    for cluster, name in given.items():
        classes = truth.codes[(labels == cluster) & (truth.codes >= 0)]
        if len(classes) and name.casefold() not in spelled:
            code = int(np.bincount(classes).argmax())
            names[code] = names[code] if names[code].casefold() in borne else name
    return names
