"""The command line. Each command imports what it needs, so that `--help` is quick."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

from .errors import LinkwiseError
from .files import explained_os_errors

# Takes the home folder, the port, and whether to open a browser.
Serve = Callable[[Path, int, bool], None]

DEFAULT_HOME = Path("~/linkwise-projects")


def main(serve: Serve, argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    try:
        if options.command is None:
            _serve(options, serve)
        else:
            {"new": _new, "refine": _refine, "export": _export}[options.command](options)
    except LinkwiseError as error:
        print(f"linkwise: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="linkwise", description="Interactive deep clustering. With no command, opens the app."
    )
    add = parser.add_argument
    add(
        "--home",
        type=Path,
        default=DEFAULT_HOME,
        metavar="DIR",
        help="the projects' folder (default: %(default)s)",
    )
    add("--port", type=int, default=8501, metavar="N", help="default: %(default)s")
    add("--no-browser", action="store_true", help="do not open a browser")
    commands = parser.add_subparsers(dest="command", title="commands")

    add = commands.add_parser("new", help="create a project").add_argument
    add("folder", type=Path, metavar="FOLDER")
    add("data", type=Path, metavar="DATA", help="a .csv, .npy or .npz file")
    add("--clusters", type=int, metavar="K", help="how many (default: find the number)")
    add("--label", metavar="COL", help="the true-label column, used only for scores")
    add(
        "--ignore",
        action="append",
        default=[],
        metavar="COL",
        help="a column not to learn from; repeatable",
    )
    add(
        "--method", default="guided", metavar="M", help="guided (default), sdec, scdec, dec or idec"
    )
    add("--seed", type=int, default=0, metavar="N")

    add = commands.add_parser("refine", help="train on the answers so far").add_argument
    add("folder", type=Path, metavar="FOLDER")

    add = commands.add_parser("export", help="write the rows with their clusters").add_argument
    add("folder", type=Path, metavar="FOLDER")
    add("out", type=Path, metavar="OUT", help="a .csv file")
    return parser


def _serve(options: Namespace, serve: Serve) -> None:
    if not 1 <= options.port <= 65535:
        raise LinkwiseError(f"The port must be from 1 to 65535, not {options.port}.")
    home = options.home.expanduser().resolve()
    with explained_os_errors(f'use "{home}" as the home folder'):
        home.mkdir(parents=True, exist_ok=True)
    serve(home, options.port, not options.no_browser)


def _new(options: Namespace) -> None:
    from .project import Project

    project = Project.create(
        options.folder,
        options.data,
        clusters=options.clusters,
        label=options.label,
        ignore=options.ignore,
        method=options.method,
        seed=options.seed,
    )
    print(f"Created {options.folder} with {len(project):,} rows.")


def _refine(options: Namespace) -> None:
    from tqdm import tqdm

    from .project import Project

    project = Project.open(options.folder)
    with tqdm(desc="Starting", total=1.0, bar_format="{l_bar}{bar}| {elapsed}", leave=False) as bar:

        def show(stage: str, fraction: float) -> None:
            if stage != bar.desc:
                bar.set_description_str(stage, refresh=False)
                bar.reset()
            bar.update(fraction - bar.n)

        version = project.refine(progress=show)
    facts = [f"{version.clusters} clusters", f"{version.moved:,} rows moved"]
    facts += [f"{name.upper()} {value:.3f}" for name, value in (version.scores or {}).items()]
    print(f"Version {version.number}: {', '.join(facts)}.")


def _export(options: Namespace) -> None:
    from .project import Project

    Project.open(options.folder).export(options.out)
    print(f"Wrote {options.out}.")
