"""ACC, NMI and ARI against the number of simulated answers.

    python -m benchmarks.accuracy DATA --tier quick

Finished runs are kept under `--out`, so the same command takes up where it stopped.
"""

import argparse
import json
import os
import shutil
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor, as_completed
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from linkwise import Project

from . import datasets, group_report, report
from .ablations import PARTS, ROW_PARTS, without
from .first_versions import first_version, forget_first_versions, keep_pretraining
from .group_peers import GROUP_PEERS, play_group_peer
from .group_scenarios import GROUP_SCENARIOS, LONG, play_groups
from .peers import PEERS, play_peer
from .scenarios import SCENARIOS, Point, play

SMALL = ("digits", "usps", "pendigits", "segment")
EVERY = (*SMALL, "newsgroups3", "beans", "banking77", "letter", "uneven", "mnist", "fashion")
GROUPS = (
    *("hwu64", "hwu64-parents", "banking77", "both", "letter", "fashion", "segment"),
    *("overlapping", "one-column", "injuries", "nhs", "photos"),
)
UNSEEN = ("mice", "cytometry")  # nothing may be tuned on these
_COMPARED = ("pairs", "rows", "rows-tenth-wrong", "mix", *LONG, *GROUP_PEERS)

# For each tier, the sets that each scenario runs on.
TIERS: dict[str, dict[str, tuple[str, ...]]] = {
    "quick": dict.fromkeys(["right-100", "tenth-wrong"], SMALL),
    "defaults": dict.fromkeys(["count-unknown", "count-unknown-tenth-wrong"], EVERY),
    "count-given": dict.fromkeys(["right-100", "tenth-wrong"], EVERY),
    "groups": dict.fromkeys(_COMPARED, GROUPS),
    "unseen": dict.fromkeys(_COMPARED, UNSEEN),
    "one-by-one": dict.fromkeys(["rows-100", "rows-one-by-one"], ("injuries", "photos", "segment")),
    "views": {
        "rows-100": tuple(sorted({name for part in ROW_PARTS.values() for name in part.sets})),
        **{f"rows-100 without {name}": part.sets for name, part in ROW_PARTS.items()},
    },
    "parts": {
        "tenth-wrong": tuple(sorted({name for part in PARTS.values() for name in part.sets})),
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


def _run(names: dict[str, list[str]], seed: int, data: Path, out: Path) -> None:
    """The given scenarios for one seed of sets that have the same rows."""
    for name, scenarios in names.items():
        for scenario in scenarios:
            curve = _curve(name, seed, scenario, data, out)
            record = {"set": name, "seed": seed, "scenario": scenario, "curve": curve}
            _result_file(out, name, seed, scenario).write_text(json.dumps(record))
            print(f"{name}, seed {seed}, {scenario}: ACC {curve[-1]['acc']:.1%}", flush=True)


def _curve(name: str, seed: int, scenario: str, data: Path, out: Path) -> list[Point]:
    """Linkwise starts each from its own copy of a first version."""
    load = datasets.load if scenario in (*PEERS, *GROUP_PEERS) else datasets.load_as_given
    rows, truth = load(name, data, out / "vectors")
    if scenario in PEERS:
        return play_peer(scenario, rows, truth, seed, out / "first" / f"{name}-{seed}.npy")
    if scenario in GROUP_PEERS:
        return play_group_peer(GROUP_PEERS[scenario], rows, truth, seed)
    played, _, part = scenario.partition(" without ")
    # Without the count, even the first version must not have been trained with it.
    count_given = played in SCENARIOS and SCENARIOS[played].count_given
    clusters = len(np.unique(truth)) if count_given else None
    variant = f"-{part}" if part in PARTS and PARTS[part].in_pretraining else ""
    with TemporaryDirectory(dir=out) as scratch, without(part):
        first = first_version(out, name, seed, rows, clusters, variant)
        copy = shutil.copytree(first, Path(scratch, name))
        if played in GROUP_SCENARIOS:
            names = datasets.class_names(name, data)
            return play_groups(Project.open(copy), truth, GROUP_SCENARIOS[played], seed, names)
        curve = play(Project.open(copy), truth, SCENARIOS[played], seed)
        keep_pretraining(copy, first)
        return curve


def _result_file(out: Path, name: str, seed: int, scenario: str) -> Path:
    return out / "runs" / f"{name}-{seed}-{scenario}.json"


def _wanted(options: argparse.Namespace) -> list[tuple[str, int, str]]:
    """The set, seed and scenario of each run."""
    tier = TIERS[options.tier]
    scenarios = options.scenarios or [each for each in tier if each not in LONG]
    if options.long:
        longer = {short: long for long, short in LONG.items()}
        scenarios = [*dict.fromkeys(longer.get(each, each) for each in scenarios)]
    return [
        (name, seed, scenario)
        for seed, name, scenario in product(range(options.seeds), options.sets, scenarios)
        if name in tier[scenario]
        and (seed == 0 or scenario not in GROUP_PEERS or GROUP_PEERS[scenario].is_random)
    ]


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("--tier", choices=TIERS, default="quick")
    parser.add_argument("--out", type=Path, default=Path("build/accuracy"))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--sets", nargs="+", help="only these of the tier's sets")
    parser.add_argument("--scenarios", nargs="+", help="only these of the tier's scenarios")
    parser.add_argument(
        "--long", action="store_true", help="take pairs and rows on to an effort of 600"
    )
    parser.add_argument(
        "--again", action="store_true", help="redo runs, from the cached first versions"
    )
    parser.add_argument(
        "--afresh", action="store_true", help="redo first versions too, but not their pretraining"
    )
    parser.add_argument("--jobs", type=int, default=2, help="processes, of one thread each")
    options = parser.parse_args()
    tier = TIERS[options.tier]
    sets = [*dict.fromkeys(name for names in tier.values() for name in names)]
    for chosen, known in ((options.sets, sets), (options.scenarios, tier)):
        if unknown := [each for each in chosen or () if each not in known]:
            parser.error(f"this tier has no {unknown[0]}, only {', '.join(known)}")
    if options.long and not LONG.keys() <= tier.keys():
        parser.error("this tier has no long scenarios")
    options.sets = options.sets or sets
    return options


def main() -> None:
    options = _options()
    for folder in ("runs", "first"):
        (options.out / folder).mkdir(parents=True, exist_ok=True)
    # Sets with the same rows go to one process, so that only one makes their first version.
    wanted, left = _wanted(options), defaultdict(lambda: defaultdict(list))
    for name, seed, scenario in wanted:
        file = _result_file(options.out, name, seed, scenario)
        if options.afresh and scenario not in (*PEERS, *GROUP_PEERS):
            forget_first_versions(options.out, name, seed)
        if options.again or options.afresh:
            file.unlink(missing_ok=True)  # a rerun that is stopped must not leave old results
        if not file.exists():
            left[datasets.SAME_ROWS.get(name, name), seed][name].append(scenario)

    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
        runs = [
            pool.submit(_run, dict(names), seed, options.data, options.out)
            for (_, seed), names in left.items()
        ]
        for run in as_completed(runs):
            if run.exception():
                print("A run failed. The others go on.", repr(run.exception()), flush=True)
    for run in runs:
        run.result()
    results = report.read(_result_file(options.out, *each) for each in wanted)
    if options.tier in ("one-by-one", "views"):
        print(group_report.variants(results))
        return
    reporter = group_report if options.tier in ("groups", "unseen") else report
    print(reporter.tables(results))
    reporter.plot(results, options.out / f"{options.tier}.png")


if __name__ == "__main__":
    main()
