"""One request to a chat server, and all that can go wrong with it. Only this uses `openai`."""

import json
import re
import threading
import time
from contextlib import suppress
from enum import StrEnum
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import LinkwiseError
from .endpoint import Endpoint

if TYPE_CHECKING:
    from openai import APIStatusError, OpenAI

Messages = list[dict[str, str]]  # each with a "role" and its "content"

_MOST_REPLY_TOKENS = 2000  # a reasoning model thinks before it names a group
_MOST_REPLY_BYTES = 10**6
_RETRIES = {429: 5, 500: 2, 502: 2, 503: 5, 529: 5}  # nobody is billed for these
_LONGEST_PAUSE_SECONDS = 60
_LONGEST_QUOTE = 300
_HEADERS = {
    *("host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"),
    "x-stainless-raw-response",  # by which the library remembers not to parse the reply
}
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|too (long|large)|too many tokens|max.model.len|"
    r"maximum.{0,20}(length|tokens)",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content[ _](filter|policy|management)", re.IGNORECASE)


class Trouble(StrEnum):
    """Why one request has no usable reply, though the next may have. Each ends a sentence."""

    REFUSED = "the model refused to answer"
    CUT_OFF = "the reply was cut off before its end"
    TOO_LONG = "the text was too long for the model"


class Reply(NamedTuple):
    text: str
    trouble: Trouble | None = None


class Connection:
    """Any thread may use it. Nothing is sent until `reply` is called."""

    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self.endpoint, self._timeout = endpoint, timeout
        self._options: dict[str, Any] = {"temperature": 0, "max_tokens": _MOST_REPLY_TOKENS}
        self._client = self._new_client()

    def reply(self, messages: Messages, stopped: threading.Event) -> Reply:
        """A request that may have been billed, such as one that timed out, is never repeated.

        `stopped` ends any wait for a busy server.
        """
        from openai import APIStatusError

        for attempt in count():
            options = self._options
            try:
                return self._parsed(self._body(messages, options))
            except APIStatusError as error:
                said = _message_of(error)
                if error.status_code == 400 and (plainer := _without_refused(options, said)):
                    self._options = plainer
                    continue
                if trouble := _trouble_of(error.status_code, f"{error.code} {said}"):
                    return Reply("", trouble)
                pause = _pause_before_retry(error, attempt)
                if pause is None or stopped.wait(pause):
                    problem = self._explained(error.status_code, said)
                    break
        # Raised here, it is not chained to the library's error, which holds the request's key.
        raise LinkwiseError(problem)

    def _new_client(self) -> "OpenAI":
        try:
            from openai import DefaultHttpxClient, OpenAI
        except ImportError:
            raise LinkwiseError(
                'The assistant needs the package "openai". Install it with: pip install openai'
            ) from None

        http_client = DefaultHttpxClient(
            follow_redirects=False,  # the rows go to the address that the user saw
            trust_env=not self.endpoint.is_on_this_machine,  # or a proxy would take them away
            event_hooks={"request": [self._set_headers]},
        )
        return OpenAI(
            base_url=self.endpoint.url,
            api_key="unused",
            timeout=self._timeout,
            max_retries=0,
            http_client=http_client,
        )

    def _set_headers(self, request: Any) -> None:
        """The library adds keys, ids and any headers from the environment, which are OpenAI's."""
        for name in {*request.headers} - _HEADERS:
            del request.headers[name]
        if self.endpoint.key:
            request.headers["Authorization"] = f"Bearer {self.endpoint.key}"

    def _body(self, messages: Any, options: dict[str, Any]) -> bytes:
        """Read piece by piece, since the library's time limit starts anew with each byte."""
        from openai import APIStatusError

        body, deadline = b"", time.monotonic() + self._timeout
        create = self._client.chat.completions.with_streaming_response.create
        try:
            with create(model=self.endpoint.model, messages=messages, **options) as response:
                for piece in response.iter_bytes():
                    body += piece
                    if time.monotonic() >= deadline or len(body) > _MOST_REPLY_BYTES:
                        raise TimeoutError
            return body
        except APIStatusError:
            raise
        except Exception as error:  # the library passes on those of its transport as they are
            cause = self._quoted(str(error.__cause__ or error))
        if len(body) > _MOST_REPLY_BYTES:
            raise self._not_a_chat_reply()
        if time.monotonic() >= deadline:
            raise LinkwiseError(
                f"{self.endpoint.url} did not answer within {self._timeout:g} seconds. "
                "It may be overloaded, or still loading its model. A slow one needs a longer "
                "timeout, which LINKWISE_ASSISTANT_TIMEOUT sets for the app and the command line."
            )
        if body:
            raise LinkwiseError(f"The reply from {self.endpoint.url} was cut off: {cause}.")
        raise LinkwiseError(
            f"Could not reach {self.endpoint.url}: {cause}. Check the address, and that its "
            "server is running."
        )

    def _parsed(self, body: bytes) -> Reply:
        try:
            choice = json.loads(body)["choices"][0]
            message, ending = choice["message"], choice.get("finish_reason")
            text, refusal = message.get("content") or "", message.get("refusal")
            if isinstance(text, list):  # some servers give it in parts, with the thinking as one
                text = "".join(part["text"] for part in text if part["type"] == "text")
            text = text.encode(errors="replace").decode()
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise self._not_a_chat_reply() from None
        if refusal or ending == "content_filter":
            return Reply("", Trouble.REFUSED)
        return Reply(text, Trouble.CUT_OFF if ending == "length" else None)

    def _not_a_chat_reply(self) -> LinkwiseError:
        return LinkwiseError(
            f"What {self.endpoint.url} sent is not a whole reply in OpenAI's chat protocol. "
            'Check the address, which for most servers ends in "/v1".'
        )

    def _explained(self, status: int, said: str) -> str:
        url = self.endpoint.url
        if status == 401:  # some servers quote a part of the key, so their words are left out
            return f"{url} refused the key." if self.endpoint.key else f"{url} needs a key."
        if 300 <= status < 400:
            return f"{url} points to another address. No row follows it there, so give that one."
        words = f' It said: "{self._quoted(said)}".' if said else ""
        if status == 404:
            return (
                f'{url} has no model "{self.endpoint.model}", or is not the whole address, which '
                f'for most servers ends in "/v1".{words}'
            )
        if status == 429:
            return f"{url} has reached a rate limit or a quota. Go on later.{words}"
        verb = "failed" if status >= 500 else "refused the request"
        return f"{url} {verb}, with the status {status}.{words}"

    def _quoted(self, text: str) -> str:
        if self.endpoint.key:
            text = text.replace(self.endpoint.key, "[key]")
        printable = "".join(each if each.isprintable() else " " for each in text)
        return " ".join(printable.split())[:_LONGEST_QUOTE].rstrip(".")


