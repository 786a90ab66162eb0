"""`ChatModel`, the reader that asks a language model."""

from __future__ import annotations

import math
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from multiprocessing.pool import ThreadPool
from typing import NamedTuple

from ..data.names import counted
from ..errors import LinkwiseError, report
from .connection import Connection, Trouble
from .endpoint import Endpoint
from .prompts import LONGEST_TEXT, Brief, group_in, reading_messages

_USUAL_SECONDS = 120
_AT_ONCE = 4
_HEARTBEAT_SECONDS = 0.1
_MOST_TROUBLES = 8  # in a row: then the fault is not the rows'
_LENGTHS = (LONGEST_TEXT, 1500, 400)  # tried in turn, while the server finds a text too long
_REMEDIES = {
    Trouble.REFUSED: "Try another model.",
    Trouble.CUT_OFF: "Choose a model that reasons less, or give this one a larger context.",
    Trouble.TOO_LONG: "Shorten the descriptions, or give the model a larger context.",
}


class Reading(NamedTuple):
    """What a reader has made of one text."""

    group: str | None  # None if it is unsure
    trouble: Trouble | None = None
    is_shortened: bool = False


class ChatModel:
    """A reader for `Project.assist` that asks a language model, by OpenAI's chat protocol.

    It needs the package `openai`. Calling it with a list of texts, and a mapping from the groups'
    names to their descriptions, gives a name or None for each text.

    Args:
        url: The server's address, such as "http://localhost:11434/v1".
        model: The model's name, as that server lists it.
        key: The server's API key, if it needs one. It is never stored, and never taken from the
            environment.
        timeout: How many seconds to wait for one reply.
    """

    def __init__(
        self, url: str, model: str, *, key: str | None = None, timeout: float = _USUAL_SECONDS
    ) -> None:
        if not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
            raise LinkwiseError(f"The timeout must be a number of seconds, not {timeout!r}.")
        endpoint = Endpoint.checked(url, model, key)
        self.url, self.model = endpoint.url, endpoint.model
        self.connection = Connection(endpoint, timeout)

    def __repr__(self) -> str:
        return f"ChatModel(url={self.url!r}, model={self.model!r})"

    def __call__(self, texts: Sequence[str], groups: Mapping[str, str]) -> list[str | None]:
        readings: dict[str, Reading] = {}
        distinct = [*dict.fromkeys(texts)]
        read_each(self.connection, distinct, Brief(groups), readings.__setitem__, lambda: None)
        report(notes_on([*readings.values()]))
        return [readings[each].group for each in texts]


def chat_model(endpoint: Endpoint) -> ChatModel:
    """For the app and the command line, whose time limit the environment may set."""
    given = os.environ.get("LINKWISE_ASSISTANT_TIMEOUT") or _USUAL_SECONDS
    try:
        seconds = float(given)
    except ValueError:
        raise LinkwiseError("LINKWISE_ASSISTANT_TIMEOUT must be a number of seconds.") from None
    return ChatModel(endpoint.url, endpoint.model, key=endpoint.key, timeout=seconds)


def read_each(
    connection: Connection,
    texts: Sequence[str],
    brief: Brief,
    keep: Callable[[str, Reading], None],
    heartbeat: Callable[[], None],
) -> None:
    """Several at once. `keep` gets each reading as it arrives, on another thread.

    `heartbeat` raises to stop. The requests under way are paid for, so they are still waited for.
    """
    stopped = threading.Event()
    troubles: list[Trouble | None] = []

    def read(text: str) -> None:
        if stopped.is_set():
            return
        try:
            reading = _reading(connection, brief, text, stopped)
            keep(text, reading)
            troubles.append(reading.trouble)
            _check_troubles(troubles[-_MOST_TROUBLES:])
        except BaseException:
            stopped.set()
            raise

    # Unlike an executor's, this pool's threads do not keep the process from ending.
    with ThreadPool(_AT_ONCE) as pool:
        # The first goes alone, so that a wrong address or key is sent no more than one row.
        for some in (texts[:1], texts[1:]):
            work = pool.map_async(read, some, chunksize=1)
            try:
                while some and not work.ready():
                    work.wait(_HEARTBEAT_SECONDS)
                    heartbeat()
            except BaseException:
                stopped.set()
                work.wait()
                raise
            work.get()


def notes_on(readings: Sequence[Reading]) -> list[str]:
    notes = []
    for trouble in Trouble:
        if rows := sum(each.trouble is trouble for each in readings):
            notes.append(f"No group for {counted(rows, 'row')}: {trouble}.")
    if rows := sum(each.is_shortened and not each.trouble for each in readings):
        notes.append(f"Too long to send whole, so only the start was read: {counted(rows, 'row')}.")
    return notes


def _reading(connection: Connection, brief: Brief, text: str, stopped: threading.Event) -> Reading:
    for length in sorted({min(len(text), each) for each in _LENGTHS}, reverse=True):
        reply = connection.reply(reading_messages(brief, text, length), stopped)
        if reply.trouble is not Trouble.TOO_LONG:
            break
    group = None if reply.trouble else group_in(reply.text, brief.groups)
    return Reading(group, reply.trouble, length < len(text))


def _check_troubles(latest: Sequence[Trouble | None]) -> None:
    trouble = latest[-1]
    if trouble and len(latest) == _MOST_TROUBLES and all(latest):
        raise LinkwiseError(
            f"For {_MOST_TROUBLES} rows running, {trouble}, so no more were sent. "
            f"{_REMEDIES[trouble]}"
        )
