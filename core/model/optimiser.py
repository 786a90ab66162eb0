"""Adam and SGD by PyTorch's functions. Its classes would import its compiler, for seconds."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor
from torch.optim.adamw import adamw
from torch.optim.sgd import sgd

# No weight that a user sets can then throw the network far in one step.
LARGEST_GRADIENT = 5.0


@dataclass(frozen=True)
class Descent:
    """An optimiser, and how its rate changes."""

    optimiser: Literal["sgd", "adam"]
    rate: float
    momentum: float = 0.9  # Adam's β₁
    decay_every: int | None = None  # steps, after which the rate falls to a tenth
    anneal: bool = False  # the rate rises over the first tenth of the steps, then falls to zero
    weight_decay: float = 0.0  # as in AdamW, which without it is Adam
    largest_gradient: float | None = LARGEST_GRADIENT

    def rate_at(self, step: int, steps: int) -> float:
        if self.anneal:
            return self.rate * min(10 * (step + 1) / steps, (1 - step / steps) / 0.9, 1)
        return self.rate * 0.1 ** (step // self.decay_every) if self.decay_every else self.rate


class Optimiser:
    """`state` has each parameter's moments, under PyTorch's names, which checkpoints use."""

    def __init__(self, parameters: list[Tensor], descent: Descent) -> None:
        self.parameters, self._descent = parameters, descent
        self.state: list[dict[str, Tensor]] = [{} for _ in parameters]
        # A recorded step reads the rate from the device.
        self._rate, self._rate_on_device = descent.rate, parameters[0].new_tensor(descent.rate)

    def set_rate(self, rate: float) -> None:
        self._rate = rate
        self._rate_on_device.fill_(rate)

    def descend(self, loss: Tensor) -> Tensor:
        """One step, for the parameters that `loss` depends on. It waits for nothing."""
        found = torch.autograd.grad(loss, self.parameters, allow_unused=True)
        used = [place for place, gradient in enumerate(found) if gradient is not None]
        parameters, states = [self.parameters[at] for at in used], [self.state[at] for at in used]
        gradients = [found[at].contiguous() for at in used]
        with torch.no_grad():
            if self._descent.largest_gradient is not None:
                _clip(gradients, self._descent.largest_gradient)
            step = self._sgd if self._descent.optimiser == "sgd" else self._adam
            step(parameters, gradients, states)
        return loss.detach()

    def _sgd(
        self, parameters: list[Tensor], gradients: list[Tensor], states: list[dict[str, Tensor]]
    ) -> None:
        sgd(
            parameters,
            gradients,
            [*_moments("momentum_buffer", parameters, states)],
            weight_decay=0,
            momentum=self._descent.momentum,
            lr=self._rate,
            dampening=0,
            nesterov=False,
            maximize=False,
        )

    def _adam(
        self, parameters: list[Tensor], gradients: list[Tensor], states: list[dict[str, Tensor]]
    ) -> None:
        adamw(
            parameters,
            gradients,
            _moments("exp_avg", parameters, states),
            _moments("exp_avg_sq", parameters, states),
            [],
            _moments("step", [self._rate_on_device] * len(states), states),
            fused=True,
            amsgrad=False,
            beta1=self._descent.momentum,
            beta2=0.999,
            lr=self._rate_on_device if self._rate_on_device.is_cuda else self._rate,
            weight_decay=self._descent.weight_decay,
            eps=1e-8,
            maximize=False,
        )


def _moments(name: str, shaped_like: list[Tensor], states: list[dict[str, Tensor]]) -> list[Tensor]:
    for like, state in zip(shaped_like, states, strict=True):
        if name not in state:
            state[name] = torch.zeros_like(like)
    return [state[name] for state in states]


def _clip(gradients: list[Tensor], largest: float) -> None:
    """As `clip_grad_norm_`, which on a CPU takes several times as long."""
    flat = [each.view(-1) for each in gradients]
    norm = torch.stack([each @ each for each in flat]).sum().sqrt()
    scale = (largest / (norm + 1e-6)).clamp(max=1)
    for each in flat:
        each.mul_(scale)
