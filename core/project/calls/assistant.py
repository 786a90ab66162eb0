"""The calls that have an assistant read rows, or propose groups and names."""

from __future__ import annotations

from collections.abc import Iterable

import pandas as pd

from ...assistant.chat import ChatModel
from ...assistant.endpoint import USUAL_ROWS
from ...docstrings import explained_by
from ...errors import LinkwiseError, report
from ...records import Progress, no_progress
from .. import arguments
from ..assistant_proposals import CodebookProposal, NamingProposal, proposal_table
from ..assisting import AssistantRun, Reader
from ..briefing import Preview
from ..glossary import GLOSSARY
from .base import Calls

_TERMS = """
    model: A `ChatModel`.
    rows: How many rows it may read at most.
    by: Its name in the team. By default that is a `ChatModel`'s model, or else "Assistant".
"""


@explained_by(GLOSSARY + _TERMS)
class AssistantCalls(Calls):
    def assist(
        self,
        reader: Reader,
        *,
        rows: int = USUAL_ROWS,
        by: str | None = None,
        progress: Progress | None = None,
    ) -> int:
        """Have an assistant assign the rows most worth knowing. Return how many it has assigned.

        It refines after each batch, and chooses the next rows anew. Whatever stops it, the answers
        so far are kept, and another call goes on from there. No row is read twice.

        Args:
            reader: A `ChatModel`, or any function that takes a list of texts and a mapping from the
                groups' names to their descriptions, and returns a name or None for each text.
        """
        if not callable(reader):
            raise LinkwiseError(
                "The reader must be a ChatModel, or a function of texts and groups."
            )
        run = self._assistant_run(reader, rows, by)
        if isinstance(reader, ChatModel) and run.budget:
            report([run.preview(reader).summary])
        try:
            run.run(progress or no_progress)
        finally:
            report(run.tally.notes())
        return run.tally.assigned

    def preview_assist(
        self, model: ChatModel, *, rows: int = USUAL_ROWS, by: str | None = None
    ) -> Preview:
        """Return what `assist` would send, and send nothing. Print the record to read it.

        It has the `url`, the `model`, the most `rows` that it would read, how many `examples` go
        along, their `columns`, roughly how many `tokens` that takes, and one request's `messages`.
        """
        return self._assistant_run(model, rows, by).preview(_chat_model(model))

    def propose_codebook(self, model: ChatModel, instruction: str) -> pd.DataFrame:
        """Return the `name` and `description` of groups that a model proposes for a sample of rows.

        It changes nothing, and leaves out the listed groups. `list_groups` takes the table.

        Args:
            instruction: One sentence on how to group the rows, such as "by the injured body part".
        """
        sentence = arguments.optional_text(instruction, "The instruction") or ""
        task = CodebookProposal(self._state, _chat_model(model), sentence)
        return _table(task, no_progress).drop(columns="cluster")

    def propose_names(
        self,
        model: ChatModel,
        groups: Iterable[int | str] | int | str | None = None,
        *,
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """Return the `name` and `description` that a model proposes for each `cluster`.

        It changes nothing. `rename` and `edit_group` take those that you accept.

        Args:
            groups: The ids or names of the groups to name anew. By default it takes those that lack
                a name or a description, and keeps any name that you gave.
        """
        ids = None if groups is None else [*map(self._id, arguments.nodes(groups))]
        return _table(NamingProposal(self._state, _chat_model(model), ids), progress or no_progress)

    def _assistant_run(self, reader: Reader, rows: object, by: object) -> AssistantRun:
        budget = arguments.integer(rows, "`rows`", 0)
        return AssistantRun(self._state, reader, budget, arguments.person(by))


def _chat_model(given: object) -> ChatModel:
    if not isinstance(given, ChatModel):
        raise LinkwiseError(f"The model must be a ChatModel, not a {type(given).__name__}.")
    return given


def _table(task: CodebookProposal | NamingProposal, progress: Progress) -> pd.DataFrame:
    report([task.preview().summary])
    return proposal_table(task, progress)
