"""Child processes that end with their parent, and the supervisor that keeps the worker running."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TextIO

from .dask.choice import choosing, chosen_dask

_LAUNCHER = Path(__file__).resolve().with_name("launcher.py")
# The libraries' threads spin while they wait for each other, which makes training many times slower
# whenever the browser or the server has one of their cores. A brief spin saves most wakings.
_SHARE_CORES = {
    "OMP_WAIT_POLICY": "PASSIVE",
    "GOMP_SPINCOUNT": "10000",
    "OPENBLAS_THREAD_TIMEOUT": "16",
}
# glibc would keep the memory that each short-lived thread has freed. And it would hand that of
# arrays back at once, so that the next ones fault in page by page.
_SHARE_MEMORY = {
    "MALLOC_ARENA_MAX": "2",
    "MALLOC_MMAP_THRESHOLD_": str(8 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(32 * 2**20),
}
_RESTART_SECONDS = 1.0
_STOP_SECONDS = 5.0


def start_child(
    module: str, folder: Path, defaults: Mapping[str, str] = {}
) -> subprocess.Popen[bytes]:
    """Run a module or package of `core` on `folder`. The user's environment outranks `defaults`."""
    words = [f"core.{module}", str(folder)]
    if dask := chosen_dask():
        words.append(dask.address)
    return subprocess.Popen(
        [sys.executable, "-P", str(_LAUNCHER), *words],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**_SHARE_CORES, **_SHARE_MEMORY, **defaults, **os.environ},
        # Ctrl-C is for the parent, which then stops its child in order. The flag is for Windows.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def start_errand(module: str, folder: Path) -> subprocess.Popen[bytes]:
    """As `start_child`, for brief work that is worth finishing even if this process ends first."""
    command = [sys.executable, "-P", str(_LAUNCHER), f"core.{module}", str(folder)]
    # Without this process's streams, or whoever reads those would wait for it.
    nothing = subprocess.DEVNULL
    errand = subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing)
    threading.Thread(target=errand.wait, daemon=True).start()
    return errand


def parents_dask() -> AbstractContextManager[object]:
    """In a child: use the scheduler that the parent does, if any."""
    return choosing(sys.argv[2]) if sys.argv[2:] else nullcontext()


def pipes_of_parent() -> tuple[int, TextIO]:
    """The descriptor from the parent, and the line to it, taken off the standard streams.

    Anything else that is printed goes to standard error, so that the parent never reads it.
    Standard input becomes the null device: on Windows, a DLL or a child process that inspects a
    pipe hangs for as long as a thread is reading that pipe (numpy issue 24290).
    """
    from_parent, to_parent = os.dup(0), os.fdopen(os.dup(1), "w", encoding="utf-8")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return from_parent, to_parent


def exit_with_parent(from_parent: int, before_exit: Callable[[], None] = lambda: None) -> None:
    """The system closes the pipe however the parent's process ends, even by SIGKILL."""

    def wait() -> None:
        try:
            os.read(from_parent, 1)
            before_exit()
        finally:
            os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


class Supervisor:
    def __init__(self, home: Path) -> None:
        self._home = Path(home).resolve()
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._device: str | None = None

    def start(self) -> None:
        """Does nothing if the worker is running."""
        with self._lock:
            if self._process is None:
                self._launch()

    def stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process is not None and process.stdin is not None:
            process.stdin.close()
            try:
                process.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def device(self, chosen: str = "auto") -> str | None:
        """What the worker trains on under that choice of device, once the worker has started."""
        return self._device and (
            self._device if chosen == "auto" or chosen_dask() else chosen.upper()
        )

    def _launch(self) -> None:
        self._process = start_child("jobs.worker", self._home)
        threading.Thread(target=self._watch, args=(self._process,), daemon=True).start()

    def _watch(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdout is not None
        with process:
            for line in process.stdout:
                self._device = line.decode().strip()
            process.wait()
        time.sleep(_RESTART_SECONDS)
        with self._lock:
            if self._process is process:
                self._launch()
