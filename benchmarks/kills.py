"""Kills the server, the worker and scripts at random moments, and checks that nothing is lost.

python -m benchmarks.kills [--kills 200] [--seed 0]
"""

import multiprocessing
import random
import sqlite3
import threading
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from http.client import HTTPException
from itertools import combinations, count, cycle, islice
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil

from linkwise import Project
from linkwise.core.hosting.workspace import Workspace

from .server import PATIENCE_SECONDS, Client, Server

VICTIMS = ("answering script", "refining script", "worker", "server", "answering script")
_ROWS = 600
_PAIRS = random.Random(0).sample([*combinations(range(_ROWS), 2)], 150_000)
_NUMBERS_A_KILL = 500
_LONGEST_SECONDS = {"answering script": 0.3, "refining script": 1.2, "worker": 0.8, "server": 0.8}


def _answer(number: int) -> dict[str, Any]:
    """Each number is about a pair of its own, so a copy or a loss can be told from the pairs."""
    a, b = _PAIRS[number]
    return {"a": a, "b": b, "kind": "cannot" if (a - b) % 3 else "must", "key": str(number)}


def _script(folder: Path, first: int, refines: bool, receipts: Connection) -> None:
    project = Project.open(folder)
    for number in range(first, first + _NUMBERS_A_KILL // 2):
        project.answer(**_answer(number))
        receipts.send(number)
        if refines:
            project.refine()
    time.sleep(PATIENCE_SECONDS)


class Harness:
    """It refines only on request, so a job that ends after a kill must have been taken up."""

    def __init__(self, server: Server, folder: Path, seed: int) -> None:
        self._server, self._folder, self._rng = server, folder, random.Random(seed)
        self._client = Client(server, folder.name)
        self._firsts = count(0, _NUMBERS_A_KILL)
        self._acknowledged: set[int] = set()
        self._in_doubt: list[int] = []
        self._scripts = multiprocessing.get_context("forkserver")
        self._scripts.set_forkserver_preload(["linkwise.core.jobs.snapshot", __name__])
        self.counts: Counter[str] = Counter()

    def kill(self, victim: str) -> None:
        first, delay = next(self._firsts), self._rng.uniform(0, _LONGEST_SECONDS[victim])
        stop = threading.Event()
        browser = threading.Thread(target=self._keep_answering, args=(first, stop))
        _wait_until(lambda: self._client.sync()["state"]["device"], "a worker runs")
        if victim.endswith("script"):
            receipts, far_end = self._scripts.Pipe(duplex=False)
            given = self._folder, first + _NUMBERS_A_KILL // 2, victim.startswith("ref"), far_end
            (script := self._scripts.Process(target=_script, args=given)).start()
            far_end.close()
            sent, process = [receipts.recv()], psutil.Process(script.pid)
        else:
            jobs = len(self._jobs())
            self._client.sync({"type": "refine", "key": "refine"})
            _wait_until(lambda: len(self._jobs()) > jobs, "the job begins")
            process = self._server.worker() if victim == "worker" else self._server.process
        browser.start()
        time.sleep(delay)
        family = [process, *process.children(recursive=True)]
        process.kill()
        stop.set()
        browser.join()
        _wait_until(lambda: all(map(_has_ended, family)), "no process is left behind")
        if victim.endswith("script"):
            with suppress(EOFError):
                while True:
                    sent.append(receipts.recv())
            self._acknowledged.update(sent)
            self._in_doubt.append(sent[-1] + 1)
        self.counts[f"kills of the {victim}"] += 1
        self._check_answers()
        if victim == "server":
            self._server.process.wait()
            self._server.start()
        self._resend()
        _wait_until(self._has_caught_up, "the interrupted job is taken up")
        self._check_answers()

    def _keep_answering(self, first: int, stop: threading.Event) -> None:
        for number in range(first, first + _NUMBERS_A_KILL // 2):
            if stop.is_set():
                return
            try:
                self._send(number)
            except (OSError, HTTPException):
                self._in_doubt.append(number)
                return

    def _send(self, number: int) -> None:
        reply = self._client.sync({"type": "answer", **_answer(number)})
        assert (reply["acknowledged"], reply["refusals"]) == ([str(number)], [])
        self._acknowledged.add(number)

    def _resend(self) -> None:
        stored = self._stored()
        while self._in_doubt:
            number = self._in_doubt.pop()
            self.counts["answers resent that had been stored"] += _PAIRS[number] in stored
            self._send(number)

    def _stored(self) -> Counter[tuple[int, int]]:
        answers = Project.open(self._folder).answers()
        return Counter(zip(answers["a"], answers["b"], strict=True))

    def _check_answers(self) -> None:
        stored, due = self._stored(), {_PAIRS[number] for number in self._acknowledged}
        assert due <= stored.keys(), f"lost: {due - stored.keys()}"
        assert max(stored.values()) == 1, f"stored twice: {stored.most_common(1)}"
        assert stored.keys() - due <= {_PAIRS[number] for number in self._in_doubt}
        assert due <= {*self._query("backup.db", "SELECT a, b FROM events")}, "not in the backup"
        assert len(Project.open(self._folder).labels()) == _ROWS
        assert not [*self._folder.glob("project.db.old*")], "the database was damaged"
        self.counts["answers acknowledged"] = len(due)

    def _has_caught_up(self) -> bool:
        jobs = self._jobs()
        self.counts["jobs taken up"] = jobs.count("killed") + jobs.count("postponed")
        assert "failed" not in jobs
        versions = len(Project.open(self._folder).history())
        return jobs[-1] == "done" and versions == jobs.count("done")

    def _jobs(self) -> list[str]:
        return [state for (state,) in self._query("project.db", "SELECT state FROM jobs")]

    def _query(self, file: str, query: str) -> list[Any]:
        with closing(sqlite3.connect(self._folder / file, PATIENCE_SECONDS)) as connection:
            return connection.execute(query).fetchall()


def _has_ended(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def _wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 2 * PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"It never came true that {what}."
        time.sleep(0.1)


def run(home: Path, kills: int, seed: int) -> Counter[str]:
    """It raises at the first fault."""
    rng = np.random.default_rng(seed)
    rows = 6 * np.eye(3)[np.arange(_ROWS) % 3] + rng.normal(size=(_ROWS, 3))
    project = Project.create(folder := home / "rows", rows, clusters=3)
    project.configure(overrides={"steps": 40})
    project.refine()
    Workspace(folder).jobs.auto_refine = False
    with Server(home) as server:
        harness = Harness(server, folder, seed)
        for victim in islice(cycle(VICTIMS), kills):
            harness.kill(victim)
        family = server.process.children(recursive=True)
    _wait_until(lambda: all(map(_has_ended, family)), "no process is left behind")
    return harness.counts


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200, choices=range(1, 301), metavar="N")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with TemporaryDirectory() as home:
        for what, number in sorted(run(Path(home), options.kills, options.seed).items()):
            print(f"{what}: {number:,}")
    print("No fault was found.")


if __name__ == "__main__":
    main()
