"""What a language model proposes: a codebook, or names and descriptions. Nothing is stored."""

import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..assistant import prompts
from ..assistant.chat import ChatModel
from ..assistant.connection import Messages, Reply, Trouble
from ..data.values import label_key
from ..errors import LinkwiseError, report
from ..evidence.groups import Group
from ..records import Progress
from . import clusters
from .briefing import Preview, offered_groups, row_texts
from .state import ProjectState

_SAMPLE_ROWS, _FEWEST_SAMPLE_ROWS = 100, 10
_TYPICAL_ROWS = 12
_LONGEST_INSTRUCTION = 1000
_MOST_OTHER_NAMES = 100
_SHOWN_OF_A_REPLY = 200


class Proposed(NamedTuple):
    cluster: int | None  # None for a group that is not there yet
    name: str
    description: str


class CodebookProposal:
    """From a random sample, so that each topic has its true weight. It needs no clusters."""

    def __init__(self, state: ProjectState, model: ChatModel, instruction: str) -> None:
        self._instruction = " ".join(instruction.split())
        if not 0 < len(self._instruction) <= _LONGEST_INSTRUCTION:
            raise LinkwiseError(
                'Say in one sentence how to group the rows, such as "by the injured body part".'
            )
        self._model, self._listed = model, [each.name for each in state.groups().listed]
        texts, blank = row_texts(state), state.store.data().blank
        is_aside = state.outset(state.store.log.standing()).placements.aside
        rows = np.random.default_rng(0).permutation(np.flatnonzero(~blank & ~is_aside))
        self._columns = texts.columns
        distinct = [*dict.fromkeys(texts.of(rows[: 2 * _SAMPLE_ROWS]))]
        self._sample = prompts.as_many_as_fit(distinct[:_SAMPLE_ROWS])

    def preview(self) -> Preview:
        endpoint, size = self._model.connection.endpoint, len(self._sample)
        return Preview.of(endpoint, self._columns, size, 1, [self._messages(size)])

    def proposals(self, progress: Progress, stopped: threading.Event) -> Iterator[Proposed]:
        """Groups that are not listed yet."""
        progress("Proposing groups", 0.0)
        size = len(self._sample)
        while True:
            reply = self._model.connection.reply(self._messages(size), stopped)
            size //= 2
            if reply.trouble is not Trouble.TOO_LONG or size < _FEWEST_SAMPLE_ROWS:
                break
        listed = {*map(label_key, self._listed)}
        # The lines of a reply that is cut off are whole, but for the last.
        whole = reply.text.rpartition("\n")[0] if reply.trouble else reply.text
        new = [each for each in prompts.suggestions_in(whole) if label_key(each.name) not in listed]
        for each in new:
            yield Proposed(None, each.name, each.description)
        if reply.trouble or not new:
            raise _unusable(
                reply, "some groups may be missing" if new else "no new group came of it"
            )

    def _messages(self, size: int) -> Messages:
        return prompts.proposing_messages(self._instruction, self._sample[:size], self._listed)


class NamingProposal:
    """For each group that lacks a name or a description, from its typical rows."""

    def __init__(
        self, state: ProjectState, model: ChatModel, ids: Sequence[int] | None = None
    ) -> None:
        """The groups with these `ids` get a new name, whatever they have."""
        self._model, texts = model, row_texts(state)
        self._columns, self._names = texts.columns, [*offered_groups(state)]
        self._is_renaming = ids is not None
        if ids is None:
            with_rows = {*np.unique(state.current().clustering.labels).tolist()}
            lacking = (
                each for each in state.present_groups() if not (each.name and each.description)
            )
            ids = [each.id for each in lacking if each.id in with_rows and not each.is_other]
        self._groups = [state.groups()[id] for id in ids]
        self.samples: dict[int, list[str]] = {}
        for id in ids:
            typical = clusters.profile(state, id).typical
            self.samples[id] = [*dict.fromkeys(texts.of(np.array(typical)))][:_TYPICAL_ROWS]

    def preview(self) -> Preview:
        sample = [self._messages(each, self._names) for each in self._groups]
        rows, endpoint = sum(map(len, self.samples.values())), self._model.connection.endpoint
        return Preview.of(endpoint, self._columns, rows, len(sample), sample)

    def proposals(self, progress: Progress, stopped: threading.Event) -> Iterator[Proposed]:
        """One group after another, so that each new name can differ from those before it."""
        names, failed = [*self._names], []
        for place, group in enumerate(self._groups):
            progress("Describing groups", place / len(self._groups))
            reply = self._model.connection.reply(self._messages(group, names), stopped)
            found = [] if reply.trouble else prompts.suggestions_in(reply.text)
            if found:
                names.append(self._kept_name(group) or found[0].name)
                yield Proposed(group.id, names[-1], found[0].description)
            else:
                failed.append(reply)
        if failed:
            raise _unusable(failed[0], f"{len(failed):,} of {len(self._groups):,} have no proposal")

    def _messages(self, group: Group, names: Sequence[str]) -> Messages:
        others = [each for each in dict.fromkeys(names) if each != group.name]
        sample, name = self.samples[group.id], self._kept_name(group)
        return prompts.naming_messages(sample, name, others[-_MOST_OTHER_NAMES:])

    def _kept_name(self, group: Group) -> str:
        return "" if self._is_renaming else group.name


def proposal_table(task: CodebookProposal | NamingProposal, progress: Progress) -> pd.DataFrame:
    """What has come is paid for, so a later failure is only reported."""
    found = []
    try:
        for each in task.proposals(progress, threading.Event()):
            found.append(each)
    except LinkwiseError as error:
        if not found:
            raise
        report([str(error)])
    return pd.DataFrame(found, columns=Proposed._fields)


def _unusable(reply: Reply, outcome: str) -> LinkwiseError:
    if reply.trouble:
        return LinkwiseError(f"{reply.trouble.capitalize()}, so {outcome}.")
    start = " ".join(reply.text.split())[:_SHOWN_OF_A_REPLY]
    return LinkwiseError(
        f'The reply had no line of the form "name: description", so {outcome}. It began: {start!r}'
    )
