"""The process that compiles the sampler and umap-learn on a new install, so that nobody waits."""

import sys
from pathlib import Path
from subprocess import Popen

import psutil

from ..caching import last_result
from ..errors import report
from ..grouping.compiling import cache_folder, can_keep_in
from ..grouping.posterior import load_sampler
from ..map import umap_layout
from ..store.locks import holding
from .processes import start_errand

_started: list[Popen[bytes]] = []


@last_result
def start() -> None:
    """Only the first call in a process does anything. The compiler ends by itself."""
    if umap_layout.is_compiled():
        return
    if can_keep_in(folder := cache_folder()):
        _started.append(start_errand("jobs.umap_compiler", folder))
        advice = "umap-learn is being compiled in the background, which takes about a minute."
    else:
        advice = f'"{folder}" is not a private folder to write in. Set NUMBA_CACHE_DIR to one.'
    report([f"Maps are drawn roughly, by t-SNE, until UMAP is ready. {advice}"])


def stop() -> None:
    """What has been compiled so far is kept."""
    for compiler in _started:
        compiler.terminate()


def main(folder: Path) -> None:
    psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS if sys.platform == "win32" else 19)
    with holding(folder / "umap.lock", wait=False) as is_only_compiler:
        if is_only_compiler:
            load_sampler()  # first, since the first version needs it
            umap_layout.load()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
