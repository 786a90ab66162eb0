"""Streamlit's OIDC login, for a list of users.

Streamlit shows the user only to a page's script. Every other route needs them too, so this reads
the login cookie with Streamlit's own, undocumented functions.
"""

import json
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route
from streamlit import auth_util
from streamlit.errors import StreamlitAuthError
from streamlit.web.server.server_util import get_cookie_secret
from streamlit.web.server.starlette.starlette_app_utils import decode_signed_value
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

from ...core.errors import LinkwiseError
from ...core.hosting.options import Hosting
from ...core.hosting.visitor import Visitor
from .sign_in import Admission, Cookies, SignIn, link, sign_in_page

_PROVIDER = "default"


class OidcSignIn(SignIn):
    cookie = USER_COOKIE_NAME
    open_paths = ("/login", "/logout", "/auth/login", "/auth/logout", "/oauth2callback")

    def __init__(self, hosting: Hosting) -> None:
        super().__init__(hosting)
        if find_spec("authlib") is None:
            raise LinkwiseError('--allow needs one more package: pip install "streamlit[auth]"')
        try:
            auth_util.validate_auth_credentials(_PROVIDER)
        except StreamlitAuthError as error:
            raise LinkwiseError(" ".join(str(error).split())) from None

    def _read(self, cookies: Cookies) -> Admission | None:
        claims = _claims(cookies)
        email = str(claims.get("email")).lower()
        # Some providers leave this claim out, and some write it as text.
        is_verified = str(claims.get("email_verified", True)).lower() == "true"
        if claims.get("is_logged_in") and is_verified and email in self.hosting.users:
            visitor = Visitor(email, data_folder=self.hosting.data_folder)
            # The claims hold the nonce of the login, so no two sign-ins have the same.
            return Admission(visitor, json.dumps(claims, sort_keys=True))
        return None

    def welcome(self, cookies: Cookies, onward: str) -> Response:
        if (claims := _claims(cookies)) and not self._read(cookies):
            who = claims.get("email", "an account without an e-mail address")
            words = f"You are signed in as {who}, which is not a verified user of this server."
            return sign_in_page(words, link("/logout", "Sign out"), 403)
        return sign_in_page("This server is for its listed users.", link("/login", "Sign in"), 401)

    def routes(self) -> list[Route]:
        return [Route("/login", _enter), Route("/logout", _leave)]


def _leave(_request: Request) -> Response:
    return RedirectResponse("/auth/logout", 303)


def _enter(_request: Request) -> Response:
    query = urlencode({"provider": auth_util.encode_provider_token(_PROVIDER)})
    return RedirectResponse(f"/auth/login?{query}", 303)


def _claims(cookies: Cookies) -> dict[str, Any]:
    def signed(name: str) -> bytes | None:
        return decode_signed_value(get_cookie_secret(), name, cookies.get(name, ""))

    return dict(json.loads(auth_util.get_cookie_with_chunks(signed, USER_COOKIE_NAME) or "{}"))
