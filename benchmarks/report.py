"""The accuracy benchmark's tables and plot."""

import json
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

_CURVES = {
    "right": ("suggested pairs, all right", "#0072b2", "-"),
    "right-100": ("suggested pairs, all right", "#0072b2", "-"),
    "tenth-wrong": ("a tenth wrong", "#e69f00", "--"),
    "fifth-wrong": ("a fifth wrong", "#d55e00", ":"),
    "random": ("random pairs, all right", "#777777", "-."),
}
_SHARES = ["acc", "nmi", "ari", "error_rate", "neighbours_kept"]
_SHOWN_ANSWERS = (0, 25, 50, 100)
_TIMES = (("question_s", "question, ms", 1000), ("refine_s", "refinement, s", 1))


def read(files: Iterable[Path]) -> pd.DataFrame:
    """One row for each point of each curve, with the scores in per cent."""
    records = [json.loads(file.read_text()) for file in files]
    results = pd.json_normalize(records, "curve", ["set", "seed", "scenario"])
    results[results.columns.intersection(_SHARES)] *= 100
    return results


def spread(values: "pd.Series[float]") -> str:
    if not values.count():
        return ""
    return f"{values.mean():.1f}" + (f" ± {values.std():.1f}" if values.count() > 1 else "")


def markdown(table: pd.DataFrame) -> str:
    """A table with a line for each set."""
    lines = [["set", *table.columns], ["---"] * (len(table.columns) + 1), *table.itertuples()]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def tables(results: pd.DataFrame) -> str:
    """For each scenario, a Markdown table of means and standard deviations over seeds."""
    blocks = []
    for scenario, runs in results.groupby("scenario", sort=False):
        last = runs["answers"].max()
        shown = runs[runs["answers"].isin([*_SHOWN_ANSWERS, last])]
        table = shown.groupby(["set", "answers"])["acc"].agg(spread).unstack()
        table = table.rename(columns=lambda answers: f"ACC at {answers}")
        ends = runs[runs["answers"] == last].dropna(axis=1, how="all").groupby("set")
        for column in ("nmi", "ari", "clusters", "broken", "error_rate", "neighbours_kept"):
            if column in ends.obj:
                table[column] = ends[column].agg(spread)
        timed = runs.dropna(axis=1, how="all").groupby("set")
        for column, title, unit in _TIMES:
            if column in timed.obj:
                table[title] = (unit * timed[column].median()).round(1)
        means = runs.groupby(["set", "answers"])["acc"].mean().unstack()
        table["worst dip"] = (means.min(axis=1) - means.iloc[:, 0]).round(1)
        table["seeds"] = ends.size()
        blocks.append(f"### {scenario}\n\n{markdown(table)}")
    return "\n\n".join(blocks)


def plot(results: pd.DataFrame, path: Path) -> None:
    """Mean ACC against answers, a panel a set. The bands span the seeds."""
    from matplotlib.figure import Figure

    sets = results[results["scenario"].isin(_CURVES)].groupby("set", sort=False)
    if not len(sets):
        return
    columns = min(len(sets), 4)
    rows = -(-len(sets) // columns)
    figure = Figure((2.8 * columns, 2.5 * rows + 0.6), layout="constrained")
    for index, (name, runs) in enumerate(sets, 1):
        axes = figure.add_subplot(rows, columns, index, title=name)
        for scenario, points in runs.groupby("scenario", sort=False):
            label, colour, style = _CURVES[str(scenario)]
            acc = points.groupby("answers")["acc"].agg(["mean", "min", "max"])
            axes.plot(acc["mean"], style, color=colour, label=label if index == 1 else None)
            axes.fill_between(acc.index, acc["min"], acc["max"], color=colour, alpha=0.15, lw=0)
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("simulated answers")
    figure.supylabel("ACC %")
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, dpi=100)


def mean_and_spread(runs: list[dict[str, float]]) -> str:
    table = pd.DataFrame(runs)
    return "; ".join(f"{what} {spread(table[what])}" for what in table)
