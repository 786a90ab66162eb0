"""A stand-in for a chat server, on loopback. It has no model: a function gives each reply."""

import json
import re
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple, Self


class Request(NamedTuple):
    path: str
    headers: dict[str, str]  # with their names in lower case
    body: dict[str, Any]

    @property
    def rows(self) -> list[str]:
        """The texts in its last message."""
        content = self.body["messages"][-1]["content"]
        found = re.findall(r"<row>\n(.*?)\n</row>", content, re.DOTALL)
        return [each.replace("&lt;", "<") for each in found]


class Response(NamedTuple):
    pieces: Iterable[bytes]
    status: int = 200
    headers: Mapping[str, str] = {}


def completion(content: object, finish_reason: str = "stop", **message: object) -> Response:
    said = {"role": "assistant", "content": content, **message}
    choice = {"index": 0, "message": said, "finish_reason": finish_reason}
    return Response([json.dumps({"object": "chat.completion", "choices": [choice]}).encode()])


def failure(
    status: int, message: str, code: str | None = None, headers: Mapping[str, str] = {}
) -> Response:
    error = {"error": {"message": message, "code": code}}
    return Response([json.dumps(error).encode()], status, headers)


class ChatStandIn:
    """`respond` gives the words of a reply, or a whole `Response`."""

    def __init__(self, respond: Callable[[Request], str | Response]) -> None:
        self.respond = respond
        self.requests: list[Request] = []
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                stand_in._serve(self)

            def log_message(self, *_details: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_error: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    @property
    def rows(self) -> list[str]:
        """All that it was asked about."""
        return [text for each in self.requests for text in each.rows]

    def _serve(self, handler: BaseHTTPRequestHandler) -> None:
        body = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in handler.headers.items()}
        self.requests.append(request := Request(handler.path, headers, body))
        given = self.respond(request)
        response = completion(given) if isinstance(given, str) else given
        with suppress(ConnectionError):  # the client may have given up
            handler.send_response(response.status)
            for name, value in {"Content-Type": "application/json", **response.headers}.items():
                handler.send_header(name, value)
            handler.end_headers()
            for piece in response.pieces:
                handler.wfile.write(piece)
