"""The networks, and their form as plain arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..caching import while_array_lives
from ..grouping.members import means_of, member_matrix
from ..records import Arrays, Floats, Ints, prefixed, section
from .devices import LONGEST_SUM_ON_MPS, chunk_rows, in_low_precision
from .losses import log_assignment

_HAS_ONEDNN: bool = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
_MANY_ROWS = 4096  # with fewer the wait is short, and no CPU's own tricks are worth their rounding


def to_tensor(values: NDArray[Any], device: torch.device) -> Tensor:
    """A copy on the device, in single precision if it is of floats."""
    dtype = {"f": torch.float32, "b": torch.bool}.get(values.dtype.kind, torch.int64)
    return torch.tensor(values, dtype=dtype, device=device)


def resident(values: Floats, device: torch.device) -> Tensor:
    """Rows that are only read. A GPU gets them once, and the CPU needs no copy."""
    if device.type == "cpu" and values.dtype == np.float32 and values.flags.writeable:
        return torch.from_numpy(values)
    return _copied_once(values, device)


_copied_once = while_array_lives(to_tensor)


def chunks(x: Tensor) -> tuple[Tensor, ...]:
    return torch.split(x, chunk_rows(2048, 131_072, x.device))


def to_array(values: Tensor) -> NDArray[Any]:
    return values.detach().cpu().numpy().copy()


def group_means(z: Tensor, labels: Ints, ids: Ints) -> Tensor:
    return to_tensor(means_of(member_matrix(labels, ids), to_array(z)), z.device)


class _Rectifier(torch.autograd.Function):
    """ReLU in place. PyTorch's own gradient branches at each value, which is slow on a CPU."""

    @staticmethod
    def forward(context: Any, x: Tensor) -> Tensor:
        context.mark_dirty(x)
        context.save_for_backward(x.relu_())
        return x

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return gradient * context.saved_tensors[0].sign()  # type: ignore[no-any-return]


_rectified: Callable[[Tensor], Tensor] = _Rectifier.apply


class Perceptron:
    """Fully connected layers, with ReLU after all but the last."""

    def __init__(self, layers: Sequence[tuple[Tensor, Tensor]]) -> None:
        self.weights = [weight.requires_grad_() for weight, _ in layers]
        self.biases = [bias.requires_grad_() for _, bias in layers]

    @classmethod
    def fresh(
        cls,
        widths: Sequence[int],
        rng: np.random.Generator,
        device: torch.device,
        spread: float | None = None,
    ) -> Self:
        """Normal weights of that `spread`, or torch's usual ones, without its global generator."""

        def draw(inputs: int, outputs: int) -> tuple[Tensor, Tensor]:
            if spread is None:
                weight = rng.uniform(-1, 1, (outputs, inputs)) / inputs**0.5
                bias = rng.uniform(-1, 1, outputs) / inputs**0.5
            else:
                weight, bias = rng.normal(0, spread, (outputs, inputs)), np.zeros(outputs)
            return to_tensor(weight, device), to_tensor(bias, device)

        return cls([draw(inputs, outputs) for inputs, outputs in pairwise(widths)])

    @classmethod
    def load(cls, arrays: Arrays, device: torch.device) -> Self:
        tensors = {key: to_tensor(values, device) for key, values in arrays.items()}
        depths = range(len(arrays) // 2)
        return cls([(tensors[f"weights.{depth}"], tensors[f"biases.{depth}"]) for depth in depths])

    def arrays(self) -> Arrays:
        parts = {"weights": self.weights, "biases": self.biases}
        return {f"{part}.{at}": to_array(e) for part in parts for at, e in enumerate(parts[part])}

    def parameters(self) -> list[Tensor]:
        return [*self.weights, *self.biases]

    def layer(self, depth: int, x: Tensor) -> Tensor:
        if x.is_mps and max(self.weights[depth].shape) > LONGEST_SUM_ON_MPS:
            raise RuntimeError("The rows have too many columns for Apple's GPU to sum correctly.")
        x = nn.functional.linear(x, self.weights[depth], self.biases[depth])
        return x if depth == len(self.weights) - 1 else _rectified(x)

    def __call__(self, x: Tensor) -> Tensor:
        for depth in range(len(self.weights)):
            x = self.layer(depth, x)
        return x

    def of_rows(self, x: Tensor, rows: Tensor, may_be_rough: bool = False) -> Tensor:
        """`self(x[rows])`. Where a batch repeats the rows of small data, each is encoded once."""
        encode = self._roughly if may_be_rough and len(x) > _MANY_ROWS else self
        if len(x) < len(rows):
            return encode(x).index_select(0, rows)
        return encode(x.index_select(0, rows))

    def _roughly(self, x: Tensor) -> Tensor:
        """With the hidden layers in low precision, whose noise is far less than a batch's."""
        last = len(self.weights) - 1
        with in_low_precision(x.device):
            for depth in range(last):
                x = self.layer(depth, x)
        return self.layer(last, x.float())

    @torch.no_grad()
    def embed(self, x: Tensor) -> Tensor:
        if _HAS_ONEDNN and x.device.type == "cpu" and len(x) > _MANY_ROWS:
            # oneDNN's products are twice as quick as the usual ones on AMD's processors.
            return torch.cat([self(chunk.to_mkldnn()).to_dense() for chunk in chunks(x)])
        return torch.cat([self(chunk) for chunk in chunks(x)])


@dataclass
class ClusterNetwork:
    """An encoder, and one centre a cluster in its embedding."""

    encoder: Perceptron
    centres: Tensor
    sharpness: float

    def __post_init__(self) -> None:
        self.centres = self.centres.detach().clone().requires_grad_()

    @classmethod
    def load(cls, arrays: Arrays, device: torch.device) -> Self:
        encoder = Perceptron.load(section(arrays, "encoder"), device)
        return cls(encoder, to_tensor(arrays["centres"], device), arrays["sharpness"].item())

    def arrays(self) -> Arrays:
        return {
            **prefixed("encoder", self.encoder.arrays()),
            "centres": to_array(self.centres),
            "sharpness": np.array([self.sharpness]),
        }

    def parameters(self) -> list[Tensor]:
        return [*self.encoder.parameters(), self.centres]

    def log_q(self, z: Tensor) -> Tensor:
        return log_assignment(z, self.centres, self.sharpness)

    @torch.no_grad()
    def assign(self, x: Tensor) -> tuple[Floats, Floats]:
        """Every row's embedding, and its membership of each cluster."""
        z = self.encoder.embed(x)
        return to_array(z), to_array(self.log_q(z).exp())
