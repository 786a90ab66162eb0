"""The worker process, which refines the projects that have been opened in the app.

It prints its device, and runs until its standard input closes.
"""

import gc
import logging
import math
import sys
import threading
import time
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import NoReturn, TextIO

from ..errors import LinkwiseError
from ..map import umap_layout
from ..store.locks import holding
from ..store.store import Store, opened_at, opened_folders
from .dask.choice import chosen_dask
from .processes import exit_with_parent, parents_dask, pipes_of_parent
from .refining import refine_holding_lock

_POLL_SECONDS = 0.015
_ROUND_SECONDS = 3.0  # between looks at a project that nothing has written to
_DASK_LOOK_SECONDS = 3.0

_log = logging.getLogger(__name__)


class Worker:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._refining: Store | None = None
        # The next job is most likely the same project's, whose log and data have been read.
        self._last_refined = lru_cache(1)(lambda folder, _opened_at: Store(folder))

    def run(self) -> NoReturn:
        next_round = 0.0
        while True:
            if is_round := time.monotonic() >= next_round:
                next_round = time.monotonic() + _ROUND_SECONDS
            for folder in opened_folders(self._home, math.inf if is_round else _ROUND_SECONDS):
                self._serve(folder)
            time.sleep(_POLL_SECONDS)

    def postpone_job(self) -> None:
        """Have the job under way, if any, start again when the app next runs."""
        if (store := self._refining) is not None:
            store.jobs.postpone()

    def _serve(self, folder: Path) -> None:
        try:
            if Store(folder).jobs.is_due():
                self._refine_if_due(self._last_refined(folder, opened_at(folder)))
        except LinkwiseError:
            pass  # the app shows it, as the job's message or on opening the project
        except Exception:
            _log.exception("Could not refine %s", folder)

    def _refine_if_due(self, store: Store) -> None:
        with holding(store.refinement_lock, wait=False) as taken:
            if taken and store.jobs.is_due():
                self._refining = store
                try:
                    refine_holding_lock(store)
                finally:
                    self._refining = None


def main(home: Path) -> None:
    from_supervisor, to_supervisor = pipes_of_parent()
    worker = Worker(home)
    exit_with_parent(from_supervisor, worker.postpone_job)

    if dask := chosen_dask():
        telling = dask.description, to_supervisor
        threading.Thread(target=_keep_telling, args=telling, daemon=True).start()
    else:
        with to_supervisor:
            print(_own_device(), file=to_supervisor)
    import_module(".snapshot", __package__)  # now, while nobody waits
    if umap_layout.is_compiled():
        umap_layout.load()
    gc.freeze()  # or each full collection would walk through all that the imports have made
    worker.run()


def _own_device() -> str:
    from ..model.devices import describe_device, resolve_device  # slow: torch

    try:
        return describe_device(resolve_device("auto"))
    except LinkwiseError:  # LINKWISE_DEVICE is wrong, as each job's failure will explain
        return "no device"


def _keep_telling(place: Callable[[], str], to_supervisor: TextIO) -> NoReturn:
    """A cluster's workers come and go."""
    while True:
        print(place(), file=to_supervisor, flush=True)
        time.sleep(_DASK_LOOK_SECONDS)


if __name__ == "__main__":
    with parents_dask():
        main(Path(sys.argv[1]))
