"""ACC, NMI and ARI against the number of simulated answers.

    python -m benchmarks.accuracy DATA --tier quick

Finished runs are kept under `--out`, so the same command takes up where it stopped.
"""

import argparse
import json
import os
import shutil
from concurrent.futures import ProcessPoolExecutor, as_completed
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from linkwise import Project

from . import datasets, report
from .ablations import PARTS, without
from .datasets import Rows
from .peers import PEERS, play_peer
from .scenarios import SCENARIOS, play

SMALL = ("digits", "usps", "pendigits", "segment")
EVERY = (*SMALL, "newsgroups3", "beans", "banking77", "letter", "uneven", "mnist", "fashion")

# For each tier, the sets that each scenario runs on.
TIERS: dict[str, dict[str, tuple[str, ...]]] = {
    "quick": dict.fromkeys(["right-100", "tenth-wrong"], SMALL),
    "defaults": dict.fromkeys(["count-unknown", "count-unknown-tenth-wrong"], EVERY),
    "parts": {
        "tenth-wrong": tuple({name for part in PARTS.values() for name in part.sets}),
        **{f"tenth-wrong without {name}": part.sets for name, part in PARTS.items()},
    },
    "full": {
        **dict.fromkeys(["right", "tenth-wrong", "fifth-wrong", "random"], EVERY),
        **dict.fromkeys(["count-unknown", "count-unknown-tenth-wrong"], EVERY),
        "odd-even": ("digits",),
        "clicks": ("usps", "pendigits"),
        "many-pairs": ("mnist", "fashion"),
        **dict.fromkeys(["sdec", "scdec", *PEERS], SMALL),
    },
}


def first_version(
    out: Path, name: str, seed: int, rows: Rows, clusters: int | None, variant: str = ""
) -> Path:
    """The folder of a project that has been refined once, and never sees the true labels."""
    first = out / "first" / f"{name}-{seed}{variant}{'' if clusters else '-no-count'}"
    if not first.exists():
        first.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=out) as scratch:
            Project.create(Path(scratch, name), rows, clusters=clusters, seed=seed).refine()
            Path(scratch, name).rename(first)
    return first


def _run(name: str, seed: int, scenarios: list[str], data: Path, out: Path) -> None:
    """Every scenario for one set and seed. Each starts from its own copy of a first version."""
    rows, truth = datasets.load(name, data, out / "vectors")
    for scenario in scenarios:
        if scenario in PEERS:
            curve = play_peer(scenario, rows, truth, seed, out / "first" / f"{name}-{seed}.npy")
        else:
            played, _, part = scenario.partition(" without ")
            # Without the count, even the first version must not have been trained with it.
            clusters = len(np.unique(truth)) if SCENARIOS[played].count_given else None
            variant = f"-{part}" if part and PARTS[part].in_pretraining else ""
            with TemporaryDirectory(dir=out) as scratch, without(part):
                first = first_version(out, name, seed, rows, clusters, variant)
                copy = shutil.copytree(first, Path(scratch, name))
                curve = play(Project.open(copy), truth, SCENARIOS[played], seed)
                shutil.copytree(copy / "starts", first / "starts", dirs_exist_ok=True)
        record = {"set": name, "seed": seed, "scenario": scenario, "curve": curve}
        _result_file(out, name, seed, scenario).write_text(json.dumps(record))
        print(f"{name}, seed {seed}, {scenario}: ACC {curve[-1]['acc']:.1%}", flush=True)


def _result_file(out: Path, name: str, seed: int, scenario: str) -> Path:
    return out / "runs" / f"{name}-{seed}-{scenario}.json"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("--tier", choices=TIERS, default="quick")
    parser.add_argument("--out", type=Path, default=Path("build/accuracy"))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--sets", nargs="+", choices=EVERY, default=EVERY)
    parser.add_argument("--scenarios", nargs="+", help="only these of the tier's scenarios")
    parser.add_argument(
        "--again", action="store_true", help="redo runs, from the cached first versions"
    )
    parser.add_argument("--jobs", type=int, default=2, help="processes, of one thread each")
    options = parser.parse_args()
    for folder in ("runs", "first"):
        (options.out / folder).mkdir(parents=True, exist_ok=True)

    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
    files, runs = [], []
    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
        for seed, name in product(range(options.seeds), options.sets):
            wanted = {
                scenario: _result_file(options.out, name, seed, scenario)
                for scenario, sets in TIERS[options.tier].items()
                if name in sets and scenario in (options.scenarios or [scenario])
            }
            files += wanted.values()
            if left := [key for key, file in wanted.items() if options.again or not file.exists()]:
                runs.append(pool.submit(_run, name, seed, left, options.data, options.out))
        for run in as_completed(runs):
            if run.exception():
                print("A run failed. The others go on.", repr(run.exception()), flush=True)
    for run in runs:
        run.result()
    results = report.read(files)
    print(report.tables(results))
    report.plot(results, options.out / f"{options.tier}.png")


if __name__ == "__main__":
    main()
