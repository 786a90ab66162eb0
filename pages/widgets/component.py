"""The parts that run in the browser, where clicks need no rerun, and how values travel to them."""

import json
import zlib
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import streamlit as st
from numpy.typing import ArrayLike

from ...core.errors import LinkwiseError
from ...core.hosting.workspace import Workspace

WEB_FOLDER = Path(__file__).parents[1] / "web"
_SOURCES = b"".join(path.read_bytes() for path in sorted(WEB_FOLDER.rglob("*.js")))
# Their address changes with them, so a browser can keep them, and never mixes two releases'.
MODULES = f"/web/{zlib.crc32(_SOURCES):08x}"
_MOST_ROWS = 1000
_BASE_STYLES = ("screen", "map", "panel", "desk", "groups")

Json = dict[str, Any]
# Takes the project, and the query of a GET or the body of a POST, in which the server has set
# "person" to the visitor's name. Returns JSON or a response.
Handler = Callable[[Workspace, Json], object]

# Streamlit runs this from a blob, against which no relative address resolves. Calls that wait
# for one promise go on in their order, which those that each import the module do not.
_LOADER = """
const loading = import(`${location.origin}FILE`);
export default async (component) => (await loading).mount(component);
"""


@dataclass(frozen=True)
class Screen:
    """What the server needs to know of one of a project's screens."""

    show: Callable[[Workspace], None]
    routes: Sequence[tuple[str, str, Handler]] = ()  # the method, and the name under /api
    in_public_demo: bool = True
    has_scoreboard: bool = False

    @classmethod
    def in_browser(
        cls, name: str, *routes: tuple[str, str, Handler], in_public_demo: bool = True
    ) -> Self:
        """One that `web/screens/<name>.js` draws."""

        def show(workspace: Workspace) -> None:
            css = styles(*_BASE_STYLES, *_widget_styles(), "narrow")
            data = {"screen": name, "project": workspace.name, "identity": workspace.identity}
            mount("mount", css, name, data)

        return cls(show, routes, in_public_demo, has_scoreboard=True)


def mount(module: str, css: str, key: str, data: Json) -> None:
    component = st.components.v2.component(
        f"linkwise_{module}",
        js=_LOADER.replace("FILE", f"{MODULES}/{module}.js"),
        css=css,
        isolate_styles=False,  # Plotly puts its own styles in the document's head
    )
    component(key=key, data=data)


def styles(*names: str) -> str:
    return "\n".join((WEB_FOLDER / "styles" / f"{name}.css").read_text("utf-8") for name in names)


def _widget_styles() -> list[str]:
    names = {path.stem for path in (WEB_FOLDER / "styles").glob("*.css")}
    return sorted(names - {*_BASE_STYLES, "narrow", "page", "experiments"})


def floats(values: ArrayLike) -> str:
    return b64encode(np.asarray(values, "<f4").tobytes()).decode()


def ints(values: ArrayLike) -> str:
    return b64encode(np.asarray(values, "<i4").tobytes()).decode()


def records(table: pd.DataFrame) -> list[Json]:
    """Gaps become null, and moments milliseconds since 1970."""
    moments = {name: table[name].dt.as_unit("ms").astype("int64") for name in {"at"} & {*table}}
    return list(json.loads(table.assign(**moments).to_json(orient="records")))


def json_object(body: bytes) -> Json:
    try:
        given = json.loads(body)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise LinkwiseError("The request must be a JSON object.")
    return given


def row_numbers(given: Json) -> list[int]:
    try:
        rows = [int(row) for row in given.get("rows", "").split(",")]
    except ValueError:
        raise LinkwiseError("The rows must be whole numbers, with commas between.") from None
    if len(rows) > _MOST_ROWS:
        raise LinkwiseError(f"At most {_MOST_ROWS:,} rows can be asked for at once.")
    return rows


def whole_number(given: Json, name: str) -> int:
    try:
        return int(given.get(name, ""))
    except (ValueError, TypeError):
        raise LinkwiseError(f'"{name}" must be a whole number.') from None
