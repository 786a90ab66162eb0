"""Two plain ways to learn from "which group?", to compare with. Neither starts from clusters."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

from linkwise.core.records import Floats

from .datasets import Rows
from .group_scenarios import BATCH, point
from .scenarios import Point, Truth

ANSWERS = 300
_COMPONENTS = 128
_NEIGHBOURS = 12
_PASSED_ON = 0.9  # the share of a row's scores that comes from its neighbours in each round
_RELEARN_EVERY = 100
_OFFERED = 5


class Learner(Protocol):
    def choose(self, asked: list[int], rng: np.random.Generator) -> list[int]:
        """The next batch of rows."""

    def learn(self, asked: list[int], given: Floats) -> Floats:
        """Every row's share in each group, from a one-hot line for each asked row."""


class Spreading:
    """Label spreading over the neighbour graph. It asks where whole neighbourhoods are in doubt."""

    def __init__(self, x: Floats, relearns: bool = False) -> None:
        self._x, self._relearns, self._graph = x, relearns, _graph(x)
        self._doubt = np.ones(len(x), np.float32)

    def choose(self, asked: list[int], rng: np.random.Generator) -> list[int]:
        batch, doubt = list[int](), self._doubt.astype(np.float32)
        while len(batch) < BATCH:
            nearby = doubt
            for _ in range(3):
                nearby = self._graph @ nearby
            nearby[[*asked, *batch]] = -1
            batch.append(row := int(nearby.argmax()))
            # Its answer will settle the rows around it, so the rest of the batch looks elsewhere.
            pulse = np.zeros_like(doubt)
            pulse[row] = 1
            reach = self._diffused(pulse, rounds=10)
            ninth = np.sort(reach)[-9]
            doubt *= 1 - (4 * reach / (ninth + 1e-12)).clip(max=1)
        return batch

    def learn(self, asked: list[int], given: Floats) -> Floats:
        shares, strength = self._shares(asked, given)
        if self._relearns and len(asked) % _RELEARN_EVERY == 0:
            self._graph = _graph(_whitened_within(self._x, shares))
            shares, strength = self._shares(asked, given)
        unreached = np.exp(-strength / (np.median(strength) + 1e-12))
        self._doubt = np.maximum(_closeness(shares), unreached)
        return shares

    def _shares(self, asked: list[int], given: Floats) -> tuple[Floats, Floats]:
        seeds = np.zeros((len(self._x), given.shape[1]), np.float32)
        seeds[asked] = given
        scores = self._diffused(seeds, rounds=16)
        shares = scores + 1e-7
        shares /= shares.sum(1, keepdims=True)
        shares[asked] = given
        return shares, scores.sum(1)

    def _diffused(self, seeds: Floats, rounds: int) -> Floats:
        scores = seeds
        for _ in range(rounds):
            scores = _PASSED_ON * (self._graph @ scores) + (1 - _PASSED_ON) * seeds
        return scores


class Logistic:
    """Logistic regression with margin sampling, after a first batch of random rows."""

    def __init__(self, x: Floats) -> None:
        self._x = x / np.sqrt(x.var(0).mean())  # so that one penalty suits every set
        self._doubt: Floats | None = None

    def choose(self, asked: list[int], rng: np.random.Generator) -> list[int]:
        doubt = rng.random(len(self._x)) if self._doubt is None else self._doubt.copy()
        doubt[asked] = -1
        return np.argsort(-doubt)[:BATCH].tolist()

    def learn(self, asked: list[int], given: Floats) -> Floats:
        if given.shape[1] == 1:
            return np.ones((len(self._x), 1), np.float32)
        model = LogisticRegression(max_iter=1000).fit(self._x[asked], given.argmax(1))
        shares = model.predict_proba(self._x)
        shares[asked] = given
        self._doubt = _closeness(shares)
        return shares


class Peer(NamedTuple):
    learner: Callable[[Floats], Learner]
    wrong: float = 0.0
    is_random: bool = True  # if not, every seed gives the same curve


GROUP_PEERS = {
    "spreading": Peer(Spreading, is_random=False),
    "spreading-relearned": Peer(partial(Spreading, relearns=True), is_random=False),
    "spreading-tenth-wrong": Peer(Spreading, wrong=0.1),
    "logistic": Peer(Logistic),
    "logistic-tenth-wrong": Peer(Logistic, wrong=0.1),
}


def play_group_peer(peer: Peer, rows: Rows, truth: Truth, seed: int) -> list[Point]:
    """A point after each batch. Effort and mistakes follow `SimulatedAnswerer.assign`."""
    rng, learner = np.random.default_rng(seed), peer.learner(_features(rows))
    asked, said, effort, curve = list[int](), list[int](), 0, []
    groups, shares = np.empty(0, np.int64), np.empty((len(truth), 0))
    while len(asked) < ANSWERS:
        for row in learner.choose(asked, rng):
            offered, own = groups[np.argsort(-shares[row])[:_OFFERED]], truth[row]
            effort += 1 if own in offered[:1] else 2 if own in offered else 3
            rivals = offered[offered != own]
            mistake = rivals[0] if len(rivals) else rng.choice(truth)
            asked.append(row)
            said.append(mistake if rng.random() < peer.wrong else own)
        groups = np.unique(said)
        shares = learner.learn(asked, np.equal.outer(said, groups).astype(np.float32))
        curve.append(point(truth, shares.argmax(1), len(asked), effort))
    return curve


def _features(rows: Rows) -> Floats:
    if isinstance(rows, pd.DataFrame):
        return scale(rows.fillna(rows.mean())).astype(np.float32)
    flat = rows.reshape(len(rows), -1).astype(np.float32)
    return PCA(min(_COMPONENTS, flat.shape[1]), random_state=0).fit_transform(flat)


def _graph(x: Floats) -> sparse.csr_array:
    """Gaussian weights, each row's as wide as its neighbourhood, normalised on both sides."""
    search = NearestNeighbors(n_neighbors=_NEIGHBOURS, algorithm="brute").fit(x)
    distances, neighbours = search.kneighbors()
    squares = distances**2
    weights = np.exp(-3 * squares / (squares[:, -1:] + 1e-9))
    starts = np.arange(len(x) + 1) * _NEIGHBOURS
    directed = sparse.csr_array((weights.ravel(), neighbours.ravel(), starts), (len(x),) * 2)
    directed.sort_indices()
    links = directed + directed.T
    damping = sparse.diags_array(1 / np.sqrt(links.sum(1)))
    return (damping @ links @ damping).sorted_indices().astype(np.float32)


def _whitened_within(x: Floats, shares: Floats) -> Floats:
    """`x`, with the scatter inside the groups made nearly round. Sure rows count the most."""
    weights: NDArray[np.floating] = shares**3
    masses = weights.sum(0)[:, None]
    means = weights.T @ x / masses
    scatter = (x * weights.sum(1, keepdims=True)).T @ x - (means * masses).T @ means
    spreads, axes = np.linalg.eigh(scatter)
    return x @ (axes / np.sqrt(0.7 * spreads + 0.3 * spreads.mean()))


def _closeness(shares: Floats) -> Floats:
    """1 where a row's two likeliest groups tie, and 0 where one has it all."""
    ranked = np.sort(np.pad(shares, ((0, 0), (1, 0))))  # a lone group has a rival of 0
    return 1 - ranked[:, -1] + ranked[:, -2]
