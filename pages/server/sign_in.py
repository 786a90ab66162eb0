"""Signing in, and its page: with a token, or as a guest of the public demo."""

import re
import secrets
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from html import escape
from typing import NamedTuple
from urllib.parse import parse_qsl

from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from ...core.errors import LinkwiseError
from ...core.hosting.options import Hosting
from ...core.hosting.public_demo import LIFE_MINUTES
from ...core.hosting.sign_outs import SignOuts
from ...core.hosting.visitor import Visitor
from ...core.project import arguments

Cookies = Mapping[str, str]

COOKIE_SECONDS = 30 * 24 * 3600
_LONGEST_FORM_BYTES = 10_000
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_TOKEN_FIELD = '<label>Access token <input name="token" type="password" required></label>'
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Linkwise</title>
<style>
  :root {{ color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif; }}
  body {{ max-width: 22rem; margin: 14vh auto; padding: 0 1rem; background: light-dark(#f6f7fb, #0a0c11); }}
  form, label {{ display: grid; gap: 4px; }}
  form {{ gap: 14px; }}
  input, button, a {{ padding: 8px 12px; border: 1px solid #8886; border-radius: 8px; font: inherit; }}
  button, a {{ display: block; background: #4f46e5; color: white; text-align: center; text-decoration: none; cursor: pointer; }}
</style>
<h1>Linkwise</h1>
<p role="status">{words}</p>
{controls}
"""  # noqa: E501


class Admission(NamedTuple):
    visitor: Visitor
    sign_in_id: str | None = None  # unique to one sign-in; None where nobody has to sign in


class SignIn(ABC):
    cookie: str
    open_paths: tuple[str, ...] = ()  # those that lead in or out, and so need no visitor

    def __init__(self, hosting: Hosting) -> None:
        self.hosting = hosting
        self.sign_outs = SignOuts(hosting.home)

    def admission_of(self, request: HTTPConnection) -> Admission | None:
        """None for someone who may not enter."""
        return self.admission(request.cookies)

    def admission(self, cookies: Cookies) -> Admission | None:
        """As far as the cookies tell, which is enough behind the guard."""
        found = self._read(cookies)
        return None if found and found.sign_in_id and found.sign_in_id in self.sign_outs else found

    @abstractmethod
    def _read(self, cookies: Cookies) -> Admission | None:
        """Whom the cookie would admit, had they not signed out."""

    @abstractmethod
    def welcome(self, cookies: Cookies, onward: str) -> Response:
        """The page for someone who may not enter yet."""

    def routes(self) -> list[Route]:
        return []

    def remove_expired(self) -> None:
        self.sign_outs.remove_expired()


class FormSignIn(SignIn):
    """A form at /login, which sets a cookie, and /logout, which removes it."""

    open_paths: tuple[str, ...] = ("/login", "/logout")

    @abstractmethod
    def _page(self, name: str | None, onward: str) -> tuple[str, str]:
        """Its words and its controls."""

    @abstractmethod
    def _admit(self, given: Mapping[str, str]) -> str:
        """The cookie's value, unless it raises."""

    def welcome(self, cookies: Cookies, onward: str) -> Response:
        return sign_in_page(*self._page(None, onward), 401)

    def routes(self) -> list[Route]:
        return [
            Route("/login", self._show),
            Route("/login", self._enter, methods=["POST"], max_body_size=_LONGEST_FORM_BYTES),
            Route("/logout", self._leave),
        ]

    def _show(self, request: Request) -> Response:
        onward = request.query_params.get("onward", "/")
        if admission := self.admission(request.cookies):
            return sign_in_page(*self._page(admission.visitor.name, onward), 200)
        return self.welcome(request.cookies, onward)

    async def _enter(self, request: Request) -> Response:
        given = dict(parse_qsl((await request.body()).decode(errors="replace")))
        onward = given["onward"] if _OWN_PATH.fullmatch(given.get("onward", "")) else "/"
        try:
            value = self._admit(given)
        except LinkwiseError as error:
            return sign_in_page(str(error), self._page(given.get("name"), onward)[1], 401)
        response = RedirectResponse(onward, 303)
        is_secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(self.cookie, value, COOKIE_SECONDS, secure=is_secure, httponly=True)
        return response

    def _leave(self, _request: Request) -> Response:
        response = RedirectResponse("/", 303)
        response.delete_cookie(self.cookie)
        return response


class TokenSignIn(FormSignIn):
    """The cookie is signed with the token, so a new token signs everyone out."""

    cookie = "linkwise-pass"

    def __init__(self, hosting: Hosting, token: str) -> None:
        super().__init__(hosting)
        self._token = token
        self._signer = URLSafeTimedSerializer(token, self.cookie)

    def _read(self, cookies: Cookies) -> Admission | None:
        with suppress(BadData):
            match self._signer.loads(cookies.get(self.cookie, ""), COOKIE_SECONDS):
                case [name, sign_in_id]:
                    visitor = Visitor(name, data_folder=self.hosting.data_folder)
                    return Admission(visitor, sign_in_id)
        return None

    def _page(self, name: str | None, onward: str) -> tuple[str, str]:
        words = "Whoever runs this server has the token. Your answers will carry your name."
        return words, form(onward, "Sign in", name_field(name), _TOKEN_FIELD)

    def _admit(self, given: Mapping[str, str]) -> str:
        if not secrets.compare_digest(
            given.get("token", "").strip().encode(), self._token.encode()
        ):
            raise LinkwiseError("That is not this server's token.")
        if not (name := given_name(given)):
            raise LinkwiseError(
                "Give your name, so that the team can tell whose answers are whose."
            )
        return self._signer.dumps([name, secrets.token_hex(16)])


class GuestSignIn(FormSignIn):
    """Anyone gets a random key, which is all that leads to their copies."""

    cookie = "linkwise-guest"

    def _read(self, cookies: Cookies) -> Admission | None:
        key = cookies.get(self.cookie, "")
        return Admission(Visitor(guest=key)) if re.fullmatch("[0-9a-f]{32}", key) else None

    def _page(self, name: str | None, onward: str) -> tuple[str, str]:
        words = (
            "Say which items belong together, and watch the clusters follow. You get a private "
            f"copy of the samples for up to {LIFE_MINUTES} minutes. A cookie tells which is yours."
        )
        return words, form(onward, "Start the demo")

    def _admit(self, given: Mapping[str, str]) -> str:
        return secrets.token_hex(16)


def given_name(given: Mapping[str, str]) -> str:
    return arguments.typed_name(given.get("name"), "Your name")


def sign_in_page(words: str, controls: str, status: int) -> HTMLResponse:
    page = _PAGE.format(words=escape(words), controls=controls)
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})


def form(onward: str, action: str, *fields: str) -> str:
    hidden = f'<input type="hidden" name="onward" value="{escape(onward)}">'
    content = f"{hidden}{''.join(fields)}<button>{action}</button>"
    return f'<form method="post" action="/login">{content}</form>'


def name_field(name: str | None) -> str:
    return f'<label>Your name <input name="name" value="{escape(name or "")}" autofocus></label>'


def link(address: str, words: str) -> str:
    return f'<a href="{escape(address)}">{words}</a>'
