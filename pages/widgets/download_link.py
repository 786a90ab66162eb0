"""Hands files to the browser by routes of our own.

Streamlit's download button makes a link that any other tab's rerun takes away.
"""

from html import escape
from pathlib import Path
from secrets import token_urlsafe
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from weakref import WeakValueDictionary

import streamlit as st
from starlette.background import BackgroundTask
from starlette.responses import FileResponse, Response

from ...core.errors import LinkwiseError
from ...core.files import explained_os_errors
from ...core.hosting.workspace import Workspace
from .component import Json


class PreparedFile:
    """A file to write, and then to send. It is on offer for as long as anyone holds this.

    Without a `folder` of the user's, it is deleted after that.
    """

    def __init__(self, workspace: Workspace, name: str, folder: Path | None = None) -> None:
        if folder is None:
            with explained_os_errors("prepare the file"):
                self._scratch = TemporaryDirectory(prefix="linkwise-", ignore_cleanup_errors=True)
            folder = Path(self._scratch.name)
        self.path = folder / name
        self.project_folder = workspace.folder
        self.token = token_urlsafe()
        _prepared[self.token] = self

    def response(self) -> Response:
        return FileResponse(
            self.path,
            filename=self.path.name,
            media_type="application/octet-stream",
            # Compressed, it would have no length, and the browser could show no progress.
            headers={"Content-Encoding": "identity"},
            background=BackgroundTask(lambda: self),  # holds the file until it has been sent
        )


_prepared: WeakValueDictionary[str, PreparedFile] = WeakValueDictionary()


def _download(workspace: Workspace, given: Json) -> Response:
    file = _prepared.get(given.get("file", ""))
    if file is None or file.project_folder != workspace.folder or not file.path.is_file():
        raise LinkwiseError("That file is no longer there. Reload the page, and prepare it again.")
    return file.response()


ROUTE = ("GET", "download", _download)


def show_link(label: str, route: str, *, is_primary: bool = False, **query: object) -> None:
    """To a route under /api. `web/download_links.js` says why, if the file does not come."""
    address = f"/api/{route}?{urlencode(query)}"
    look = "lw-file-link lw-primary" if is_primary else "lw-file-link"
    link = f'<a class="{look}" href="{escape(address)}" download>{escape(label)}</a>'
    st.html(link, width="content")
