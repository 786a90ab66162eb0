"""An assistant's run: choose the rows most worth knowing, have them read, refine, and go on."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ..assistant.chat import ChatModel, Reading, notes_on, read_each
from ..assistant.connection import Trouble
from ..assistant.prompts import Brief, reading_messages
from ..assistant.row_texts import RowTexts
from ..data.known_labels import is_column
from ..data.names import counted
from ..data.values import label_key
from ..errors import LinkwiseError
from ..jobs import refining
from ..records import ASIDE, Progress
from ..store.base_version import pending_changes
from ..store.locks import holding
from ..store.replies import Replies
from . import team
from .assistant_rows import most_worth_knowing, open_rows, store_answers
from .briefing import Preview, brief_for, offered_groups, row_texts
from .state import ProjectState

Reader = Callable[[list[str], dict[str, str]], Iterable[str | None]]

_BATCH_ROWS, _MOST_BATCH_ROWS = 25, 200
_BATCH_SHARE = 0.1  # of the rows read so far. Later answers change less, and refining takes time.
_PREVIEWED_ROWS = 100


@dataclass
class Tally:
    """What a run has done so far. Another thread may look at it."""

    readings: dict[int, Reading] = field(default_factory=dict)  # by row
    assigned: int = 0
    reused: int = 0  # rows that an earlier run had paid for

    def notes(self) -> list[str]:
        readings = [*self.readings.values()]
        notes = notes_on(readings)
        if unsure := sum(each.group is None and not each.trouble for each in readings):
            notes.append(f"Unsure, as the reply named no listed group: {counted(unsure, 'row')}.")
        if self.reused:
            notes.append(
                f"Taken from earlier replies, and not sent: {counted(self.reused, 'row')}."
            )
        return notes


class AssistantRun:
    """Each batch is one action in the log, by the assistant."""

    def __init__(self, state: ProjectState, reader: Reader, rows: int, by: str | None) -> None:
        self._state, self._store, self._reader = state, state.store, reader
        if isinstance(reader, ChatModel):
            self._kind = usual_name = reader.model
        else:
            self._kind = getattr(reader, "__qualname__", type(reader).__qualname__)
            usual_name = "Assistant"
        self.by = self._checked_name(usual_name if by is None else by)
        self._columns = row_texts(state).columns
        offered_groups(state, fewest=2)  # so that this is said before any long refinement
        self.budget = min(rows, int(open_rows(self._state, self.by).sum()))
        self.tally = Tally()

    def preview(self, model: ChatModel) -> Preview:
        """Which rows it will read depends on its answers, so random ones stand for them."""
        texts = row_texts(self._state)
        brief = brief_for(self._state, offered_groups(self._state), texts)
        some = np.random.default_rng(0).permutation(np.flatnonzero(open_rows(self._state, self.by)))
        sample = [reading_messages(brief, each) for each in texts.of(some[:_PREVIEWED_ROWS])]
        endpoint, rows = model.connection.endpoint, self.budget
        return Preview.of(endpoint, self._columns, rows, rows, sample, len(brief.examples))

    def run(self, progress: Progress, refine: Callable[[Progress], object] | None = None) -> None:
        """Whatever ends it, the replies so far are stored. The app brings its own `refine`."""
        refine = refine or partial(refining.refine, self._store)
        with holding(self._store.folder / "assistant.lock", wait=False) as is_alone:
            if not is_alone:
                raise LinkwiseError("An assistant is at work on this project already.")
            while True:
                if pending_changes(self._store) or not self._store.versions.current():
                    refine(lambda _stage, _fraction: self._report(progress, "Refining"))
                if not self._read_batch(partial(self._report, progress, "Reading")):
                    return

    def _report(self, progress: Progress, stage: str) -> None:
        progress(stage, len(self.tally.readings) / max(self.budget, 1))

    def _read_batch(self, heartbeat: Callable[[], None]) -> bool:
        """Returns whether there was one."""
        data = self._store.data()
        texts, offered = RowTexts(data.source, data.survey), offered_groups(self._state, fewest=2)
        if not {*texts.columns} <= {*self._columns}:
            raise LinkwiseError("The project now learns from other columns, so no more were sent.")
        brief = brief_for(self._state, offered, texts)
        replies = Replies(self._store.folder, [self.by, self._kind, brief.groups])
        rows = self._next_rows(replies)
        if not rows:
            return False
        heartbeat()
        rows_of: dict[str, list[int]] = {}
        for row, text in zip(rows, texts.of(np.array(rows)), strict=True):
            rows_of.setdefault(text, []).append(row)
        answers: dict[int, int] = {}

        def note(text: str, reading: Reading) -> None:
            self.tally.readings.update(dict.fromkeys(rows_of[text], reading))
            if text in replies:  # one that the server did not even take can be tried another time
                group = offered.get(reading.group or "")
                answers.update(dict.fromkeys(rows_of[text], group.id if group else ASIDE))

        def keep(text: str, reading: Reading) -> None:
            if reading.trouble is not Trouble.TOO_LONG:
                replies.add(rows_of[text][0], text, reading.group)
            note(text, reading)

        for text in filter(replies.__contains__, rows_of):
            note(text, Reading(replies[text]))
            self.tally.reused += len(rows_of[text])
        try:
            self._ask([each for each in rows_of if each not in replies], brief, keep, heartbeat)
        finally:
            if self._store.data().name == data.name:
                self.tally.assigned += store_answers(self._state, self.by, dict(answers))
            else:  # the numbers may be other rows' now, so the replies are found again by text
                for row in [*answers]:
                    del self.tally.readings[row]
        heartbeat()
        return True

    def _ask(
        self,
        texts: list[str],
        brief: Brief,
        keep: Callable[[str, Reading], None],
        heartbeat: Callable[[], None],
    ) -> None:
        if isinstance(self._reader, ChatModel):
            read_each(self._reader.connection, texts, brief, keep, heartbeat)
        elif texts:
            names = _checked_names(self._reader([*texts], dict(brief.groups)), texts, brief.groups)
            for text, name in zip(texts, names, strict=True):
                keep(text, Reading(name))

    def _next_rows(self, replies: Replies) -> list[int]:
        """Those that are paid for already come first."""
        done = len(self.tally.readings)
        size = int(np.clip(_BATCH_SHARE * done, _BATCH_ROWS, _MOST_BATCH_ROWS))
        size = min(size, self.budget - done)
        if size <= 0:
            return []
        is_open = open_rows(self._state, self.by)
        is_open[[row for row in self.tally.readings if row < len(is_open)]] = False
        paid = [row for row in replies.rows if 0 <= row < len(is_open) and is_open[row]]
        return paid[: self.budget - done] or most_worth_knowing(self._state, is_open, size)

    def _checked_name(self, given: str) -> str:
        name = self._store.log.person(given)
        if not name or is_column(name):
            raise LinkwiseError(f"An assistant cannot be called {given!r}.")
        if name in team.people_who_answered(self._store.log.standing()):
            raise LinkwiseError(
                f'"{name}" is a person in this team. Give the assistant another name, so that its '
                "work can be told from theirs."
            )
        return name


def _checked_names(
    given: object, texts: Sequence[str], groups: Mapping[str, str]
) -> list[str | None]:
    """Whatever is not the name of a group counts as unsure."""
    is_listed = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    replies = [*given] if isinstance(given, Iterable) and is_listed else None
    if replies is None or len(replies) != len(texts):
        got = f"a {type(given).__name__}" if replies is None else f"a list of {len(replies):,}"
        raise LinkwiseError(
            f"The reader must return a name or None for each of its {len(texts):,} texts, but it "
            f"returned {got}."
        )
    names = {label_key(name): name for name in groups}
    return [names.get(label_key(each)) if isinstance(each, str) else None for each in replies]
