"""What an assistant is told of a project, and what the user is shown of that beforehand."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

from ..assistant.connection import Messages
from ..assistant.endpoint import Endpoint
from ..assistant.prompts import Brief, Example, rough_tokens
from ..assistant.row_texts import RowTexts
from ..data.names import counted
from ..errors import LinkwiseError
from ..evidence.groups import Group
from .state import ProjectState

_MOST_EXAMPLES = 10  # each is sent again with every row
_MOST_WEIGHED = 200  # of the latest answers, in the search for examples


@dataclass(frozen=True)
class Preview:
    """What a task would send. Printing it gives all this in words."""

    url: str
    model: str
    rows: int  # at most
    examples: int  # further rows, which people have answered
    columns: list[str]
    tokens: int  # roughly, over all its requests, and without the replies
    messages: Messages  # of one request, exactly as they would be sent
    whereabouts: str

    @classmethod
    def of(
        cls,
        endpoint: Endpoint,
        columns: list[str],
        rows: int,
        requests: int,
        sample: Sequence[Messages],
        examples: int = 0,
    ) -> "Preview":
        """`sample` has the messages of some of the requests."""
        tokens = requests * sum(map(rough_tokens, sample)) // max(len(sample), 1)
        rounded = round(tokens, 2 - len(str(tokens)))
        first = sample[0] if sample else []
        return cls(
            endpoint.url,
            endpoint.model,
            rows,
            examples,
            columns,
            rounded,
            first,
            endpoint.whereabouts,
        )

    @property
    def amount(self) -> str:
        examples = f", with {counted(self.examples, 'answered row')} as examples" * bool(
            self.examples
        )
        return f"Up to {counted(self.rows, 'row')}{examples}, in about {self.tokens:,} tokens."

    @property
    def summary(self) -> str:
        columns = ", ".join(f'"{each}"' for each in self.columns)
        return (
            f'Goes to: "{self.model}" at {self.url}. {self.whereabouts}\n'
            f"How much: {self.amount}\nColumns: {columns}"
        )

    def __str__(self) -> str:
        shown = (f"[{each['role']}]\n{each['content']}" for each in self.messages)
        return "\n\n".join([self.summary, "One request, exactly as it is sent:", *shown])


def row_texts(state: ProjectState) -> RowTexts:
    data = state.store.data()
    return RowTexts(data.source, data.survey)


def offered_groups(state: ProjectState, fewest: int = 0) -> dict[str, Group]:
    """By name: the listed groups, and any others that the user has named."""
    groups = [*state.groups().listed, *(e for e in state.present_groups() if not e.is_other)]
    offered: dict[str, Group] = {}
    for each in groups:
        if each.name:
            offered.setdefault(each.name, each)
    if len(offered) < fewest:
        raise LinkwiseError(
            "An assistant needs at least two named groups to choose from. List a codebook, or "
            "have it propose one."
        )
    return offered


def brief_for(state: ProjectState, offered: dict[str, Group], texts: RowTexts) -> Brief:
    names = {each.id: name for name, each in offered.items()}
    chosen = _example_rows(state, names)
    shown = texts.of(np.array([*chosen], np.int64))
    examples = [Example(*each) for each in zip(shown, chosen.values(), strict=True)]
    return Brief({name: each.description for name, each in offered.items()}, examples)


def _example_rows(state: ProjectState, names: dict[int, str]) -> dict[int, str]:
    """Rows that a person has judged singly, with their groups' names. The groups take turns.

    Corrections of an assistant come first, since they show where it draws a line wrongly.
    """
    standing = state.store.log.standing()
    placements, lines = state.outset(standing).placements, standing.work.assigned
    pinned = placements.pinned
    own = lines[(lines.sources == "person") & (pinned.event[lines.rows] == lines.ids)]
    read = lines[(lines.sources == "assistant") & lines.decided]
    corrected = {*read.rows[standing.groups.surviving(read.groups) != pinned.group[read.rows]]}
    latest = own.rows[::-1][:_MOST_WEIGHED].tolist()
    rows_of: dict[int, list[int]] = defaultdict(list)
    for row in sorted(latest, key=lambda row: row not in corrected):
        if pinned.group[row] in names:
            rows_of[pinned.group[row]].append(row)
    in_turn = [row for row in chain(*zip_longest(*rows_of.values())) if row is not None]
    return {row: names[int(pinned.group[row])] for row in in_turn[:_MOST_EXAMPLES]}
