"""Fits the twelve weights of `guided`'s prior to the true classes of seven data sets.

    python -m benchmarks.fit_prior DATA

Each set's regions are merged into a tree. At every merge, the smaller branch beside each other
branch is one case, which is "same" if the two have the same commonest class. The weights maximise
the likelihood of those cases, with every set counting alike. The tree depends on the weights, so
the fit is repeated a few times, starting from the weights in use.

It prints the weights and changes nothing. It shares its first versions with the accuracy benchmark.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, logsumexp, softmax
from sklearn.metrics.cluster import contingency_matrix

from linkwise.core.grouping.prior import WEIGHTS
from linkwise.core.grouping.regions import region_branches
from linkwise.core.model.devices import resolve_device
from linkwise.core.model.networks import Perceptron, to_array, to_tensor
from linkwise.core.model.pretraining import PretrainedModel
from linkwise.core.records import Bools, Floats, Ints
from linkwise.core.store.store import Store

from . import datasets
from .first_versions import first_version

SETS = ("usps", "pendigits", "segment", "beans", "letter", "banking77", "fashion")
_MEASURES = ("constant", "smaller", "larger", "embedding", "inputs", "conductance")
_ROUNDS = 3

Cases = tuple[Floats, Bools]  # (6, cases) measures, and whether each case is "same"


def cases_of(model: PretrainedModel, truth: Ints, weights: Floats) -> Cases:
    cpu, graph, of_row = resolve_device("cpu"), model.graph, model.regions.of_row
    z = to_array(Perceptron.load(model.encoder, cpu).embed(to_tensor(graph.reduced, cpu)))
    branches = region_branches(of_row, graph.reduced, z, graph.neighbours)[0]
    classes, measures, same = contingency_matrix(of_row, truth), [], []
    for small, large, log_odds in branches.merges(weights):
        others = np.isfinite(log_odds)
        measures.append(branches.measures(small)[:, others])
        same.append(classes[others].argmax(1) == classes[small].argmax())
        classes[large] += classes[small]
    return np.concatenate(measures, axis=1), np.concatenate(same)


def log_loss(weights: Floats, cases: Cases) -> tuple[float, Floats]:
    """The mean over the cases, and its gradient."""
    measures, same = cases
    terms = weights @ measures
    log_odds = logsumexp(terms, axis=0)
    gradient = (softmax(terms, axis=0) * (expit(log_odds) - same)) @ measures.T / len(same)
    return float(np.mean(np.logaddexp(0, log_odds) - same * log_odds)), gradient


def fit(sets: list[Cases], start: Floats) -> Floats:
    def total(flat: Floats) -> tuple[float, Floats]:
        losses, gradients = zip(*(log_loss(flat.reshape(2, -1), s) for s in sets), strict=True)
        return sum(losses), sum(gradients).ravel()

    return minimize(total, start.ravel(), jac=True, method="BFGS").x.reshape(2, -1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("--out", type=Path, default=Path("build/accuracy"))
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--seed", type=int, default=0)
    options, labelled = parser.parse_args(), {}
    for name in options.sets:
        rows, truth = datasets.load(name, options.data, options.out / "vectors")
        store = Store(first_version(options.out, name, options.seed, rows, None))
        pretrained = store.pretrained.get(store.data().features_id, "guided")
        labelled[name] = PretrainedModel.load(pretrained), truth
    weights = WEIGHTS
    for _ in range(_ROUNDS):
        weights = fit([cases_of(*each, weights) for each in labelled.values()], weights)
    both = {"in use": WEIGHTS, "fitted": weights}
    tables = {k: pd.DataFrame(w, ["touching", "distant"], _MEASURES) for k, w in both.items()}
    print(pd.concat(tables).round(2).to_string(), "\n\nMean log loss, each on its own tree")
    losses = {
        which: {name: log_loss(w, cases_of(*each, w))[0] for name, each in labelled.items()}
        for which, w in both.items()
    }
    print(pd.DataFrame(losses).round(3).to_string())


if __name__ == "__main__":
    main()
