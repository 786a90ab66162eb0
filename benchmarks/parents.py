"""How well the suggested parents of HWU64's true groups match its 18 true parents.

python -m benchmarks.parents DATA

The peer is average linkage on the groups' mean vectors, told the true number of parents.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from linkwise import Project
from linkwise.core.records import Floats, Ints

from . import datasets
from .report import mean_and_spread

_ROWS = 3000


def measure(vectors: Floats, truth: Ints, parents: Ints, folder: Path) -> dict[str, float]:
    project, classes = Project.create(folder, vectors), np.unique(truth)
    for each in classes:
        project.assign(truth == each, f"class {each}")
    project.refine()
    firsts = np.unique(truth, return_index=True)[1]
    suggested, true_parents = project.suggested_parents(), parents[firsts]
    ours = [suggested.get(each, f"alone {each}") for each in project.labels()[firsts].tolist()]
    means = np.stack([vectors[truth == each].mean(0) for each in classes])
    found = {"Linkwise": ours}
    for metric in ("cosine", "euclidean"):
        merges = linkage(means, "average", metric)
        found[metric] = fcluster(merges, len({*true_parents}), "maxclust")
    scores = {"ARI": adjusted_rand_score, "NMI": normalized_mutual_info_score}
    return {"parents": len({*ours})} | {
        f"{name} {kind}": 100 * score(true_parents, families)
        for name, families in found.items()
        for kind, score in scores.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--vectors", type=Path, default=Path("build/accuracy/vectors"))
    options = parser.parse_args()
    vectors, truth = datasets.load("hwu64", options.data, options.vectors)
    parents, runs = datasets.load("hwu64-parents", options.data, options.vectors)[1], []
    for seed in range(options.seeds):
        rows = np.random.default_rng(seed).permutation(len(truth))[:_ROWS]
        with TemporaryDirectory() as folder:
            given = np.asarray(vectors)[rows], truth[rows], parents[rows]
            runs.append(measure(*given, Path(folder, "project")))
    print(mean_and_spread(runs))


if __name__ == "__main__":
    main()
