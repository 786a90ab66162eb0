"""Simulated answers, given as a person in Review would give them."""

from linkwise.core.experiments.simulation import SimulatedAnswerer


def review(project, truth, count):
    answerer = SimulatedAnswerer(truth)
    for _ in range(count):
        answerer.answer_next(project)
    project.refine()
