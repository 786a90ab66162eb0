"""The connection to a Dask scheduler.

Dask queues the tasks, balances them, and runs them again when a worker dies. It cannot bring back
values that were sent from here, so a task that loses those is submitted again.
"""

import asyncio
import concurrent.futures
import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from typing import Any
from uuid import uuid4
from weakref import WeakKeyDictionary, WeakValueDictionary

import dask
from distributed import Client, Future, KilledWorker

from ...errors import LinkwiseError
from ...records import Progress
from . import task
from .calls import Call, Machine, Shared, T, able, fastest

_CONNECT_SECONDS = 5.0
_POLL_SECONDS = 0.2
_PATIENCE_SECONDS = 60.0  # for a worker to join, or to restart
_AHEAD = 3  # calls for each of the workers' threads that are submitted before they are needed
_MOST_TRIES = 3
_WORKERS_DIED = (
    "Dask workers kept dying on the same work. They may be short of memory: see their logs."
)
_DATASET = "linkwise/"
_DATASETS_KEPT = 8
_LAST_USED = "linkwise-last-used"  # the scheduler lists its datasets by name alone
# Each call's own rows are sent once either way, so Dask's advice to scatter them does not apply.
_NO_ADVICE = {"distributed.admin.large-graph-warning-threshold": "1 TB"}


@dataclass
class _Task:
    """A call that has been handed to Dask."""

    call: Call[Any]
    workers: Sequence[str]  # those that it may run on. None listed means any.
    future: Future[Any]
    outcome: concurrent.futures.Future[Any]  # done once the result has arrived here
    progress: tuple[str, float] = ("Starting on Dask", 0.0)

    def is_stranded(self, present: Sequence[Machine]) -> bool:
        """Dask cannot run it again if its values, or all of its workers, have died."""
        if not self.outcome.done():
            return bool(self.workers) and all(each.address not in self.workers for each in present)
        cancelled = concurrent.futures.CancelledError
        return self.outcome.cancelled() or isinstance(self.outcome.exception(), cancelled)


