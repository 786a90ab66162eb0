"""`linkwise assist`. It shows what would be sent, and sends it only once the user has agreed."""

import sys
from argparse import Namespace

import pyarrow as pa

from ..assistant.chat import ChatModel, chat_model
from ..assistant.endpoint import Endpoint
from ..data.names import counted
from ..data.writers.delimited import write_delimited
from ..errors import LinkwiseError, report
from ..project import arguments
from ..project.assistant_proposals import CodebookProposal, proposal_table
from ..project.assisting import AssistantRun
from ..project.briefing import Preview
from ..project.state import ProjectState
from ..records import no_progress
from ..store.store import Store
from .progress_bar import progress_bar


def run(options: Namespace) -> None:
    endpoint = Endpoint.of(
        options.url or options.assistant_url, options.model or options.assistant_model
    )
    if endpoint is None:
        raise LinkwiseError("Give the assistant's address with --url, and its model with --model.")
    model = chat_model(endpoint)
    state = ProjectState(Store.open(options.folder.expanduser()))
    if options.propose is None:
        _read(state, model, options)
        return
    task = CodebookProposal(state, model, options.propose)
    _ask_consent(task.preview(), options.yes)
    table = proposal_table(task, no_progress)[["name", "description"]]
    report(write_delimited(sys.stdout.buffer, [pa.Table.from_pandas(table)], ",", exact=False))


def _read(state: ProjectState, model: ChatModel, options: Namespace) -> None:
    rows = arguments.integer(options.rows, "--rows", 1)
    reading = AssistantRun(state, model, rows, arguments.person(options.by))
    if not reading.budget:
        print("No row is left to read.")
        return
    _ask_consent(reading.preview(model), options.yes)
    try:
        with progress_bar(0) as progress:
            reading.run(progress)
    finally:
        tally = reading.tally
        report(tally.notes())
        print(f"{reading.by} has assigned {counted(tally.assigned, 'row')}.")
        if tally.readings and len(tally.readings) < reading.budget:
            print(f"To go on, run this again with --rows {reading.budget - len(tally.readings)}.")


def _ask_consent(preview: Preview, is_given: bool) -> None:
    # A row could hold the codes that steer a terminal.
    shown = "".join(each if each.isprintable() or each == "\n" else " " for each in str(preview))
    print(preview.summary if is_given else shown, file=sys.stderr)
    if is_given:
        return
    if not sys.stdin.isatty():
        raise LinkwiseError("Nothing was sent. To send this, add --yes.")
    print(f"\nSend to {preview.url}? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise LinkwiseError("Nothing was sent.")
