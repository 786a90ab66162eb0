"""Shows users' text as text. Most of Streamlit's elements would read it as Markdown."""

from html import escape
from typing import Literal

import streamlit as st


def show_html(
    template: str, *texts: object, width: Literal["stretch", "content"] = "stretch"
) -> None:
    """Show our own `template` with each `{}` replaced by one of `texts`, escaped."""
    st.html(template.format(*(escape(str(text)) for text in texts)), width=width)


def show_entry(name: str, facts: str) -> None:
    show_html(
        '<b class="lw-project-name">{}</b><span class="lw-project-facts">{}</span>', name, facts
    )


def show_note(note: str) -> None:
    show_html('<p class="lw-note" role="note">{}</p>', note)


def show_problem(problem: Exception | str) -> None:
    show_html('<p class="lw-problem" role="alert">{}</p>', problem)
