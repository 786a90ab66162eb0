"""ClustPy and umap-learn, each warm, and our `dec` on ClustPy's terms."""

import json
import subprocess
from pathlib import Path
from time import perf_counter

import numpy as np

from linkwise import DEC, Autoencoder

from .figures import record

_BATCH_ROWS = 256


def time_clustpy(python: Path, data: Path, epochs: int) -> None:
    script = Path(__file__).with_name("clustpy_dec.py")
    command = [python, "-P", script, data / "usps.npz", str(epochs)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    for what, seconds in json.loads(printed.splitlines()[-1]).items():
        record(f"ClustPy: {what}", seconds)


def time_dec(data: Path, epochs: int) -> None:
    """With ClustPy's network, batch size and optimiser."""
    x = np.load(data / "usps.npz")["x"]
    x, steps = x.reshape(len(x), -1), -(-len(x) // _BATCH_ROWS)
    autoencoder = Autoencoder(layer_steps=0, epochs=1, random_state=0).fit(x)

    def seconds(count: int) -> float:
        began = perf_counter()
        settings = {"optimiser": "adam", "learning_rate": 1e-4, "tol": 0, "random_state": 0}
        DEC(10, autoencoder=autoencoder, max_steps=count * steps, **settings).fit(x)
        return perf_counter() - began

    seconds(1)
    record("dec: epoch", *((seconds(1 + epochs) - seconds(1)) / epochs for _ in range(3)))


def time_umap(data: Path) -> None:
    """By its quicker pipeline, and without a seed, so that it uses every core."""
    from umap import UMAP

    def seconds(x: np.ndarray) -> float:
        began = perf_counter()
        UMAP(low_memory=False, compatibility_layout=False).fit(x)
        return perf_counter() - began

    for name in ("usps", "mnist"):
        x = np.load(data / f"{name}.npz")["x"]
        x = x.reshape(len(x), -1).astype(np.float32)
        seconds(x)  # compiles what data of this size needs
        record(f"umap-learn: {name}", *(seconds(x) for _ in range(3)))
