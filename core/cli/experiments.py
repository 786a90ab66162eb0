"""What `linkwise experiment` does. It starts the same process as the app, and waits for it."""

import sys
import time
from argparse import Namespace
from typing import Any

from ..errors import LinkwiseError
from ..experiments import adoption, tables
from ..experiments.checking import parse_values
from ..experiments.design import Design
from ..experiments.folder import Experiment
from ..experiments.manager import ExperimentManager
from ..experiments.schedule import in_words, total_seconds
from ..project.project import Project
from .progress_bar import progress_bar

_POLL_SECONDS = 0.25


def run(options: Namespace) -> None:
    manager = ExperimentManager(options.folder.expanduser())
    match options.action:
        case "show" if options.number is None:
            _list(manager)
        case "show":
            _show(manager, manager.get(options.number), options.what)
        case "adopt":
            _adopt(manager, manager.get(options.number), options.method)
        case "resume":
            manager.resume(experiment := manager.get(options.number))
            _follow(manager, experiment)
        case _:
            if options.device is not None:
                Project.open(options.folder).configure(device=options.device)
            experiment = manager.start(_design(options))
            length = in_words(total_seconds(experiment.design, experiment.basis))
            print(f"Experiment {experiment.number} should take {length}.", file=sys.stderr)
            _follow(manager, experiment)


def _design(options: Namespace) -> Design:
    names = "methods", "seeds", "simulated", "wrong", "epochs", "steps", "setting", "values"
    given: dict[str, Any] = {
        name: value for name in names if (value := vars(options).get(name)) is not None
    }
    given["methods"] = tuple(given.get("methods", "").replace(",", " ").split())
    given["values"] = parse_values(given.get("values", ""))
    return Design(options.action, **given)


def _follow(manager: ExperimentManager, experiment: Experiment) -> None:
    told = None
    try:
        with progress_bar(0) as progress:
            while (status := experiment.status()).state == "running":
                progress(status.message, status.fraction)
                if not told and (told := manager.reason_for_delay(experiment)):
                    print(f"\n{told}", file=sys.stderr)
                time.sleep(_POLL_SECONDS)
    except KeyboardInterrupt:
        experiment.cancel()
        print(
            f"Cancelled experiment {experiment.number}. Its runs so far are kept.", file=sys.stderr
        )
        raise
    if status.state != "done":
        ending = f"failed. {status.message}" if status.state == "failed" else f"was {status.state}."
        raise LinkwiseError(f"Experiment {experiment.number} {ending}")
    _show(manager, experiment, "summary")


def _list(manager: ExperimentManager) -> None:
    for experiment in reversed(manager.readable()):
        print(_heading(experiment))
    if not manager.numbers():
        print("There are no experiments yet. Start with `linkwise experiment compare`.")


def _show(manager: ExperimentManager, experiment: Experiment, what: str) -> None:
    runs = experiment.runs()
    if what != "summary":
        table = tables.each_run(runs) if what == "runs" else tables.over_training(runs)
        if table.empty:
            raise LinkwiseError(f"Experiment {experiment.number} has no record of {what}.")
        print(table.to_csv(index=False, lineterminator="\n"), end="")
        return
    lines = [_heading(experiment), tables.conditions(experiment), experiment.status().message]
    if runs:
        lines.append(tables.summary(experiment, runs).to_string(index=False))
    if experiment.design.kind == "tune":
        lines.insert(2, tables.tuning_notice(bool(experiment.basis.labelled)))
        if kept := tables.tuned(experiment, runs):
            lines.append(f"Kept: {kept}.")
    if methods := adoption.adoptable(experiment):
        offer = f"`linkwise experiment adopt` takes: {', '.join(methods)}."
        lines.append(adoption.obstacle(manager.store, experiment) or offer)
    # A pipe on Windows may have no Greek letters.
    text, encoding = "\n".join(filter(None, lines)), sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))


def _adopt(manager: ExperimentManager, experiment: Experiment, method: str) -> None:
    version = adoption.adopt(manager.store, experiment, method)
    done = (
        f"Version {version.number} is now that of {version.method}: {version.moved:,} rows moved."
    )
    print(done, adoption.caution(experiment, method))


def _heading(experiment: Experiment) -> str:
    return f"{experiment.number}. {tables.title(experiment)} ({experiment.status().state})"
