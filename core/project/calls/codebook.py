"""The calls that list groups in advance, and that say in words what belongs in each."""

from __future__ import annotations

import pandas as pd

from ...data.codebooks import Codebook, Entry, read_codebook
from ...docstrings import explained_by
from .. import codebook
from ..glossary import GLOSSARY
from .base import Calls


@explained_by(GLOSSARY)
class CodebookCalls(Calls):
    def list_groups(self, groups: Codebook, *, closed: bool = False) -> None:
        """Set the codebook, in place of any earlier one. Then call `refine`.

        With texts, its groups take the rows that fit them. Review offers them in any project.
        """
        entries = codebook.checked(read_codebook(groups), closed)
        chosen = codebook.as_choices(self._state, entries, bool(closed))
        self._store.log.choose(self._author, chosen)

    def edit_group(
        self, cluster: int | str, *, description: str | None = None, keywords: str | None = None
    ) -> None:
        """Change what you pass of a group's wording. An empty text takes it away.

        Args:
            description: What belongs in the group.
            keywords: Searches that find its rows, with commas between them. They pin no row.
        """
        entry = Entry("", description, keywords)
        codebook.edit_group(self._state, self._id(cluster), entry, self._author)

    def codebook(self) -> pd.DataFrame:
        """Return each named group's `name`, `description`, `keywords` and `parent`.

        `list_groups` takes this table, in any project.
        """
        return codebook.codebook_table(self._state)
