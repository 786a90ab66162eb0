"""Stands before every route, Streamlit's own among them."""

import re

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ...core.hosting.options import is_loopback
from .sign_in import SignIn

_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d+){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_POLICY_VIOLATION = 1008
_HEADERS = {
    # Should users' text ever be read as markup, it still cannot reach another server.
    "Content-Security-Policy": (
        "default-src 'self' blob: data: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """A request that passes has its `Visitor` in `request.state.visitor`."""

    def __init__(self, app: ASGIApp, sign_in: SignIn) -> None:
        self._app = app
        self._sign_in = sign_in

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        respond = self._app
        if scope["type"] != "lifespan" and (refusal := self._refusal(HTTPConnection(scope))):
            respond = WebSocketClose(_POLICY_VIOLATION) if scope["type"] == "websocket" else refusal
        await respond(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> Response | None:
        host, path = request.headers.get("host", ""), request.scope["path"]
        if request.headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return PlainTextResponse("Requests from another site are refused.", 403)
        if not self._sign_in.hosting.is_shared and not _is_from_this_machine(request):
            return PlainTextResponse("Open Linkwise at its localhost address.", 403)
        if request.scope["type"] == "http" and path in self._sign_in.open_paths:
            return None
        if (visitor := self._sign_in.visitor(request.cookies)) is None:
            if "text/html" not in request.headers.get("accept", ""):
                return JSONResponse({"error": "You are signed out. Reload the page."}, 401)
            query = request.scope["query_string"].decode("latin-1")
            return self._sign_in.welcome(request.cookies, f"{path}?{query}".rstrip("?"))
        if visitor.guest and "/_stcore/upload_file" in path:
            return PlainTextResponse("The demo takes no uploads.", 403)
        request.state.visitor = visitor
        return None


def _is_from_this_machine(request: HTTPConnection) -> bool:
    """A foreign Host is DNS rebinding. A proxy would let the world in, looking local."""
    is_proxied = any(name in request.headers for name in ("forwarded", "x-forwarded-for"))
    return (
        bool(_LOOPBACK_HOST.fullmatch(request.headers.get("host", "")))
        and is_loopback(request.client.host if request.client else None)
        and not is_proxied
    )
