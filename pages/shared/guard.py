"""Keeps other websites out of a server that has no login."""

import re

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_LOOPBACK_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_POLICY_VIOLATION = 1008


class LoopbackOnly:
    """Refuses a foreign Host, which is DNS rebinding, and a foreign Origin, on every route."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        respond = self._app
        if scope["type"] != "lifespan" and not _is_own(Headers(scope=scope)):
            if scope["type"] == "websocket":
                respond = WebSocketClose(_POLICY_VIOLATION)
            else:
                respond = PlainTextResponse("Open Linkwise at its localhost address.", 403)
        await respond(scope, receive, send)


def _is_own(headers: Headers) -> bool:
    host = headers.get("host", "")
    own_origins = (None, f"http://{host}", f"https://{host}")
    return bool(_LOOPBACK_HOST.fullmatch(host)) and headers.get("origin") in own_origins
