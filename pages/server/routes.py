"""The routes that the browser calls. Those under /api take `?project=NAME`.

With `&identity=` as well, they reach that very project, and no later one of its name.
Every file comes from this server too, so the app works offline.
"""

from importlib.resources import files
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from ...core.errors import LinkwiseError, StorageError
from ...core.hosting.visitor import Visitor
from ...core.hosting.workspace import Workspace
from ...core.hosting.workspaces import Workspaces
from ...core.jobs.processes import Supervisor
from ..widgets.component import MODULES, WEB_FOLDER, Handler, Json, json_object, row_numbers
from . import actions, payloads
from .assistant_routes import AssistantRoutes
from .navigation import SCREENS

_KEEP, _REVALIDATE = "private, max-age=31536000, immutable", "no-cache"
_MOST_BYTES = 50 * 10**6  # a lasso of the most rows that a project can have
_MOST_GUEST_BYTES = 2 * 10**6


class Api:
    def __init__(self, workspaces: Workspaces, supervisor: Supervisor) -> None:
        self._workspaces = workspaces
        self._supervisor = supervisor

    def routes(self) -> list[Route]:
        return [
            self._route("POST", "sync", self._sync),
            self._route("GET", "layout", _layout),
            self._route("GET", "recolouring", lambda workspace, _: payloads.recolouring(workspace)),
            self._route("GET", "items", _items),
            *(self._route(*each) for each in AssistantRoutes(self._workspaces.assistants).all()),
            *(self._route(*each) for screen in SCREENS.values() for each in screen.routes),
        ]

    def _route(self, method: str, name: str, handler: Handler) -> Route:
        def respond(request: Request, body: bytes) -> Response:
            try:
                given = json_object(body) if method == "POST" else dict(request.query_params)
                reply = self._handle(handler, request, given)
                return reply if isinstance(reply, Response) else JSONResponse(reply)
            except LinkwiseError as error:
                message = str(error).encode(errors="replace").decode()
                return JSONResponse(
                    {"error": message}, 503 if isinstance(error, StorageError) else 400
                )

        async def endpoint(request: Request) -> Response:
            response = await run_in_threadpool(respond, request, await request.body())
            response.headers["Cache-Control"] = "no-store"
            return response

        most = _MOST_GUEST_BYTES if self._workspaces.public_demo else _MOST_BYTES
        return Route(f"/api/{name}", endpoint, methods=[method], max_body_size=most)

    def _handle(self, handler: Handler, request: Request, given: Json) -> object:
        visitor: Visitor = request.state.visitor
        project = request.query_params.get("project", "")
        identity = request.query_params.get("identity")
        count = len(actions.checked(given.get("actions", [])))
        workspace = self._workspaces.for_request(visitor, project, identity)
        admitted = self._workspaces.admit(visitor, project, count)
        with workspace.sharing_reads():
            person = workspace.log.person(visitor.name)
            known = {"person": person, "visitor": visitor, "admitted": admitted}
            return handler(workspace, given | known)

    def _sync(self, workspace: Workspace, given: Json) -> Json:
        """Store the browser's actions, then say how the project stands."""
        person = given["person"]
        receipt = actions.carry_out(workspace, person, given.get("actions", []), given["admitted"])
        with workspace.turn, workspace.log.read_once():
            device = self._supervisor.device(workspace.project.settings.device)
            state = payloads.state(workspace, person, device)
            saved = payloads.saved_answers(workspace, person, given.get("digest"))
        return receipt | {"state": state, "saved": saved}


def _layout(workspace: Workspace, _given: Json) -> Response:
    # Floats hardly shrink, and Streamlit's gzip would take a second for a million rows.
    return JSONResponse(payloads.layout(workspace), headers={"Content-Encoding": "identity"})


def _items(workspace: Workspace, given: Json) -> list[Json]:
    return [payloads.item(workspace, row) for row in row_numbers(given)]


class _Files(StaticFiles):
    def __init__(self, folder: object, caching: str) -> None:
        super().__init__(directory=str(folder))
        self._caching = caching

    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = self._caching
        return response


def asset_routes() -> list[BaseRoute]:
    return [
        Mount(MODULES, _Files(WEB_FOLDER, _KEEP)),
        Mount("/web", _Files(WEB_FOLDER, _REVALIDATE)),
        Mount("/plotly", _Files(files("plotly") / "package_data", _REVALIDATE)),
    ]
