"""Shows what the report quotes of each group, and lets the user change it."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import streamlit as st

from ...core.data.writers.report_contents import Example
from ...core.errors import LinkwiseError
from ...core.hosting.workspace import Workspace
from ...core.project.examples import ExampleMaker
from ...core.project.quotes import MOST_QUOTES, Quotes
from ...core.records import ASIDE, Ints
from .component import styles
from .session import current_visitor, remembered
from .text import show_html, show_problem

_OFFERED = 5


def show_quote_picker(workspace: Workspace) -> None:
    st.subheader("Choose the quotes", anchor=False)
    if (version := workspace.version()) is None:
        st.caption("There are no groups yet. The Map shows how the refinement is going.")
        return
    st.html(f"<style>{styles('quotes')}</style>")
    basis = version.number, workspace.log.last_event()
    quotes = remembered("quotes", basis, lambda: Quotes(workspace.state))
    data = quotes.current.data
    maker = remembered("quote-maker", data.name, lambda: ExampleMaker(data))
    names = {id: name for id, name in quotes.names.items() if id != ASIDE}
    largest_first = sorted(names, key=lambda id: -len(quotes.members(id)))
    cluster = st.selectbox("Group", largest_first, 0, names.__getitem__, key="quoted-group")
    if cluster is not None:
        _Picker(workspace, quotes, maker, cluster, quotes.of(cluster)).show()


@dataclass(frozen=True)
class _Picker:
    workspace: Workspace
    quotes: Quotes
    maker: ExampleMaker
    cluster: int
    shown: list[int]

    def show(self) -> None:
        if problem := st.session_state.pop("quote-problem", None):
            show_problem(problem)
        for row in self.shown:
            self._entry(row, "Remove", [each for each in self.shown if each != row])
        if self.quotes.is_chosen(self.cluster):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption("Your choice is saved." if self.shown else "Nothing is quoted.")
                st.button("Let Linkwise choose", type="tertiary", on_click=self._set, args=[None])
        elif self.shown:
            st.caption("Linkwise chose these. Read them for names and private details.")
        else:
            st.caption("No row is sure enough to quote. Add one below, or check some in Review.")
        if len(self.shown) < MOST_QUOTES:
            self._offer_others()

    def _offer_others(self) -> None:
        query = st.text_input("Add another", placeholder="Search this group", key="quote-search")
        try:
            rows = self._others(query.strip())
        except LinkwiseError as error:
            show_problem(error)
            return
        key = f"quotes-passed-{self.cluster}-{query}"
        passed = st.session_state.get(key, 0)
        start = passed if passed < len(rows) else 0
        for row in rows[start : start + _OFFERED].tolist():
            self._entry(row, "Add", [*self.shown, row])
        if len(rows) > _OFFERED:
            turn = partial(st.session_state.update, {key: start + _OFFERED})
            st.button("Show others", type="tertiary", on_click=turn)
        if not len(rows):
            st.caption("No other row of this group matches." if query else "It has no other rows.")

    def _others(self, query: str) -> Ints:
        rows = self.quotes.members(self.cluster)
        if query:
            rows = np.intersect1d(rows, self.workspace.project.search(query))
        best = self.quotes.best_first(rows)
        return best[~np.isin(best, self.shown)]

    def _entry(self, row: int, action: str, outcome: list[int]) -> None:
        with st.container(horizontal=True, vertical_alignment="center", key=f"quote-{row}"):
            _show_example(self.maker.of(row), is_quoted=row in self.shown)
            st.button(action, f"{action}-quote-{row}", on_click=self._set, args=[outcome])

    def _set(self, rows: list[int] | None) -> None:
        try:
            self.workspace.editor(current_visitor().name).set_quotes(self.cluster, rows)
        except LinkwiseError as error:
            st.session_state["quote-problem"] = error


def _show_example(example: Example, is_quoted: bool) -> None:
    kind = "lw-quote lw-quoted" if is_quoted else "lw-quote"
    if example.picture:
        show_html('<p class="{}"><img src="{}" alt="An example"></p>', kind, example.picture)
    else:
        show_html('<p class="{}" dir="auto">{}</p>', kind, example.quote or example.note)