class Connection:
    """It connects when first needed, and again after the scheduler has been away."""

    def __init__(self, address: str) -> None:
        self.address = address
        self._lock = threading.Lock()
        self._client: Client | None = None
        self._known: dict[str, Machine] = {}
        self._sent: WeakKeyDictionary[Shared, Future[Any]] = WeakKeyDictionary()
        self._tasks: WeakValueDictionary[str, _Task] = WeakValueDictionary()

    def close(self) -> None:
        if self._client is not None:
            self._client.close()

    def workers(self) -> list[Machine]:
        """Those there now. It refuses a cluster where any runs other code than this."""
        with self._talking() as client:
            threads = client.nthreads()
            if new := [address for address in threads if address not in self._known]:
                replies = client.run(task.introduce, workers=new, on_error="return")
                for address, reply in replies.items():
                    if not isinstance(reply, OSError):  # else it has just left
                        _check_code(address, reply)
                        self._known[address] = Machine(address, threads[address], *reply[1:])
        return [self._known[address] for address in threads if address in self._known]

    def description(self) -> str:
        """Where a refinement would run, for the status line."""
        try:
            workers = fastest(self.workers(), "auto")
        except LinkwiseError:
            return f"Dask at {self.address} (unavailable)"
        if not workers:
            return f"Dask at {self.address} (no workers)"
        return f"a {workers[0].description} of Dask at {self.address}"

    def run(self, call: Call[T], device: str, progress: Progress) -> T:
        """On a worker with a GPU, if any has one."""
        (result,) = self._results([call], partial(self._submit, device, progress), device, progress)
        return result

    def map(self, calls: Iterable[Call[T]], device: str, progress: Progress) -> Iterator[T]:
        """The results in order. `progress` follows the earliest call that is left."""
        turns = count()
        return self._results(
            calls, lambda call: self._submit(device, progress, call, next(turns)), device, progress
        )

    def _results(
        self,
        calls: Iterable[Call[T]],
        submit: Callable[[Call[T]], _Task],
        device: str,
        progress: Progress,
    ) -> Iterator[T]:
        """Calls are taken only as there is room for them. If anything raises, all are stopped."""
        remaining, tasks = iter(calls), deque[_Task]()
        try:
            while True:
                threads = sum(each.threads for each in self._wait_for_workers(device, progress))
                tasks.extend(map(submit, islice(remaining, max(_AHEAD * threads - len(tasks), 0))))
                if not tasks:
                    return
                tries = 1
                while not self._wait_for(tasks[0], device, progress):
                    if (tries := tries + 1) > _MOST_TRIES:
                        raise LinkwiseError(_WORKERS_DIED)
                    tasks[0].future.release()
                    tasks[0] = submit(tasks[0].call)
                (first := tasks.popleft()).future.release()
                yield first.outcome.result()
        except KilledWorker:
            raise LinkwiseError(_WORKERS_DIED) from None
        finally:
            for each in tasks:
                each.future.release()  # which stops it

    def _submit(
        self, device: str, progress: Progress, call: Call[Any], turn: int | None = None
    ) -> _Task:
        """Unless some workers are ruled out, Dask may move the task to any of them."""
        key, pickled = f"linkwise-{uuid4().hex}", pickle.dumps(call.work)
        for _ in range(_MOST_TRIES):
            present = self._wait_for_workers(device, progress)
            workers = [w.address for w in (fastest if turn is None else able)(present, device)]
            is_free = len(workers) == len(present)
            if turn is not None:  # or Dask would queue every call behind the features' one copy
                workers = [workers[turn % len(workers)]]
            # These errors mean that a worker left while the values were on their way.
            with self._talking() as client, suppress(OSError, KeyError):
                shared = {n: self._send(client, each, workers) for n, each in call.shared.items()}
                where = {"workers": workers, "allow_other_workers": is_free}
                with dask.config.set(_NO_ADVICE):
                    future = client.submit(task.perform, pickled, key=key, **where, **shared)
                # `result()` would block for good if a worker died between finishing and delivering.
                outcome = asyncio.run_coroutine_threadsafe(_fetch(future), client.loop.asyncio_loop)
                self._tasks[key] = made = _Task(call, [] if is_free else workers, future, outcome)
                return made
        raise LinkwiseError(_WORKERS_DIED)

    def _wait_for(self, first: _Task, device: str, progress: Progress) -> bool:
        """False if it has to be submitted again."""
        while not first.is_stranded(self._wait_for_workers(device, progress)):
            if first.outcome.done():
                return True
            progress(*first.progress)
            concurrent.futures.wait([first.outcome], _POLL_SECONDS)
        return False

    def _wait_for_workers(self, device: str, progress: Progress) -> list[Machine]:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not able(workers := self.workers(), device):
            if time.monotonic() > deadline:
                which = f' with the device "{device}"' if workers else ""
                raise LinkwiseError(
                    f"The Dask scheduler has no worker{which}. "
                    f'Start one: "dask worker {self.address}".'
                )
            progress("Waiting for a Dask worker", 0.0)
            time.sleep(_POLL_SECONDS)
        return workers

    def _send(self, client: Any, shared: Shared, workers: list[str]) -> Future[Any]:
        """Only if no worker has the value already."""
        future: Future[Any] | None = self._sent.get(shared)
        if future is None and shared.name:
            future = client.get_dataset(_DATASET + shared.name, default=None)
        if future is None or not _is_held(client, future):
            # A fresh key, since the scheduler may still be forgetting that of a lost copy.
            (future,) = client.scatter([shared.value], workers=workers, hash=False)
        if shared.name and self._sent.get(shared) is not future:
            _keep_as_newest(client, _DATASET + shared.name, future)
        self._sent[shared] = future
        return future

    @contextmanager
    def _talking(self) -> Iterator[Any]:
        with self._lock:
            if self._client is None or self._client.status != "running":
                self._connect()
            client = self._client
        try:
            yield client
        except OSError as error:
            raise LinkwiseError(
                f'The Dask scheduler at "{self.address}" stopped answering. Check that it is '
                "running, and try again."
            ) from error

    def _connect(self) -> None:
        with suppress(OSError):
            self.close()
        self._client = None
        self._sent.clear()
        self._known.clear()
        try:
            self._client = Client(self.address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # an address, a network and a handshake can each fail
            raise LinkwiseError(
                f'No Dask scheduler answers at "{self.address}" ({error}). Check that it is '
                'running, and give the address that "dask scheduler" prints.'
            ) from error
        self._client.subscribe_topic(task.PROGRESS_TOPIC, self._note_progress)

    def _note_progress(self, event: tuple[float, tuple[str, str, float]]) -> None:
        _, (key, stage, fraction) = event
        if running := self._tasks.get(key):
            running.progress = stage, fraction


def _is_held(client: Any, future: Future[Any]) -> bool:
    try:
        return bool(client.who_has([future]).get(future.key))
    except concurrent.futures.CancelledError:  # its only copy died with a worker
        return False


def _keep_as_newest(client: Any, name: str, future: Future[Any]) -> None:
    """The values that have gone unused for longest make room for it."""
    client.publish_dataset({name: future}, override=True)
    client.set_metadata([_LAST_USED, name], time.time())
    last_used = client.get_metadata([_LAST_USED])
    ours = [each for each in client.list_datasets() if str(each).startswith(_DATASET)]
    for each in sorted(ours, key=lambda each: last_used.get(each, 0))[:-_DATASETS_KEPT]:
        client.unpublish_dataset(each)


async def _fetch(future: Future[Any]) -> Any:
    return await future


def _check_code(address: str, reply: tuple[str, ...] | Exception) -> None:
    if isinstance(reply, Exception):
        problem = f"cannot load this version of Linkwise ({type(reply).__name__}: {reply})"
    elif reply[0] != task.code_digest():
        problem = "has another version of Linkwise"
    else:
        return
    raise LinkwiseError(
        f"The Dask worker at {address} {problem}. Install the same one as here on the scheduler "
        "and every worker, and restart them."
    )
