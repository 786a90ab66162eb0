"""The one training loop. A method is a loss, a way down and a number of steps."""

import json
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from ..errors import DivergedError
from ..records import Arrays, Progress, section
from .networks import to_array, to_tensor
from .optimiser import Descent, Optimiser
from .small_steps import quickened

BATCH_ROWS = 256
_REPORT_EVERY = 20
_PROBE_EVERY = 100
_LEAST_GAIN = 0.02  # as a share of the loss, over the last three probes
_WINDING_DOWN = 1.5  # times the steps so far, in which an annealed rate falls to zero


class Training:
    """One descent. `generators` are those that its loss draws from."""

    def __init__(
        self, parameters: list[Tensor], descent: Descent, generators: Sequence[np.random.Generator]
    ) -> None:
        self.step = 0
        self._parameters, self._descent, self._generators = parameters, descent, generators
        self._optimiser = Optimiser(parameters, descent)

    def run(
        self, loss_at: Callable[[int], Tensor | None], steps: int, stage: str, progress: Progress
    ) -> None:
        """Descend `loss_at(step)` until it gives `None` or the steps run out.

        `progress` is called between steps, when `arrays` holds all that is needed to go on.
        """

        def take_step() -> Tensor | None:
            return None if (loss := loss_at(self.step)) is None else self._optimiser.descend(loss)

        self._run(take_step, steps, stage, progress)

    def run_on_batches(
        self,
        loss_of: Callable[[Tensor], Tensor],
        batches: Iterator[Tensor],
        steps: int,
        stage: str,
        progress: Progress,
        probe: Callable[[], Tensor] | None = None,
    ) -> None:
        """As `run`, and far quicker for a small network. The batches must all have one shape.

        `probe` gives the loss on fixed rows. Once that has levelled off, the training winds down.
        """
        device = self._parameters[0].device
        with quickened(lambda batch: self._optimiser.descend(loss_of(batch)), device) as step:
            self._run(lambda: step(next(batches)), steps, stage, progress, probe)

    def _run(
        self,
        take_step: Callable[[], Tensor | None],
        steps: int,
        stage: str,
        progress: Progress,
        probe: Callable[[], Tensor] | None = None,
    ) -> None:
        probed: list[float] = []
        while self.step < steps:
            if probe is not None and self.step % _PROBE_EVERY == 0:
                with torch.no_grad():
                    probed.append(probe().item())
                if _has_levelled_off(probed):
                    steps, probe = min(steps, int(_WINDING_DOWN * self.step)), None
            if self.step % _REPORT_EVERY == 0:
                progress(stage, self.step / steps)
            self._optimiser.set_rate(self._descent.rate_at(self.step, steps))
            if (loss := take_step()) is None:
                break
            self.step += 1
            if self.step % _REPORT_EVERY == 0:
                check_finite(loss)
        check_finite(*self._parameters)

    def arrays(self) -> Arrays:
        generators = json.dumps([rng.bit_generator.state for rng in self._generators])
        saved = {
            "step": np.array([self.step]),
            "generators": np.frombuffer(generators.encode(), np.uint8),
        }
        for index, values in enumerate(self._parameters):
            saved[f"parameter.{index}"] = to_array(values)
            for name, moment in self._optimiser.state[index].items():
                saved[f"optimiser.{index}.{name}"] = to_array(moment)
        return saved

    def restore(self, saved: Arrays) -> None:
        self.step = saved["step"].item()
        states = json.loads(saved["generators"].tobytes())
        for rng, state in zip(self._generators, states, strict=True):
            rng.bit_generator.state = state
        for index, values in enumerate(self._parameters):
            with torch.no_grad():
                values.copy_(to_tensor(saved[f"parameter.{index}"], values.device))
            for name, moment in section(saved, f"optimiser.{index}").items():
                self._optimiser.state[index][name] = to_tensor(moment, values.device)


def _has_levelled_off(losses: list[float]) -> bool:
    return len(losses) > 3 and min(losses[-3:]) > (1 - _LEAST_GAIN) * min(losses[:-3])


def check_finite(*tensors: Tensor) -> None:
    if not all(values.isfinite().all() for values in tensors):
        raise DivergedError("Training diverged. Lower the pairs' weights or the learning rate.")


def draw_rows(x: Tensor, count: int, rng: np.random.Generator) -> Tensor:
    """A batch of row numbers, drawn with replacement."""
    return to_tensor(rng.integers(len(x), size=min(count, len(x))), x.device)
