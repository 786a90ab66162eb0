"""The files that the browser needs. All come from this server, so the app works offline."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from starlette.responses import Response
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

WEB_FOLDER = Path(__file__).parent / "web"

# Without this a browser may mix modules from before and after an upgrade.
_REVALIDATE = {"Cache-Control": "no-cache"}


class _Modules(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers.update(_REVALIDATE)
        return response


def asset_routes() -> list[BaseRoute]:
    return [
        Mount("/web", _Modules(directory=WEB_FOLDER)),
        Mount("/plotly", _Modules(directory=str(files("plotly") / "package_data"))),
    ]


def styles(*names: str) -> str:
    return "\n".join((WEB_FOLDER / "styles" / f"{name}.css").read_text("utf-8") for name in names)
