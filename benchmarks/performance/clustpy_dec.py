"""Times ClustPy's DEC. It runs in ClustPy's own environment, and prints JSON.

python clustpy_dec.py USPS_FILE EPOCHS
"""

import json
import sys
from statistics import median
from time import perf_counter

import numpy as np
from clustpy.deep import DEC


def main() -> None:
    x, epochs = np.load(sys.argv[1])["x"], int(sys.argv[2])
    x = (x.reshape(len(x), -1) / x.max()).astype(np.float32)

    def seconds(pretraining: int, clustering: int) -> float:
        began = perf_counter()
        DEC(10, pretrain_epochs=pretraining, clustering_epochs=clustering, random_state=0).fit(x)
        return perf_counter() - began

    seconds(1, 1)  # warms it up
    base = seconds(1, 1)
    pretraining = (seconds(1 + epochs, 1) - base) / epochs
    clustering = median((seconds(1, 1 + epochs) - seconds(1, 1)) / epochs for _ in range(3))
    usual = DEC(10)
    phase = usual.clustering_epochs * clustering
    whole = base + (usual.pretrain_epochs - 1) * pretraining + phase - clustering
    print(json.dumps({"epoch": clustering, "clustering phase": phase, "whole fit": whole}))


if __name__ == "__main__":
    main()
