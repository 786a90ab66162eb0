"""Renews every figure of docs/benchmarks.md but the papers' reproduction.

    python -m benchmarks DATA

Each part's output goes to a file under `--out`. The same command takes up where it stopped.
"""

import argparse
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

_GROUPS = "--sets injuries nhs hwu64 banking77 letter segment overlapping one-column photos fashion"
_ANSWERS = "--scenarios pairs rows rows-tenth-wrong"
_SIMPLER = "--scenarios spreading-relearned logistic --seeds 1"
_METHODS = "--scenarios random sdec scdec cobras cobras-tenth-wrong"
# The accuracy benchmark has two processes of its own. The next ones use its first versions.
_OF_ACCURACY = {
    "groups": f"--tier groups {_GROUPS} {_ANSWERS}",
    "unseen": f"--tier unseen {_ANSWERS}",
    "simpler": f"--tier groups --sets hwu64 banking77 letter segment photos {_SIMPLER}",
    "pairs": "--tier defaults --sets digits segment pendigits uneven",
    "methods": f"--tier full --sets digits segment {_METHODS}",
    "views": "--tier views --sets injuries --seeds 2",
}
_TWO_AT_A_TIME = {
    "finishing": "finishing DATA --out OUT/finishing",
    "assistant": "assistant DATA --out OUT/accuracy",
    "codebook": "codebook DATA --out OUT/accuracy",
    "held-out": "learning DATA --out OUT/accuracy --measures held-out --sets injuries nhs letter",
    "known": "known_labels DATA --vectors VECTORS --no-count --sets pendigits banking77",
    "unusual": "unusual_rows DATA --cache VECTORS --sets pendigits banking77",
    "new-groups": "new_groups DATA --cache VECTORS --sets hwu64 banking77",
    "parents": "parents DATA --vectors VECTORS",
    "advice": "advice DATA --out OUT/advice --sets pendigits",
    "precision": "precision DATA",
    "kills": "kills --kills 20",
    "fuzz": "fuzz --cases 60 --out OUT/fuzz",
    "large-files": "large_files --bytes 250000000",
}
# These measure time, and need the machine to themselves.
_ALONE = {"performance": "performance DATA", "load": "load DATA --minutes 1"}
_PARTS = {
    **{name: f"accuracy DATA --out OUT/accuracy {rest}" for name, rest in _OF_ACCURACY.items()},
    **_TWO_AT_A_TIME,
    **_ALONE,
}
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "NUMBA")}


def _run(name: str, data: Path, out: Path) -> None:
    if (result := out / f"{name}.txt").exists():
        return
    places = {"DATA": data, "OUT": out, "VECTORS": out / "accuracy" / "vectors"}
    module, *words = shlex.split(_PARTS[name])
    for at, (first, _, rest) in enumerate(word.partition("/") for word in words):
        words[at] = str(places[first] / rest) if first in places else words[at]
    print(f"{name}: python -m benchmarks.{module} {shlex.join(words)}", flush=True)
    settings = os.environ | (_ONE_THREAD if name in _TWO_AT_A_TIME else {})
    with (so_far := result.with_suffix(".part")).open("w") as output:
        command = [sys.executable, "-m", f"benchmarks.{module}", *words]
        subprocess.run(command, stdout=output, env=settings, check=True)
    so_far.rename(result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("--out", type=Path, default=Path("build/figures"))
    parser.add_argument("--parts", nargs="+", choices=_PARTS, default=_PARTS)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for names, at_once in ((_OF_ACCURACY, 1), (_TWO_AT_A_TIME, 2), (_ALONE, 1)):
        wanted = [name for name in names if name in options.parts]
        with ThreadPoolExecutor(at_once) as threads:
            runs = [threads.submit(_run, name, options.data, options.out) for name in wanted]
        for run in runs:
            run.result()


if __name__ == "__main__":
    main()
