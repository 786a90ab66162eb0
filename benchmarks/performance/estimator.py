"""Times `GuidedClustering` on the best device. It needs neither Streamlit nor Plotly.

python -m benchmarks.performance.estimator [DATA]

Without `DATA`, it runs on enlarged, shifted copies of scikit-learn's digits, as many as MNIST has.
"""

from argparse import ArgumentParser
from pathlib import Path
from time import perf_counter

import numpy as np
from sklearn.datasets import load_digits

from linkwise import GuidedClustering
from linkwise.core.experiments.simulation import SimulatedAnswerer
from linkwise.core.metrics import accuracy
from linkwise.core.model.devices import describe_device, resolve_device

from .figures import report, spread


def _like_mnist(rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    digits = load_digits()
    drawn, images = rng.integers(len(digits.target), size=rows), np.zeros((rows, 28, 28), np.uint8)
    for image, digit in zip(images, digits.images[drawn], strict=True):
        top, left = rng.integers(1, 4, size=2)
        noisy = (15 * digit * rng.uniform(0.6, 1, (8, 8))).repeat(3, 0).repeat(3, 1)
        image[top : top + 24, left : left + 24] = noisy
    return images, digits.target[drawn]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="the folder with mnist.npz")
    parser.add_argument("--rows", type=int, default=70_000)
    options, rng = parser.parse_args(), np.random.default_rng(0)
    if options.data:
        x, truth = (np.load(options.data / "mnist.npz")[name][: options.rows] for name in "xy")
    else:
        x, truth = _like_mnist(options.rows, rng)
    report("Device", describe_device(resolve_device("auto")))
    estimator, waits = GuidedClustering(10, random_state=0, warm_start=True), []
    for what, rows in (("Cold start, on 500 rows", x[:500]), ("First clusters", x)):
        began = perf_counter()
        (estimator if rows is x else GuidedClustering(10)).fit(rows)
        report(what, f"{perf_counter() - began:.2f} s")
    answers = SimulatedAnswerer(truth).answer_random_pairs(100, seed=0)
    for count in range(20, 101, 20):
        must, cannot = answers[:count].same_and_different()
        began = perf_counter()
        estimator.fit(x, must_link=must, cannot_link=cannot)
        waits.append(perf_counter() - began)
    report("A warm refinement", spread(waits, "s", 2))
    report("ACC", f"{accuracy(truth, estimator.labels_):.1%}")


if __name__ == "__main__":
    main()
