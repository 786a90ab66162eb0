"""Takes a codebook in a new project's preview, and shows how it was read."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import streamlit as st

from ....core.data.codebooks import Entry, pasted_codebook, read_codebook
from ....core.data.names import counted
from ....core.errors import LinkwiseError
from ....core.files import explained_os_errors
from ....core.project import codebook
from ..session import remembered
from ..text import show_problem
from .reading import safe_name
from .rows import ROW_HEIGHT, table_height

_ENDINGS = ("csv", "tsv", "txt", "xlsx", "xls", "json")
_SHOWN_GROUPS = 9
_MOST_MEGABYTES = 5


def choose_codebook(key: str) -> dict[str, Any] | None:
    """The choices as `Project.create` takes them, unless the codebook has a fault."""
    with st.expander("Your codebook, if you know which groups you want", key=f"{key}-open"):
        left, right = st.columns(2)
        file = right.file_uploader(
            "Or upload a table of groups",
            _ENDINGS,
            key=f"{key}-file",
            max_upload_size=_MOST_MEGABYTES,
            help='It needs a column "name", and may have "description", "keywords" and "parent".',
        )
        text = left.text_area(
            "Paste your groups, one on each line",
            key=f"{key}-text",
            placeholder="Waiting: delays and cancelled appointments\nFood\nStaff",
            disabled=file is not None,
            help="A description may follow a colon. You can also paste cells from a spreadsheet.",
        )
        is_closed = st.checkbox(
            "Use only these groups",
            key=f"{key}-closed",
            help="Linkwise then makes no other clusters. You can change this later.",
        )
        table = st.container()
    try:
        if file is None:
            entries = pasted_codebook(text)
        else:
            entries = remembered(
                f"{key}-read", file.file_id, lambda: uploaded_codebook(file.name, file.getvalue())
            )
        entries = codebook.checked(entries, is_closed)
    except LinkwiseError as error:
        show_problem(error)  # outside the panel, which may be closed
        return None
    if entries:
        with table:
            _show(entries)
    return {"groups": entries, "closed": is_closed}


def uploaded_codebook(name: str, content: bytes) -> list[Entry]:
    name = safe_name(name)
    if Path(name).suffix.lower().removeprefix(".") not in _ENDINGS:
        raise LinkwiseError(
            f"A codebook must be a file that ends in one of: {', '.join(_ENDINGS)}."
        )
    with explained_os_errors("keep the upload"), TemporaryDirectory(prefix="linkwise-") as folder:
        path = Path(folder, name)
        path.write_bytes(content)
        return read_codebook(path)


def _show(entries: list[Entry]) -> None:
    table = pd.DataFrame(entries).fillna("").rename(columns=str.capitalize)
    st.caption(f"{counted(len(entries), 'group')}. You can edit them later, on the Groups screen.")
    st.dataframe(
        table.loc[:, (table != "").any()],
        hide_index=True,
        row_height=ROW_HEIGHT,
        height=table_height(min(len(table), _SHOWN_GROUPS)),
    )
