"""The one training loop. A method is a loss, an optimiser and a number of steps."""

from collections.abc import Callable

import torch
from torch import Tensor

from ..errors import LinkwiseError
from ..records import Progress

BATCH_ROWS = 256
# No weight that a user sets can then throw the network far in one step.
_LARGEST_GRADIENT = 5.0
_REPORT_EVERY = 20


def train(
    loss_at: Callable[[int], Tensor | None],
    optimiser: torch.optim.Optimizer,
    steps: int,
    stage: str,
    progress: Progress,
    *,
    anneal: bool = False,
) -> None:
    """Descend `loss_at(step)` until it gives `None` or the steps run out.

    With `anneal`, the rate rises over the first tenth of the steps, then falls to zero.
    """
    group = optimiser.param_groups[0]
    peak = group["lr"]
    for step in range(steps):
        if step % _REPORT_EVERY == 0:
            progress(stage, step / steps)
        if anneal:
            group["lr"] = peak * min(10 * (step + 1) / steps, (1 - step / steps) / 0.9, 1)
        loss = loss_at(step)
        if loss is None:
            break
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(group["params"], _LARGEST_GRADIENT)
        optimiser.step()
    if not all(values.isfinite().all() for values in group["params"]):
        raise LinkwiseError("Training diverged. Lower the weights in the expert settings.")


def adam(parameters: list[Tensor], rate: float) -> torch.optim.Optimizer:
    return torch.optim.Adam(parameters, rate, fused=True)
