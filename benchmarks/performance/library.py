"""Waits outside the app."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.datasets import load_digits

from linkwise import Project

from .figures import report, seconds_of, spread


def time_help() -> None:
    command = [sys.executable, "-m", "linkwise", "--help"]
    waits = [seconds_of(lambda: subprocess.check_output(command)) for _ in range(5)]
    report("linkwise --help", spread(waits, "s", 2))


def time_published_methods() -> None:
    """On the digits, from one right answer against the clusters to a version that honours it."""
    digits, rng = load_digits(), np.random.default_rng(0)
    same_class = digits.target[:, None] == digits.target
    with TemporaryDirectory() as home:
        project = Project.create(Path(home, "digits"), digits.images, clusters=10)
        for method in ("sdec", "scdec"):
            project.configure(method=method)
            project.refine()
            waits, held = [], 0
            for together in (True, False, True, False):
                labels = project.labels()
                against = (same_class == together) & ((labels[:, None] == labels) != together)
                a, b = rng.choice(np.argwhere(against))
                answered = time.perf_counter()
                answer = project.answer(a, b, "must" if together else "cannot")
                project.refine()
                waits.append(time.perf_counter() - answered)
                held += int(project.answers()["holds"].sum())
                project.retract(answer)
            report(f"One answer under {method}", f"{spread(waits, 's', digits=1)}; {held} held")
