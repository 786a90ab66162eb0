"""Simulated people answer at once through the real server, while it refines.

python -m benchmarks.load DATA [--people 20] [--minutes 10]

Each client makes the requests that Review makes. It answers about every 2 s, four times a
person's pace. The first is careless, and the others get a tenth wrong.
"""

import random
import secrets
import threading
import time
from argparse import ArgumentParser
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from linkwise import Project
from linkwise.core.experiments.simulation import SimulatedAnswerer
from linkwise.core.records import person_code

from .server import Client, Server

_POLL_SECONDS = 1.0  # as the browser's, with ten or more people present
_THINKING_SECONDS = (1.0, 3.0)
_WRONG, _CARELESS = 0.1, 0.4


class Person:
    def __init__(self, client: Client, name: str, truth: np.ndarray, wrong: float) -> None:
        self._client, self._answerer = client, SimulatedAnswerer(truth, wrong, person_code(name))
        self._rng = random.Random(name)
        self._state: dict[str, Any] = client.sync()["state"]
        self._polled = threading.Event()
        self._queue: list[tuple[int, int]] = []
        self.name = name
        self.answered: list[tuple[int, int]] = []
        self.waits: list[float] = []
        self.versions_seen = 0

    def answer_until(self, end: float) -> None:
        """A wait runs from the key press, so it includes a poll that was under way."""
        due = time.monotonic() + self._rng.uniform(*_THINKING_SECONDS)
        while (now := time.monotonic()) < end:
            time.sleep(min(_POLL_SECONDS, max(due - now, 0)))
            pair = next((each for each in self._queue if each not in self.answered), None)
            if time.monotonic() < due or pair is None:
                self._state = self._client.sync()["state"]
                due = due if pair else time.monotonic() + _POLL_SECONDS
            else:
                self._answer(*pair)
                self.waits.append(time.monotonic() - due)
                due = time.monotonic() + self._rng.uniform(*_THINKING_SECONDS)
            self._polled.set()

    def fetch_until(self, end: float) -> None:
        layout, situation, rows = None, None, set[int]()
        while time.monotonic() < end:
            self._polled.wait(_POLL_SECONDS)
            self._polled.clear()
            if situation != (situation := (self._state["layout"], self._client.digest)):
                queue = [(each["a"], each["b"]) for each in self._client.get("questions")]
                if new := {row for pair in queue for row in pair} - rows:
                    self._client.get("items", rows=",".join(map(str, new)))
                rows, self._queue = rows | new, queue
            if layout != self._state["layout"]:
                layout = self._client.get("layout")["id"]
                self._client.get("advice")
                self.versions_seen += 1

    def _answer(self, a: int, b: int) -> None:
        key, kind = f"{self.name}-{len(self.answered)}", self._answerer.kind(a, b)
        action = {"type": "answer", "a": a, "b": b, "kind": kind, "key": key}
        reply = self._client.sync(action | {"insist": False})  # as Review sends a suggested pair
        assert (reply["acknowledged"], reply["refusals"]) == ([key], [])
        self._state = reply["state"]
        self.answered.append((a, b))


def run(home: Path, name: str, truth: np.ndarray, people: int, seconds: float) -> dict[str, str]:
    token = secrets.token_urlsafe()
    with Server(home, env={"LINKWISE_TOKEN": token}) as server:
        team = []
        for number in range(people):
            person = f"simulated {number}"
            client = Client(server, name, server.sign_in(name=person, token=token))
            team.append(Person(client, person, truth, _WRONG if number else _CARELESS))
        end, memory = time.monotonic() + seconds, []
        with ThreadPoolExecutor(2 * people) as threads:
            work = [threads.submit(f, end) for p in team for f in (p.answer_until, p.fetch_until)]
            for _ in range(10):
                time.sleep(seconds / 10)
                memory.append((server.process.memory_info().rss, server.memory()))
        for each in work:
            each.result()
    return _findings(Project.open(home / name), team, np.array(memory) / 1e6)


def _findings(project: Project, team: list[Person], memory: np.ndarray) -> dict[str, str]:
    answers, agreement = project.answers(), project.agreement()
    stored = Counter(zip(answers["by"], answers["a"], answers["b"], strict=True))
    assert stored == Counter((each.name, *pair) for each in team for pair in each.answered)
    waits = 1000 * np.concatenate([each.waits for each in team])
    rates = project.people().set_index("by")["error_rate"]
    careless, others = rates[team[0].name], rates.drop(team[0].name)
    return {
        "Answers, each stored once": f"{len(waits):,}",
        "Wait in ms: median, 95%, 99%, most": _listed(np.percentile(waits, [50, 95, 99, 100])),
        "Acknowledged within 300 ms": f"{np.mean(waits <= 300):.1%}",
        "Refinements": f"{len(project.history()) - 1}",
        "Fewest maps that a client saw": f"{min(each.versions_seen for each in team)}",
        "Server's MB, at each tenth of the run": _listed(memory[:, 0]),
        "With the worker's": _listed(memory[:, 1]),
        "Answers that were second opinions": f"{answers.duplicated(['a', 'b']).mean():.1%}",
        "Krippendorff's alpha": f"{agreement.alpha:.2f}, on {agreement.pairs} pairs",
        "Estimated mistakes of the careless one": f"{careless:.0%}",
        "Of the others": f"{others.min():.0%} to {others.max():.0%}",
        "ACC at the start and the end": _listed(100 * project.history()["acc"].iloc[[0, -1]], 1),
    }


def _listed(values: np.ndarray, digits: int = 0) -> str:
    return ", ".join(f"{each:.{digits}f}" for each in values)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with usps.npz")
    parser.add_argument("--people", type=int, default=20)
    parser.add_argument("--minutes", type=float, default=10)
    options = parser.parse_args()
    images, truth = (np.load(options.data / "usps.npz")[name] for name in "xy")
    with TemporaryDirectory() as home:
        Project.create(Path(home, "usps"), images, clusters=10, label=truth).refine()
        found = run(Path(home), "usps", truth, options.people, 60 * options.minutes)
    for what, figure in found.items():
        print(f"{what:<42}{figure}")


if __name__ == "__main__":
    main()
