"""The terms of every method's loss, each a small function of tensors."""

import torch
from torch import Tensor

# Keeps the repulsion of two rows at one spot finite.
_CLOSEST = 0.02
_REPULSION = 5.0
_NEGATIVES = 64


def squared_distances(left: Tensor, right: Tensor) -> Tensor:
    norms = left.square().sum(1, keepdim=True) + right.square().sum(1)
    return torch.addmm(norms, left, right.T, alpha=-2).clamp(min=0)


def log_assignment(z: Tensor, centres: Tensor, sharpness: float = 1.0) -> Tensor:
    """log q, for q_ij ∝ (1 + ‖z_i - μ_j‖²)^-sharpness. The papers' sharpness is 1."""
    return (-sharpness * squared_distances(z, centres).log1p()).log_softmax(1)


def target_distribution(q: Tensor) -> Tensor:
    """DEC's target: p_ij ∝ q_ij² / Σ_i q_ij."""
    weight = q.square() / q.sum(0)
    return weight / weight.sum(1, keepdim=True)


def kl_divergence(p: Tensor, log_q: Tensor) -> Tensor:
    """KL(P‖Q), as a mean over rows."""
    return torch.nn.functional.kl_div(log_q, p, reduction="batchmean")


def distance_term(
    z_a: Tensor, z_b: Tensor, together: Tensor, margin: float, reach: Tensor | float | None = 1.0
) -> Tensor:
    """SDEC's term for each pair, ±‖z_a - z_b‖², in units of margin².

    The push ends at `reach` margins. `None` is the printed form, which has no lower bound.
    """
    distance = (z_a - z_b).square().sum(1) / margin**2
    return torch.where(
        together, distance, -distance if reach is None else (reach**2 - distance).relu()
    )


def membership_term(log_q_a: Tensor, log_q_b: Tensor, together: Tensor, fuzzifier: float) -> Tensor:
    """SC-DEC's term for each pair, ∓Σ_j q_aj^m q_bj^m: lowest when a link shares one cluster."""
    shared = (fuzzifier * (log_q_a + log_q_b)).exp().sum(1)
    return torch.where(together, -shared, shared)


def neighbour_loss(z: Tensor, z_neighbour: Tensor) -> Tensor:
    """UMAP's loss on a batch of graph edges. Some other edges' ends are the negative samples."""
    pull = (z - z_neighbour).square().sum(1).log1p().mean()
    push = (squared_distances(z, z_neighbour[:_NEGATIVES]) + _CLOSEST).reciprocal().log1p()
    return pull + _REPULSION * (push.sum() - push.diagonal().sum()) / push.numel()
