"""The part that runs on a Dask worker. The scheduler imports it too, so it stays light."""

import asyncio
import hashlib
import pickle
import time
from functools import cache
from pathlib import Path

from distributed import get_worker

from ...errors import LinkwiseError

# One for all tasks, because the scheduler keeps the last events of every topic for good.
PROGRESS_TOPIC = "linkwise-progress"
_REPORT_SECONDS = 0.1


@cache
def code_digest() -> str:
    """Stricter than the version number, which two checkouts can share."""
    files = sorted(Path(__file__).parents[2].rglob("*.py"), key=lambda file: file.parts)
    return hashlib.sha256("".join(file.read_text("utf-8") for file in files).encode()).hexdigest()


async def introduce() -> tuple[str, str, str]:
    """In a thread, so that the worker stays in touch while PyTorch loads."""
    return await asyncio.to_thread(_introduce)


def _introduce() -> tuple[str, str, str]:
    from ...model.devices import describe_device, resolve_device

    device = resolve_device("auto")
    return code_digest(), device.type, describe_device(device)


def perform(pickled: bytes, /, **shared: object) -> object:
    """The work comes as bytes, so that the scheduler need not load PyTorch to pass it on."""
    worker = get_worker()
    key = worker.get_current_task()
    state = worker.state.tasks[key]
    last_stage, next_report = "", 0.0

    def progress(stage: str, fraction: float) -> None:
        nonlocal last_stage, next_report
        # Dask cannot stop a thread. It only marks the task, also when the client has died.
        if state.state == "cancelled":
            raise LinkwiseError("Nobody is waiting for this any more.")
        if stage != last_stage or time.monotonic() >= next_report:
            worker.log_event(PROGRESS_TOPIC, (key, stage, float(fraction)))
            last_stage, next_report = stage, time.monotonic() + _REPORT_SECONDS

    return pickle.loads(pickled)(progress=progress, **shared)
