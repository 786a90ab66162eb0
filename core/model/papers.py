"""DEC, IDEC, SDEC and SC-DEC, weighted for a person's few answers."""

from collections.abc import Mapping

import numpy as np
import torch
from sklearn.cluster import KMeans
from torch import Tensor

from ..records import Answers, Method, Progress
from .losses import distance_term, kl_divergence, membership_term, target_distribution
from .networks import ClusterNetwork, Perceptron, to_array, to_tensor
from .pairs import PairBatch, centre_spacing
from .training import BATCH_ROWS, adam, train

DEFAULTS: Mapping[str, float] = {"steps": 256, "lambda": 0.5, "gamma": 1.0, "fuzzifier": 1.5}
_SOFT_WEIGHT = 0.3
_REFRESH_EVERY = 128
_SETTLED_SHARE = 0.001
_IDEC_KL_WEIGHT = 0.1
# Two rows can be a whole margin apart and still be nearest to one centre.
_REACH_IN_ONE_CLUSTER = 4.0


def start_centres(
    encoder: Perceptron, x: Tensor, clusters: int, rng: np.random.Generator
) -> ClusterNetwork:
    """k-means on the embedding, the best of 20 by its own cost."""
    kmeans = KMeans(clusters, n_init=20, random_state=int(rng.integers(2**31)))
    centres = kmeans.fit(to_array(encoder.embed(x))).cluster_centers_
    return ClusterNetwork(encoder, to_tensor(centres, x.device), sharpness=1.0)


def train_as_published(
    method: Method,
    network: ClusterNetwork,
    decoder: Perceptron | None,
    x: Tensor,
    answers: Answers,
    overrides: Mapping[str, float],
    rng: np.random.Generator,
    progress: Progress,
) -> None:
    """Train in place. Only IDEC has a `decoder`."""
    chosen = {**DEFAULTS, **overrides}
    answers = answers[answers.decided & (method in ("sdec", "scdec"))]
    # One answer must be felt, and a thousand must not drown the clustering term.
    weights = np.where(answers.hard, 1.0, _SOFT_WEIGHT) / max(len(answers), 1) ** 0.5
    margin = centre_spacing(network.centres)
    target, labels = torch.empty(0), np.full(len(x), -1)

    def pair_loss() -> Tensor:
        pairs = PairBatch.draw(answers, weights, rng, x.device)
        z = network.encoder(x[pairs.ends])
        if method == "sdec":
            z_a, z_b = z.chunk(2)
            cluster_a, cluster_b = network.log_q(z).argmax(1).chunk(2)
            reach = torch.where(cluster_a == cluster_b, _REACH_IN_ONE_CLUSTER, 1.0)
            terms = chosen["lambda"] * distance_term(z_a, z_b, pairs.together, margin, reach)
        else:
            log_q_a, log_q_b = network.log_q(z).chunk(2)
            shared = membership_term(log_q_a, log_q_b, pairs.together, chosen["fuzzifier"])
            terms = chosen["gamma"] * shared
        return pairs.weight @ terms

    def loss_at(step: int) -> Tensor | None:
        nonlocal target, labels
        if step % _REFRESH_EVERY == 0:
            q = network.assign(x)[1]
            changed, labels = np.mean(q.argmax(1) != labels), q.argmax(1)
            if changed < _SETTLED_SHARE and answers.hold_in(labels).all():
                return None
            target = target_distribution(to_tensor(q, x.device))
        rows = to_tensor(rng.integers(len(x), size=min(BATCH_ROWS, len(x))), x.device)
        z = network.encoder(x[rows])
        loss = kl_divergence(target[rows], network.log_q(z))
        if decoder is not None:
            return torch.nn.functional.mse_loss(decoder(z), x[rows]) + _IDEC_KL_WEIGHT * loss
        return loss + pair_loss() if len(answers) else loss

    parameters = network.parameters() + ([] if decoder is None else [*decoder.parameters()])
    if method in ("dec", "sdec"):
        optimiser: torch.optim.Optimizer = torch.optim.SGD(parameters, 0.01, momentum=0.9)
    else:
        optimiser = adam(parameters, 1e-3)
    train(loss_at, optimiser, int(chosen["steps"]), "Training", progress)
