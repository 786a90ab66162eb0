"""Each feature at the usual size and at ten times that, in Python, the command line and the app.

The texts are the injury reports and, for the larger size, halves of two such reports of one class.
They are encoded by TF-IDF, so that no encoder's time hides the rest. The answers are simulated.
"""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page

from linkwise import Project

from .app import wait_for
from .figures import record, seconds_of

_ANSWERS = 100
_SCREENS = {
    "Map": ("", ".lw-map[data-stage=umap]"),
    "Review": ("review", ":is(.lw-chooser, .lw-pair)[data-rows]:not([data-rows=''])"),
    "Groups": ("groups", ".lw-tile"),
    "Progress": ("progress", ".lw-overall"),
}


def time_all(data: Path, page: Page, url: str, home: Path, scratch: Path) -> None:
    reports = pd.read_csv(data / "mine_injuries.csv", keep_default_na=False)[["text", "label"]]
    for table in (reports, _recombined(reports, 10)):
        name = f"{len(table)} texts"
        _in_python(name, table, home / name, scratch)
        _in_a_shell(name, table, home / name, scratch)
        _in_the_app(name, page, url)


def _recombined(reports: pd.DataFrame, times: int) -> pd.DataFrame:
    table = pd.concat([reports] * times, ignore_index=True)
    others = table.groupby("label")["text"].transform(np.random.default_rng(0).permutation)
    halves = zip(table["text"].str.split(), others.str.split(), strict=True)
    return table.assign(text=[" ".join(a[: len(a) // 2] + b[len(b) // 2 :]) for a, b in halves])


def _in_python(name: str, table: pd.DataFrame, folder: Path, scratch: Path) -> None:
    def timed(what: str, call: Callable[..., object], *arguments: object) -> None:
        record(f"{name}: Python, {what}", seconds_of(call, *arguments))

    truth = table["label"]
    timed("create", partial(Project.create, folder, table[["text"]], text_encoder="tfidf"))
    project = Project.open(folder)
    timed("the first version", project.refine)
    project.list_groups([*truth.unique()], closed=True)
    timed("a codebook's version", project.refine)
    timed("a search", project.search, '"left knee" OR ankle* -right')
    timed("25 questions", project.group_questions, 25)
    project.assign(range(_ANSWERS), [*truth[:_ANSWERS]])
    project.refine()
    project.assign(_ANSWERS, truth[_ANSWERS])
    timed("an answer's version", project.refine)
    timed("25 checks", project.check_questions, 25)
    for row in project.spot_check_rows(_ANSWERS):
        project.spot_check(row, truth[row])
    timed("accuracy and shares", lambda: (project.accuracy(), project.shares()))
    label_of = dict(zip(table["text"], truth, strict=True))

    def read_at_once(texts: list[str], _groups: object) -> list[str]:
        return [label_of.get(each, truth[0]) for each in texts]

    timed("100 rows by an instant assistant", partial(project.assist, read_at_once, rows=_ANSWERS))
    timed("a report with its map", project.export_report, scratch / f"{name}.html")
    timed("saving the model", project.save_model, scratch / f"{name}.linkwise")


def _in_a_shell(name: str, table: pd.DataFrame, folder: Path, scratch: Path) -> None:
    table[["text"]].to_csv(rows := scratch / "rows.csv", index=False)
    table[["text"]][:1].to_csv(one := scratch / "one.csv", index=False)
    model, out = scratch / f"{name}.linkwise", scratch / "out.csv"
    for what, words in {
        "refine": ["refine", folder],
        "export": ["export", folder, out],
        "a report": ["export", folder, scratch / "out.html", "--what=report"],
        "apply to as many rows": ["apply", model, rows, out],
        "apply to one row": ["apply", model, one, out],
    }.items():
        run = partial(subprocess.run, check=True, capture_output=True)
        seconds = seconds_of(run, [sys.executable, "-m", "linkwise", *words])
        record(f"{name}: command, {what}", seconds)


def _in_the_app(name: str, page: Page, url: str) -> None:
    def open_screen(path: str, ready: str) -> None:
        page.goto(f"{url}/{path}?project={name}")
        wait_for(page, ready)

    def search() -> None:
        page.get_by_role("searchbox", name="Search").fill('"left knee" OR ankle* -right')
        wait_for(page, ".lw-found mark")

    def ask_for_checks() -> None:
        page.locator("[data-ask=checks]").click()
        wait_for(page, ".lw-check:not([hidden]) .lw-check-note")

    for screen, place in _SCREENS.items():
        record(f"{name}: app, opening {screen}", seconds_of(open_screen, *place))
        if screen == "Map":
            page.locator(".lw-toolbar").get_by_role("button", name="Find").click()
            record(f"{name}: app, a search", seconds_of(search))
        if screen == "Review":
            record(f"{name}: app, the first check", seconds_of(ask_for_checks))
