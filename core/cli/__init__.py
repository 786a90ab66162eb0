"""The command line. Nothing heavy is imported until a command runs, so that `--help` is quick."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import nullcontext

from ..errors import LinkwiseError
from ..hosting.options import Hosting
from ..jobs.dask.choice import on_dask
from .parser import parser

# Also takes the address, the port, and whether to open a browser.
Serve = Callable[[Hosting, str, int, bool], None]

_BROKEN_PIPE = 141  # what a shell reports of a program that SIGPIPE has ended


def main(serve: Serve, argv: Sequence[str] | None = None) -> int:
    try:
        try:
            return _exit_code(serve, argv)
        finally:
            print(end="", flush=True)  # here, since a failure as Python exits cannot be caught
    except BrokenPipeError:
        # The reader has had enough, as `head` does. What is still buffered needs somewhere to go.
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return _BROKEN_PIPE


def _exit_code(serve: Serve, argv: Sequence[str] | None) -> int:
    options = parser().parse_args(argv)
    try:
        with nullcontext() if options.scheduler is None else on_dask(options.scheduler):
            _run(options, serve)
    except LinkwiseError as error:
        print(f"linkwise: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _run(options: Namespace, serve: Serve) -> None:
    if options.command is None:
        _serve(options, serve)
    elif options.command == "experiment":
        from . import experiments

        experiments.run(options)
    elif options.command == "assist":
        from . import assist

        assist.run(options)
    else:
        from .commands import run

        run(options)


def _serve(options: Namespace, serve: Serve) -> None:
    if not 1 <= options.port <= 65535:
        raise LinkwiseError(f"The port must be from 1 to 65535, not {options.port}.")
    hosting = Hosting.of(
        options.home,
        options.allow,
        options.data_folder,
        options.public_demo,
        options.sample,
        options.assistant_url,
        options.assistant_model,
    )
    hosting.check_address(options.listen)
    if options.device is not None:
        from ..project.arguments import device

        os.environ["LINKWISE_DEVICE"] = device(options.device)  # the worker inherits it
    serve(hosting, options.listen, options.port, not options.no_browser)
