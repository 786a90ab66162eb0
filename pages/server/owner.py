"""The app without a login, which is for the account that runs it.

The system says whose a connection is. Where it cannot, or where the owner comes from another
account, a link that the server prints gives the browser a cookie.
"""

import secrets
from collections.abc import Mapping
from urllib.parse import quote, unquote

from starlette.requests import HTTPConnection, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from ...core.hosting import peers
from ...core.hosting.options import Hosting
from ...core.hosting.sign_outs import OwnersSignIns
from ...core.hosting.visitor import Visitor
from .sign_in import (
    COOKIE_SECONDS,
    Admission,
    Cookies,
    FormSignIn,
    form,
    given_name,
    name_field,
    sign_in_page,
)

_ENTRANCE = "/enter"


class OwnerSignIn(FormSignIn):
    """The form only takes a name."""

    cookie = "linkwise-name"
    open_paths = (_ENTRANCE,)

    def __init__(self, hosting: Hosting) -> None:
        super().__init__(hosting)
        self._key = secrets.token_urlsafe()  # for this run alone, since it may end up in a log
        self._sign_ins = OwnersSignIns(hosting.home)

    def link(self, address: str) -> str:
        return f"{address}{_ENTRANCE}?key={self._key}"

    def admission_of(self, request: HTTPConnection) -> Admission | None:
        return super().admission_of(request) if self._is_owner(request) else None

    def welcome(self, cookies: Cookies, onward: str) -> Response:
        words = (
            "This app is for the person who started it. If that is you, open the link that "
            "Linkwise printed in your terminal when it last started."
        )
        return sign_in_page(words, "", 401)

    def routes(self) -> list[Route]:
        return [*super().routes(), Route(_ENTRANCE, self._follow_link)]

    def remove_expired(self) -> None:
        super().remove_expired()
        self._sign_ins.remove_expired()

    def _follow_link(self, request: Request) -> Response:
        """Right or wrong, the key leaves the address bar."""
        response = RedirectResponse("/", 303, {"Cache-Control": "no-store"})
        key = request.query_params.get("key", "")
        if secrets.compare_digest(key.encode(), self._key.encode()) and not self._is_owner(request):
            value = secrets.token_urlsafe()
            self._sign_ins.add(_sign_in_id(_account(request), value))
            response.set_cookie(_cookie_name(request), value, COOKIE_SECONDS, httponly=True)
        return response

    def _is_owner(self, request: HTTPConnection) -> bool:
        account = _account(request)
        value = request.cookies.get(_cookie_name(request), "")
        return peers.is_own(account) or _sign_in_id(account, value) in self._sign_ins

    def _read(self, cookies: Cookies) -> Admission:
        name = unquote(cookies.get(self.cookie, "")) or None
        return Admission(Visitor(name, is_local=True))

    def _page(self, name: str | None, onward: str) -> tuple[str, str]:
        return "Answers from this browser carry this name.", form(onward, "Save", name_field(name))

    def _admit(self, given: Mapping[str, str]) -> str:
        return quote(given_name(given), safe="")


def _account(request: HTTPConnection) -> int | None:
    """The guard has refused any request whose client a proxy's header could have rewritten."""
    return peers.peer_account(request.scope["client"], request.scope["server"])


def _sign_in_id(account: int | None, cookie_value: str) -> str:
    """A browser shows a cookie to every port of a host. It must not serve whoever listens there."""
    return f"{account} {cookie_value}"


def _cookie_name(request: HTTPConnection) -> str:
    """With the port that the browser knows, so that two servers keep a cookie each."""
    return f"linkwise-owner-{request.url.port}"
