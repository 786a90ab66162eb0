"""What an assistant gains, with a language model's recorded answers replayed by a stand-in server.

    python -m benchmarks.assistant DATA

The folder needs `model_labelled.csv`, with the columns file, row and group. The rows that it has of
each file are one project. Every figure is the share of rows with their true name, in %.
"""

import argparse
import logging
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from linkwise import ChatModel, Project
from linkwise.core.project.briefing import row_texts

from .chat_stand_in import ChatStandIn
from .first_versions import first_version
from .report import mean_and_spread

FILES = {"injuries": "mine_injuries.csv", "nhs": "nhs_feedback.csv", "banking77": "banking77.csv"}
_CHECKS, _CHECKS_AT_ONCE = 50, 25
_RANDOM_DRAWS = 3


def recorded(name: str, data: Path) -> tuple[pd.DataFrame, list[str]]:
    """The rows' `text`, true `label` and the model's `group`, and the names of all the groups."""
    table = pd.read_csv(data / FILES[name], keep_default_na=False)
    answers = pd.read_csv(data / "model_labelled.csv", keep_default_na=False)
    answers = answers[answers["file"] == FILES[name]]
    rows = table.iloc[answers["row"]].assign(group=answers["group"].to_numpy())
    for column in ("label", "group"):
        rows[column] = _as_typed(rows[column])
    return rows.reset_index(drop=True), [*_as_typed(table["label"]).unique()]


def _as_typed(names: "pd.Series[str]") -> "pd.Series[str]":
    return names.str.replace("_", " ").str.split().str.join(" ")


def right(project: Project, rows: pd.DataFrame) -> float:
    return 100 * (pd.Series(project.labels()).map(project.names()) == rows["label"]).mean()


def gain(project: Project, rows: pd.DataFrame, choose: Callable[[int], Sequence[int]]) -> float:
    """From a simulated person's answers, which are the true labels."""
    before = right(project, rows)
    for done in range(0, _CHECKS, _CHECKS_AT_ONCE):
        chosen = choose(done)
        project.assign(chosen, rows["label"][chosen].tolist(), by="simulated")
        project.refine()
    return right(project, rows) - before


def measure(name: str, seed: int, data: Path, out: Path, folder: Path) -> dict[str, float]:
    def copy_of(original: Path, suffix: object) -> Project:
        return Project.open(shutil.copytree(original, folder / f"copy-{suffix}"))

    rows, names = recorded(name, data)
    first = first_version(out, f"{name}-recorded", seed, rows[["text"]], None)
    project = Project.open(shutil.copytree(first, read := folder / "read"))
    project.list_groups(names, closed=True)
    project.refine()
    found = {"the record": 100 * (rows["group"] == rows["label"]).mean()}
    found["names alone"] = right(project, rows)
    texts = row_texts(project._state).of(np.arange(len(rows)))
    replies = dict(zip(texts[::-1], rows["group"][::-1], strict=True))  # copies get the first's
    with ChatStandIn(lambda request: replies[request.rows[0]]) as server:
        for share in ("a quarter", "half", "three quarters", "all"):
            project.assist(ChatModel(server.url, "replayed"), rows=-(-len(rows) // 4))
            found[share] = right(project, rows)
    found["error rate"] = 100 * project.people()["error_rate"].iloc[0]

    checked = copy_of(read, "checked")
    found["gain by checks"] = gain(
        checked, rows, lambda _: [each.row for each in checked.check_questions(_CHECKS_AT_ONCE)]
    )
    gains, rng = [], np.random.default_rng(seed)
    for draw in range(_RANDOM_DRAWS):
        order = rng.permutation(len(rows))
        gains.append(
            gain(
                copy_of(read, draw), rows, lambda done, order=order: order[done:][:_CHECKS_AT_ONCE]
            )
        )
    return found | {"gain by random rows": float(np.mean(gains))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("--sets", nargs="+", choices=FILES, default=[*FILES])
    parser.add_argument("--out", type=Path, default=Path("build/accuracy"))
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    logging.getLogger("linkwise").setLevel(logging.ERROR)
    for name in options.sets:
        runs = []
        for seed in range(options.seeds):
            with TemporaryDirectory() as folder:
                runs.append(measure(name, seed, options.data, options.out, Path(folder)))
        print(f"{name}: {mean_and_spread(runs)}", flush=True)


if __name__ == "__main__":
    main()
