"""The quick forms of the training's parts, beside the plain ones."""

import numpy as np
import pytest
import torch

from linkwise.core.model.networks import Perceptron
from linkwise.core.model.optimiser import Descent
from linkwise.core.model.training import Training
from linkwise.core.records import no_progress

X = torch.tensor(np.random.default_rng(0).normal(size=(50, 6)), dtype=torch.float32)


def network():
    return Perceptron.fresh([6, 8, 3], np.random.default_rng(0), X.device)


@pytest.mark.parametrize("optimiser", ["adam", "sgd"])
def test_a_descent_is_that_of_pytorchs_own_classes(optimiser):
    ours, plain = network(), network()
    training = Training(ours.parameters(), Descent(optimiser, 0.01), [])
    training.run(lambda _: ours(X).square().sum(), 30, "", no_progress)
    kind, options = (
        (torch.optim.Adam, {}) if optimiser == "adam" else (torch.optim.SGD, {"momentum": 0.9})
    )
    stepper = kind(plain.parameters(), 0.01, **options)
    for _ in range(30):
        stepper.zero_grad()
        hidden = (X @ plain.weights[0].T + plain.biases[0]).relu()
        (hidden @ plain.weights[1].T + plain.biases[1]).square().sum().backward()
        torch.nn.utils.clip_grad_norm_(plain.parameters(), 5)
        stepper.step()
    torch.testing.assert_close(ours.parameters(), plain.parameters(), atol=1e-4, rtol=0)


@pytest.mark.parametrize(("fall", "steps"), [(1.0, 450), (0.9, 700)])
def test_training_winds_down_once_the_probe_levels_off_and_leaves_the_threads(fall, steps):
    encoder, threads = network(), torch.get_num_threads()
    training = Training(encoder.parameters(), Descent("adam", 0.01, anneal=True), [])
    how = "", no_progress, lambda: torch.tensor(fall ** (training.step / 100))
    training.run_on_batches(lambda x: encoder(x).square().mean(), iter([X] * 700), 700, *how)
    assert (training.step, torch.get_num_threads()) == (steps, threads)
    assert torch.tensor(1e-39).mul(1).item() > 0