def _message_of(error: "APIStatusError") -> str:
    body = error.body
    if isinstance(body, dict):
        body = body.get("message") or body.get("detail")
    return str(body or "")


def _trouble_of(status: int, said: str) -> Trouble | None:
    if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(said)):
        return Trouble.TOO_LONG
    return Trouble.REFUSED if status == 400 and _FILTERED.search(said) else None


def _without_refused(options: dict[str, Any], said: str) -> dict[str, Any] | None:
    """OpenAI's reasoning models take no temperature, and know the limit by a newer name.

    A small context may have no room for a reply as long as the limit.
    """
    plainer = dict(options)
    if "temperature" in said:
        plainer.pop("temperature", None)
    if "max_tokens" in said and "max_tokens" in plainer:
        limit = plainer.pop("max_tokens")
        if "max_completion_tokens" in said and not _TOO_LONG.search(said):
            plainer["max_completion_tokens"] = limit
    return None if plainer == options else plainer


def _pause_before_retry(error: "APIStatusError", attempt: int) -> float | None:
    if attempt >= _RETRIES.get(error.status_code, 0) or error.code == "insufficient_quota":
        return None
    seconds = 2.0**attempt
    with suppress(ValueError):
        seconds = float(error.response.headers.get("retry-after", ""))
    return seconds if 0 <= seconds <= _LONGEST_PAUSE_SECONDS else None
