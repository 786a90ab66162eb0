"""What the codebook's dialog and a group's keywords ask of the server."""

from base64 import b64decode

from starlette.responses import Response

from ...core.data.codebooks import Entry, pasted_codebook
from ...core.errors import LinkwiseError
from ...core.hosting.workspace import Workspace
from ...core.project import codebook
from ...core.project.telling_words import keyword_hits
from ...core.records import no_progress
from .component import Json
from .download_link import PreparedFile
from .intake.codebook import uploaded_codebook


def entry_of(given: object) -> Entry:
    """A group as the browser sends it. The project checks the values."""
    if not isinstance(given, dict):
        raise LinkwiseError("Each group of a codebook must be an object with a name.")
    return Entry(given.get("name", ""), *map(given.get, Entry._fields[1:]))


def _read(_workspace: Workspace, given: Json) -> list[Json]:
    """Reads and checks a codebook without saving it, so that a fault loses nothing."""
    match given:
        case {"text": str(text)}:
            entries = pasted_codebook(text)
        case {"file": str(name), "content": str(content)}:
            if given["visitor"].guest:
                raise LinkwiseError("The demo takes no files. Paste the groups.")
            entries = uploaded_codebook(name, _decoded(content))
        case {"entries": [*lines]}:
            entries = [*map(entry_of, lines)]
        case _:
            raise LinkwiseError("The request has no codebook. Reload the page.")
    return [each._asdict() for each in codebook.checked(entries, bool(given.get("closed")))]


def _decoded(content: str) -> bytes:
    try:
        return b64decode(content, validate=True)
    except ValueError:
        raise LinkwiseError("The file did not arrive whole. Choose it again.") from None


def _export(workspace: Workspace, _given: Json) -> Response:
    file = PreparedFile(workspace, f"{workspace.name}-codebook.csv")
    workspace.export("codebook", file.path, False, no_progress)
    return file.response()


def _keyword_hits(workspace: Workspace, given: Json) -> int:
    return keyword_hits(workspace.data(), given.get("keywords", ""))


ROUTES = (
    ("POST", "read-codebook", _read),
    ("GET", "codebook", _export),
    ("GET", "keyword-hits", _keyword_hits),
)
