"""The tables and the plot of the tiers that compare pairs with "which group?"."""

from pathlib import Path

import numpy as np
import pandas as pd

from .group_peers import GROUP_PEERS
from .group_scenarios import GROUP_SCENARIOS, LONG
from .report import markdown, spread

_EFFORTS = (100, 300, 600)
_KINDS = ("pairs", "rows", "mix")
_SETTLING_PAIRS = 50
_HEADLINES = {
    "100 pairs": ("pairs", 100),
    "100 rows": ("rows", 100),
    "300 rows": ("rows", 300),
    "300 rows, a tenth wrong": ("rows-tenth-wrong", 300),
}
_CURVES = {
    "pairs": ("pairs", "#0072b2", "-"),
    "rows": ("which group?", "#e69f00", "-"),
    "mix": ("Review's mix", "#009e73", "-"),
    "spreading": ("label spreading", "#777777", "--"),
    "spreading-relearned": ("label spreading, distance relearned", "#777777", "-."),
    "logistic": ("logistic regression", "#777777", ":"),
}
_RUN = ["set", "seed", "scenario"]
Columns = dict[str, pd.Series]


def tables(results: pd.DataFrame) -> str:
    """Markdown tables of means and standard deviations over seeds. Empty columns are left out."""
    results = _longest_runs(results)
    ours = results[results["scenario"].isin(GROUP_SCENARIOS)]
    sections = {
        "ACC %": _headlines(ours, "acc"),
        "Clusters": _headlines(ours, "clusters"),
        "Expected calibration error, %": _calibration(ours),
        "ACC % at equal effort": _at_efforts(ours),
        "Steadiness and waits": _steadiness(ours),
        "The peers' ACC %": _peers(results),
    }
    blocks = []
    for title, columns in sections.items():
        if filled := {name: column for name, column in columns.items() if len(column)}:
            table = pd.DataFrame(filled).reindex(results["set"].unique()).dropna(how="all")
            blocks.append(f"### {title}\n\n{markdown(table.fillna(''))}")
    return "\n\n".join(blocks)


def variants(results: pd.DataFrame) -> str:
    """ACC at the end of each scenario, and the most rows that one refinement moved late in it."""
    by = ["scenario", "set"]
    ends = results.groupby(_RUN, sort=False).last().groupby(by, sort=False)["acc"].agg(spread)
    moved = 100 * results[results["answers"] > _SETTLING_PAIRS].groupby(by)["moved"].max()
    tables = (markdown(each.unstack(sort=False).fillna("")) for each in (ends, moved.round(1)))
    return "### ACC %\n\n{}\n\n### Most moved after the first 50, %\n\n{}".format(*tables)


def plot(results: pd.DataFrame, path: Path) -> None:
    """Mean ACC against effort, a panel a set. The bands span the seeds."""
    from matplotlib.figure import Figure

    results = _longest_runs(results)
    sets = results[results["scenario"].isin(_CURVES)].groupby("set", sort=False)
    if not len(sets):
        return
    columns = min(len(sets), 3)
    rows = -(-len(sets) // columns)
    figure, lines = Figure((max(3.4 * columns, 7), 2.6 * rows + 0.9), layout="constrained"), {}
    efforts = np.arange(0, _EFFORTS[-1] + 1, 5)
    for index, (name, runs) in enumerate(sets, 1):
        axes = figure.add_subplot(rows, columns, index, title=name)
        for scenario, points in runs.groupby("scenario", sort=False):
            label, colour, style = _CURVES[str(scenario)]
            acc = np.array([_acc_at(run, efforts) for _, run in points.groupby("seed")])
            [lines[label]] = axes.plot(efforts, acc.mean(0), style, color=colour)
            axes.fill_between(efforts, acc.min(0), acc.max(0), color=colour, alpha=0.15, lw=0)
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("effort: 1 for a pair, and 1 to 3 for a row")
    figure.supylabel("ACC %")
    figure.legend(lines.values(), lines, loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(path, dpi=100)


def _longest_runs(results: pd.DataFrame) -> pd.DataFrame:
    """A long run takes the place and the name of its short one."""
    named = results.assign(scenario=results["scenario"].replace(LONG))
    is_long = results["scenario"].isin(LONG)
    return named[is_long == is_long.groupby([named[each] for each in _RUN]).transform("any")]


def _after(results: pd.DataFrame, scenario: str, answers: int) -> pd.DataFrame:
    return results[(results["scenario"] == scenario) & (results["answers"] == answers)]


def _headlines(ours: pd.DataFrame, what: str) -> Columns:
    points = {"No answers": ours[ours["answers"] == 0].drop_duplicates(["set", "seed"])}
    points |= {title: _after(ours, *where) for title, where in _HEADLINES.items()}
    return {title: each.groupby("set")[what].agg(spread) for title, each in points.items()}


def _calibration(ours: pd.DataFrame) -> Columns:
    errors = ours.assign(error=100 * ours.get("calibration_error", np.nan))
    return {
        title: _after(errors, *where).groupby("set")["error"].mean().round(1).dropna()
        for title, where in _HEADLINES.items()
    }


def _acc_at(run: pd.DataFrame, efforts: np.ndarray) -> np.ndarray:
    """Interpolated between refinements, and missing where the run did not reach."""
    return np.interp(efforts, run["effort"], run["acc"], left=np.nan, right=np.nan)


def _at_efforts(ours: pd.DataFrame) -> Columns:
    columns = {}
    for effort in _EFFORTS:
        found = [(*key, float(_acc_at(run, np.array(effort)))) for key, run in ours.groupby(_RUN)]
        points = pd.DataFrame(found, columns=[*_RUN, "acc"])
        # A mean of only those seeds that got so far would be biased.
        whole = points.groupby(["set", "scenario"]).filter(lambda each: each["acc"].notna().all())
        for kind in _KINDS:
            of_kind = whole[whole["scenario"] == kind]
            columns[f"{kind} at {effort}"] = of_kind.groupby("set")["acc"].agg(spread)
    return columns


def _steadiness(ours: pd.DataFrame) -> Columns:
    if ours.empty:
        return {}
    settled = ours[(ours["scenario"] == "pairs") & (ours["answers"] > _SETTLING_PAIRS)]
    start = ours.groupby(_RUN)["acc"].transform("first")
    # Runs to a given effort end after unlike numbers of answers, so each is set against its start.
    falls = (start - ours["acc"]).groupby([ours[key] for key in ("set", "scenario", "answers")])
    columns = {
        "most moved by 25 pairs after the first 50, %": 100 * settled.groupby("set")["moved"].max(),
        "largest fall of a mean under its start": falls.mean().groupby("set").max(),
    }
    for kind in _KINDS:
        waits = ours[ours["scenario"] == kind].groupby("set")["question_s"]
        columns[f"{kind}: question, ms"] = 1000 * waits.median()
    columns["refinement, s"] = ours.groupby("set")["refine_s"].median()
    seeds = ours.groupby("set")["seed"].nunique().astype(str)
    return {name: column.round(1) for name, column in columns.items()} | {"seeds": seeds}


def _peers(results: pd.DataFrame) -> Columns:
    return {
        f"{name}: {answers}": _after(results, name, answers).groupby("set")["acc"].agg(spread)
        for name, peer in GROUP_PEERS.items()
        for answers in ([300] if peer.wrong else [100, 300])
    }
