"""What one person does to a project in the app: every command of `Project`, and some that only a
page needs. Each method is one action, which Undo takes back.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from ..data.codebooks import Entry
from ..errors import LinkwiseError
from ..project import (
    answering,
    arguments,
    assignments,
    batches,
    codebook,
    group_names,
    inbox,
    parents,
    settings,
    single_cells,
)
from ..project.project import Project
from ..records import Answer
from ..store.log_writer import Author
from ..store.replay import Replay


class Editor(Project):
    """Its page may be behind the log: a colleague, or another tab, may have come first."""

    @property
    def author(self) -> Author:
        return self._author

    def once(self, act: Callable[[], object]) -> None:
        """Calls `act` unless the author's key is in the log, and leaves the key there.

        An action that changed nothing is logged too, or the next Undo would take back another.
        """
        log, author = self._store.log, self._author
        if not log.has_key(author.key):
            act()
            if log.has_key(author.key):
                return
        # For a resent action this adds nothing, but updates a backup that a crash left behind.
        log.act(author, lambda writer: writer.append("repeat"))

    def change_as_shown(self, id: object, kind: object) -> None:
        """A person may change an answer again before their page knows of the first change."""
        shown, log = arguments.event(id), self._store.log
        standing, person = log.standing(), log.person(self._author.by)

        def as_changed(replay: Replay) -> Answer | None:
            old, first = replay.given.get(shown), replay.first_id(shown)
            about = standing.about(old) if isinstance(old, Answer) else []
            own = (each for each in about if each.id == shown or each.by == person)
            return next((each for each in own if replay.first_id(each.id) == first), None)

        now = log.read(as_changed)
        if now is None or (now.kind, now.insist) != (kind, True):
            self.change_answer(now.id if now else shown, arguments.kind(kind))

    def choose_group(self, rows: ArrayLike, group: object, replacing: object, name: object) -> None:
        """Assign the rows, in place of an earlier assignment if `replacing` is its id.

        A group without a name takes `name` in the same action, unless another has it by now.
        """
        assignments.assign(
            self._state,
            self._author,
            {arguments.group(group): arguments.rows(rows, len(self))},
            None if replacing is None else arguments.event(replacing),
            arguments.typed_name(name, "A group's name"),
        )

    def pass_over(self, row: object) -> None:
        assignments.pass_over(self._state, self._author, self._state.checked_row(row))

    def mend(self, id: object) -> None:
        answering.mend(self._store.log, self._author, arguments.event(id))

    def confirm(self, id: object, row: object = None) -> None:
        about = None if row is None else self._state.checked_row(row)
        answering.confirm(self._store.log, self._author, arguments.event(id), about)

    def settle(self, id: object, rows: ArrayLike | None = None) -> None:
        disputed = None if rows is None else arguments.rows(rows, len(self))
        answering.settle(self._store.log, self._author, arguments.event(id), disputed)

    def rename_all(self, names: Mapping[int, object]) -> None:
        """A person can put a clash of names right at once, so it is refused."""
        typed = {
            arguments.cluster(cluster): arguments.typed_name(name, "A name")
            for cluster, name in names.items()
        }
        group_names.refuse_shared_name(self._state, typed)
        group_names.rename(self._state, typed, self._author)

    def reword(self, cluster: object, entry: Entry) -> None:
        """As `edit_group`, with any new name in the same action."""
        codebook.edit_group(self._state, arguments.cluster(cluster), entry, self._author)

    def place(self, links: Sequence[Sequence[object]]) -> None:
        """Each is a group or a parent, and the parent to put it under."""
        placed = {arguments.node(node): arguments.parent(parent) for node, parent in links}
        parents.place(self._state, placed, self._author)

    def rename_parent(self, old: object, new: object) -> None:
        typed = arguments.typed_name(new, "A parent's name")
        parents.rename_parent(self._state, arguments.parent(old), typed, self._author)

    def dismiss(self, proposal: object) -> None:
        inbox.dismiss(self._state, arguments.proposal(proposal), self._author)

    def take_out_batch(self, rows: object) -> None:
        """`rows` is how many the page has shown, or a second tab could take out two batches."""
        if rows != len(self):
            raise LinkwiseError("The project's rows have changed meanwhile.")
        batches.take_out_latest(self._store, self._author)

    def use_file_map(self, wanted: bool) -> None:
        single_cells.use_file_map(self._state, wanted, self._author)

    def change_settings(self, **changes: Any) -> None:
        """Those of `configure`, and `auto_refine`."""
        settings.change(self._store, self._author, changes)
