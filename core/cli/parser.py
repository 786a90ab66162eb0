"""The commands and their flags."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from pathlib import Path

from ... import __version__
from ..assistant.endpoint import USUAL_ROWS
from ..experiments.design import METHODS, USUAL_DEMO_ANSWERS, USUAL_STEPS
from ..hosting.options import DEFAULT_HOME, LOOPBACK

_DATA = "a table, an array or AnnData file, or a folder or zip of images or texts"
_EXACT = "in CSV, leave text that looks like a formula as it is"
_KEPT = "which the project then keeps"


def parser() -> ArgumentParser:
    main = ArgumentParser(
        prog="linkwise", description="Interactive deep clustering. With no command, opens the app."
    )
    add = main.add_argument
    add("--version", action="version", version=f"%(prog)s {__version__}")
    where = "the projects' folder (default: %(default)s)"
    add("--home", type=Path, default=DEFAULT_HOME, metavar="DIR", help=where)
    add("--port", type=int, default=8501, metavar="N", help="default: %(default)s")
    add("--no-browser", action="store_true", help="do not open a browser")
    _add_scheduler(main)
    _add_device(main, "for projects that have not chosen one")
    _add_sharing(main)
    _add_assistant(main, "--assistant-")
    main.set_defaults(scheduler=None, device=None)
    commands = main.add_subparsers(dest="command", title="commands")

    def command(name: str, does: str, **paths: str | None) -> ArgumentParser:
        added = commands.add_parser(name, help=does, description=does)
        for path, meaning in paths.items():
            added.add_argument(path, type=Path, metavar=path.upper(), help=meaning)
        if "data" in paths:
            _add_reading(added)
        return added

    _add_columns(command("inspect", "print how the data is read, as JSON", data=_DATA))
    new = command("new", "create a project", folder=None, data=_DATA)
    add = new.add_argument
    add("--clusters", type=int, metavar="K", help="how many (default: find the number)")
    add("--method", default="guided", metavar="M", help="guided (default), sdec, scdec, dec, idec")
    add("--seed", type=int, default=0, metavar="N")
    _add_codebook(new)
    _add_columns(new)
    _add_encoders(new)
    command("append", "add rows to a project", folder=None, data=_DATA)
    revise = command("revise", "change a project's codebook, roles or encoders", folder=None)
    _add_codebook(revise)
    _add_columns(revise)
    _add_encoders(revise)
    table = "a table with a, b and kind, or with row or id and group"
    add = command("import", "store pairs or assignments", folder=None, data=table).add_argument
    add("--by", metavar="NAME", help="the author of the lines that name none")
    add("--no-insist", action="store_true", help="let other evidence outweigh a firm pair")
    command("refine", "train on the answers so far", folder=None)
    _add_assisting(command("assist", "have a language model read rows", folder=None))
    out = "its extension picks the format"
    add = command("export", "write the rows with their clusters", folder=None, out=out).add_argument
    things = ("labels", "report", "answers", "codebook", "embedding", "map", "model", "project")
    add("--what", choices=things, default="labels", help="default: %(default)s")
    add("--exact", action="store_true", help=_EXACT)
    more = "also show this column in a report or a map, though it is not learned from; repeatable"
    add("--column", action="append", default=[], metavar="COL", help=more)
    command(
        "unpack", "make a project of an archive", archive="from export --what project", folder=None
    )
    model = "a project's folder, or an exported model"
    apply = command("apply", "label new data", model=model, data=_DATA, out=out)
    apply.add_argument("--exact", action="store_true", help=_EXACT)
    proposals = "add the column candidate, which numbers proposed new groups"
    apply.add_argument("--propose", action="store_true", help=proposals)
    does = "compare methods, sweep a setting, tune SC-DEC, or run a demo"
    _add_experiment_actions(command("experiment", does))
    for name in ("new", "append", "revise", "refine", "assist", "apply", "experiment"):
        _add_scheduler(commands.choices[name])
    for name in ("new", "append", "revise", "refine"):
        _add_device(commands.choices[name], _KEPT)
    _add_device(apply, "for the encoders (default: the project's)")
    return main


def _add_sharing(main: ArgumentParser) -> None:
    about = "Beyond loopback the app needs LINKWISE_TOKEN, --allow or --public-demo."
    add = main.add_argument_group("sharing the app", about).add_argument
    add("--listen", default=LOOPBACK, metavar="ADDRESS", help="default: %(default)s")
    users = "a user of Streamlit's OIDC login; repeatable"
    add("--allow", action="append", default=[], metavar="EMAIL", help=users)
    add("--data-folder", type=Path, metavar="DIR", help="where signed-in users may read files")
    add("--public-demo", action="store_true", help="give anyone a copy of the samples")
    samples = "a project for the public demo, in place of the digits; repeatable"
    add("--sample", action="append", default=[], type=Path, metavar="FOLDER", help=samples)


def _add_assistant(command: ArgumentParser, prefix: str) -> None:
    about = "Any server with OpenAI's chat protocol. Its key is read from LINKWISE_ASSISTANT_KEY."
    add = command.add_argument_group("the assistant", about).add_argument
    url = "such as http://localhost:11434/v1 (default: LINKWISE_ASSISTANT_URL)"
    add(f"{prefix}url", metavar="URL", help=url)
    add(f"{prefix}model", metavar="NAME", help="default: LINKWISE_ASSISTANT_MODEL")


def _add_assisting(command: ArgumentParser) -> None:
    add = command.add_argument
    most = "how many it may read (default: %(default)s)"
    add("--rows", type=int, default=USUAL_ROWS, metavar="N", help=most)
    add("--by", metavar="NAME", help="its name in the team (default: the model's)")
    how = 'instead, print a codebook that it proposes, as CSV, such as "by the injured body part"'
    add("--propose", metavar="SENTENCE", help=how)
    add("--yes", action="store_true", help="send without asking first")
    _add_assistant(command, "--")


def _add_codebook(command: ArgumentParser) -> None:
    add = command.add_argument_group("the codebook").add_argument
    table = "a table with name, and any of description, keywords and parent"
    add("--groups", type=Path, metavar="FILE", help=table)
    add("--closed", action="store_true", help="use only these groups")


def _add_columns(command: ArgumentParser) -> None:
    add = command.add_argument_group("columns").add_argument
    add("--label", metavar="COL", help="the true-label column, used only for scores")
    add("--known", metavar="COL", help="a column that labels some rows, used as assignments")
    add(
        "--ignore",
        action="append",
        default=[],
        metavar="COL",
        help="do not learn from it; repeatable",
    )
    roles = "number, category, text, date, image, vector, id or ignored; repeatable"
    add("--role", action="append", default=[], type=_role, metavar="COL=ROLE", help=roles)


def _add_encoders(command: ArgumentParser) -> None:
    add = command.add_argument_group(
        "encoders: a model's name on the hub, or its folder"
    ).add_argument
    add("--text-encoder", metavar="NAME", help="or english, multilingual, or tfidf (no download)")
    add("--image-encoder", metavar="NAME", help="or pixels, which needs no download")


def _add_reading(command: ArgumentParser) -> None:
    add = command.add_argument_group("options for reading the data").add_argument
    add("--encoding", metavar="NAME", help="such as cp1252 or utf-16 (default: UTF-8)")
    add("--delimiter", metavar="CHAR", help="or none, for one text a line")
    add("--decimal", choices=(".", ","), metavar="MARK", help="a point or a comma")
    add("--dates", choices=("day-first", "month-first"))
    add("--header", type=int, metavar="LINE", help="the line with the names, or 0 for none")
    add("--skip-lines", type=_lines, metavar="N,N", help="lines to leave out, counted from 1")
    codes = "a cell that stands for no value, such as -99, or age=999 in one column; repeatable"
    add("--gaps", action="append", metavar="CODE", help=codes)
    words = "a cell that is a value though it looks like a gap, such as NA; repeatable"
    add("--not-gaps", action="append", metavar="WORD", help=words)
    turn = "turn a table or an array whose columns are the items, as where genes are rows"
    add("--transpose", action="store_true", default=None, help=turn)
    whole = "learn from mails, markup and repeated text, such as signatures, as they are written"
    add("--verbatim", action="store_true", default=None, help=whole)
    add("--sheet", metavar="NAME", help="of a workbook")
    hidden = "read a sheet's hidden rows and columns as any others"
    add("--include-hidden", action="store_true", default=None, help=hidden)
    add("--matrix", metavar="NAME", help="of an AnnData file: X, or an obsm entry")
    add("--details", type=Path, metavar="TABLE", help="columns to show beside an array")
    add("--image-folder", type=Path, metavar="DIR", help="where a column's paths lead")


def _role(text: str) -> tuple[str, str]:
    name, sign, role = text.rpartition("=")
    if not sign:
        raise ArgumentTypeError(f'"{text}" is not COL=ROLE')
    return name, role


def _lines(text: str) -> list[int]:
    try:
        return [int(each) for each in text.split(",")]
    except ValueError:
        raise ArgumentTypeError(f'"{text}" is not line numbers with commas between') from None


def _add_experiment_actions(command: ArgumentParser) -> None:
    actions = command.add_subparsers(dest="action", title="actions", required=True)

    def action(name: str, does: str) -> ArgumentParser:
        added = actions.add_parser(name, help=does, description=does)
        added.add_argument("folder", type=Path, metavar="FOLDER")
        return added

    compare = action("compare", "run methods over several seeds")
    compare.add_argument("--methods", metavar="M,M", help=f"of {', '.join(METHODS)} (default: all)")
    _add_training(compare, seeds=3)

    sweep = action("sweep", "try several values of one setting")
    add = sweep.add_argument
    add("setting", metavar="SETTING", help="lambda, gamma, m, pairs, batch or epochs")
    add("--values", metavar="V,V", help="write --values=-1,1 if the first is negative")
    add("--methods", metavar="M,M", help="default: sdec for lambda and pairs, else scdec")
    _add_training(sweep, seeds=3)

    does = "set SC-DEC's values one at a time, by the true labels or else by held-out answers"
    _add_training(action("tune", does), seeds=1)
    _add_simulation(
        action("demo", "let a simulated expert answer, in a copy"), usual=USUAL_DEMO_ANSWERS
    )

    add = action("show", "list the experiments, or print one's results").add_argument
    add("number", type=int, nargs="?", metavar="NUMBER")
    things = "runs and training are CSV (default: %(default)s)"
    add("--what", choices=("summary", "runs", "training"), default="summary", help=things)
    resume = action("resume", "go on with an experiment that was stopped")
    resume.add_argument("number", type=int, metavar="NUMBER")
    add = action("adopt", "make a result the current version").add_argument
    add("number", type=int, metavar="NUMBER")
    add("method", metavar="METHOD", help="guided, sdec, scdec, dec or idec")
    for name in ("compare", "sweep", "tune", "demo", "resume"):
        _add_scheduler(actions.choices[name])
    for name in ("compare", "sweep", "tune", "demo"):
        _add_device(actions.choices[name], _KEPT)


def _add_training(action: ArgumentParser, seeds: int) -> None:
    add = action.add_argument
    add("--seeds", type=int, default=seeds, metavar="N", help="default: %(default)s")
    _add_simulation(action, usual=None)
    add(
        "--epochs",
        type=int,
        metavar="N",
        help="of pretraining (default: 50, or fewer for many rows)",
    )
    add(
        "--steps",
        type=int,
        metavar="N",
        help=f"the most in the clustering phase (default: {USUAL_STEPS})",
    )


def _add_simulation(action: ArgumentParser, usual: int | None) -> None:
    add = action.add_argument
    count = f"how many answers to simulate (default: {usual or 'take your own'})"
    add("--simulate", dest="simulated", type=int, default=usual, metavar="N", help=count)
    add("--wrong", type=float, metavar="SHARE", help="of simulated answers, up to 0.5 (default: 0)")


def _add_scheduler(command: ArgumentParser) -> None:
    # With a default, a command would overwrite an address that was given before its name.
    does = "do the heavy work on this Dask cluster, such as tcp://10.0.0.5:8786"
    command.add_argument("--scheduler", default=SUPPRESS, metavar="ADDRESS", help=does)


def _add_device(command: ArgumentParser, scope: str) -> None:
    does = f"auto, cpu, cuda, cuda:N or mps, {scope}"
    command.add_argument("--device", default=SUPPRESS, metavar="NAME", help=does)
