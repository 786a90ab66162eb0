"""The worker process. It prints its device, and runs until its standard input closes."""

import os
import sys
import threading
from pathlib import Path

from .loop import Worker


def main(home: Path) -> None:
    # The supervisor reads one line only, so anything else that is printed goes to standard error.
    to_supervisor = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    worker = Worker(home)
    threading.Thread(target=_exit_with_supervisor, args=(worker,), daemon=True).start()

    from ..model.devices import describe_device, resolve_device  # slow: torch

    with to_supervisor:
        print(describe_device(resolve_device("auto")), file=to_supervisor)
    worker.run()


def _exit_with_supervisor(worker: Worker) -> None:
    """The system closes the pipe however the supervisor's process ends, even by SIGKILL."""
    try:
        os.read(0, 1)
        worker.postpone_job()
    finally:
        os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
