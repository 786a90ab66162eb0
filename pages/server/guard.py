"""Stands before every route, Streamlit's own among them."""

import asyncio
import re
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ...core.privacy import is_loopback
from .sign_in import Admission, SignIn

SIGNED_OUT = "You are signed out. Reload the page."
# Streamlit takes a Host with any other sign for a foreign site, and then asks an outside host for
# this machine's address.
_HOST = re.compile(r"[\w.:\[\]-]+", re.ASCII)
_PROXY_HEADER = re.compile(r"forwarded|via|x-forwarded-.*|x-real-ip")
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
    """A request that passes has its `Visitor` in `request.state.visitor`.

    A sign-in ends at /logout, and with any reply that removes or replaces its cookie.
    """

    def __init__(self, app: ASGIApp, sign_in: SignIn) -> None:
        self._app = app
        self._sign_in = sign_in
        self._websockets: dict[asyncio.Timeout, Admission] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        refusal = self._refusal_of_source(request)
        admission = None if refusal else self._sign_in.admission_of(request)
        refusal = refusal or self._refusal_of_visitor(request, admission)
        request.state.visitor = admission and admission.visitor

        async def send_reply(message: Message) -> None:
            if message["type"] == "http.response.start":
                (headers := MutableHeaders(scope=message)).update(_HEADERS)
                if admission and not refusal and self._signs_out(scope["path"], headers):
                    await self._end(admission)
            await send(message)

        if scope["type"] == "http":
            return await (refusal or self._app)(scope, receive, send_reply)
        if refusal or not admission:
            return await WebSocketClose(_POLICY_VIOLATION)(scope, receive, send)
        return await self._serve_websocket(admission, scope, receive, send)

    async def _serve_websocket(
        self, admission: Admission, scope: Scope, receive: Receive, send: Send
    ) -> None:
        """Until its sign-in ends. The tab then connects again, with the cookie it has by then."""
        life = asyncio.timeout(None)
        try:
            async with life:
                self._websockets[life] = admission
                await self._app(scope, receive, send)
        except TimeoutError:
            with suppress(OSError, RuntimeError):  # the browser may have closed it first
                await WebSocketClose(_POLICY_VIOLATION)(scope, receive, send)
        finally:
            self._websockets.pop(life, None)

    def _signs_out(self, path: str, reply: Headers) -> bool:
        set_cookies = [each.partition("=")[0] for each in reply.getlist("set-cookie")]
        return path == "/logout" or self._sign_in.cookie in set_cookies

    async def _end(self, admission: Admission) -> None:
        if admission.sign_in_id:
            await asyncio.to_thread(self._sign_in.sign_outs.add, admission.sign_in_id)
        for life in [life for life, owner in self._websockets.items() if owner == admission]:
            del self._websockets[life]
            life.reschedule(0)

    def _refusal_of_source(self, request: HTTPConnection) -> Response | None:
        if not _is_from_this_site(request):
            return PlainTextResponse("Requests from another site are refused.", 403)
        if not self._sign_in.hosting.is_shared and not _is_from_this_machine(request):
            return PlainTextResponse("Open Linkwise at its localhost address.", 403)
        return None

    def _refusal_of_visitor(
        self, request: HTTPConnection, admission: Admission | None
    ) -> Response | None:
        path = request.scope["path"]
        if request.scope["type"] == "http" and path in self._sign_in.open_paths:
            return None
        if admission is None:
            return self._reply_to_stranger(request)
        if admission.visitor.guest and "/_stcore/upload_file" in path:
            return PlainTextResponse("The demo takes no uploads.", 403)
        return None

    def _reply_to_stranger(self, request: HTTPConnection) -> Response:
        path, query = request.scope["path"], request.scope["query_string"].decode("latin-1")
        if "text/html" in request.headers.get("accept", ""):
            return self._sign_in.welcome(request.cookies, f"{path}?{query}".rstrip("?"))
        # Streamlit's page shows a JSON string as words, an object raw, and plain text not at all.
        return JSONResponse({"error": SIGNED_OUT} if path.startswith("/api/") else SIGNED_OUT, 401)


def _is_from_this_site(request: HTTPConnection) -> bool:
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    if origin is None:
        return True
    return bool(_HOST.fullmatch(host)) and origin in (f"http://{host}", f"https://{host}")


def _is_from_this_machine(request: HTTPConnection) -> bool:
    """A foreign Host is DNS rebinding. A proxy would let the world in, looking local."""
    is_proxied = any(map(_PROXY_HEADER.fullmatch, request.headers))
    return (
        bool(_LOOPBACK_HOST.fullmatch(request.headers.get("host", "")))
        and is_loopback(request.client.host if request.client else None)
        and not is_proxied
    )
