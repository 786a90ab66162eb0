"""An experiment's process. It runs until it is done or cancelled, or its standard input closes."""

import os
import sys
import threading
import time
from pathlib import Path

from ..jobs.processes import exit_with_parent, parents_dask, pipes_of_parent
from ..store.locks import holding
from .folder import CANCEL_MARK, DESIGN_FILE, LOCK_FILE, Experiment

_POLL_SECONDS = 0.1


def main(folder: Path) -> None:
    from_parent, to_parent = pipes_of_parent()
    with holding(folder / LOCK_FILE):
        with to_parent:
            print("started", file=to_parent)
        exit_with_parent(from_parent)
        threading.Thread(target=_exit_when_unwanted, args=[folder], daemon=True).start()

        from .running import run  # slow: torch

        with parents_dask():
            run(Experiment(folder))


def _exit_when_unwanted(folder: Path) -> None:
    """Every write is atomic, so it can stop anywhere, also where nothing reports progress."""
    while (folder / DESIGN_FILE).exists() and not (folder / CANCEL_MARK).exists():
        time.sleep(_POLL_SECONDS)
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
