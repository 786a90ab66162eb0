"""The worker's helper process, which draws the maps.

On a new install umap-learn compiles for over a minute. In a thread that would hold the
interpreter lock and stall training, so it happens here while refinements go on without a map.
"""

import logging
import multiprocessing
import os
import threading
import time
from multiprocessing.connection import Connection

from tqdm import tqdm

from ..map import drawing
from ..records import Clustering, Map

_RESTART_SECONDS = 10.0
_COMPILING_SECONDS = 15.0  # an import that takes more processor time than this was compiling

_log = logging.getLogger(__name__)


class Mapper:
    def __init__(self) -> None:
        self._warm = False
        self._start(first=True)

    def is_ready(self) -> bool:
        """Also restarts a process that has ended."""
        if not self._process.is_alive():
            if time.monotonic() - self._started > _RESTART_SECONDS:
                self._start(first=False)
            return False
        self._warm = self._warm or (self._pipe.poll() and self._receive() is True)
        return self._warm

    def draw(self, clustering: Clustering, last: Map | None) -> Map | None:
        """None while the process is warming up, or if it fails."""
        if not self.is_ready():
            return None
        try:
            self._pipe.send((clustering.embedding, clustering.labels, last))
        except OSError:
            return None
        drawn = self._receive()
        return drawn if isinstance(drawn, Map) else None

    def _start(self, first: bool) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, first), daemon=True)
        self._process.start()
        far_end.close()
        self._started = time.monotonic()
        self._warm = False

    def _receive(self) -> object:
        try:
            return self._pipe.recv()
        except (EOFError, OSError):
            return None


def _serve(pipe: Connection, first: bool) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    tqdm.set_lock(threading.RLock())  # umap-learn's bars would make a semaphore, leaked at exit
    drawing.load()
    if first and time.process_time() > _COMPILING_SECONDS:
        return  # the compiler keeps some 300 MB, while a new process just reads its cache
    drawing.warm_up()
    reply: Map | bool = True
    while True:
        try:
            pipe.send(reply)
            request = pipe.recv()
        except (EOFError, OSError):
            return
        try:
            reply = drawing.draw(*request)
        except Exception:
            _log.exception("Could not draw the map")
            reply = False


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)
