"""The share of rows that are right, for the screens that have no scoreboard."""

from contextlib import suppress

from ...core.errors import LinkwiseError
from ...core.hosting.workspace import Workspace
from .text import show_html

_LINE = '<span style="white-space: nowrap"><b>{} right</b> <small>{}</small></span>'


def show_accuracy(workspace: Workspace) -> None:
    with suppress(LinkwiseError):  # the screen itself says what is wrong with the project
        if (outlook := workspace.outlook()) is None:
            return
        estimate, low, high = outlook.accuracy
        basis = f"{low:.0%} to {high:.0%}" if outlook.checked else "model's estimate"
        show_html(_LINE, f"{estimate:.0%}", basis, width="content")
