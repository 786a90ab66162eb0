"""How the app is served: where it listens, who may enter, and which paths they may read."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from ..assistant.endpoint import Endpoint
from ..errors import LinkwiseError
from ..privacy import is_loopback

DEFAULT_HOME = Path("~/linkwise-projects")
LOOPBACK = "127.0.0.1"
_SHORTEST_TOKEN = 16


@dataclass(frozen=True)
class Hosting:
    home: Path
    token: str | None = field(default=None, repr=False)
    users: Sequence[str] = ()  # e-mail addresses, for the OIDC login
    data_folder: Path | None = None
    public_demo: bool = False
    samples: Sequence[Path] = ()
    assistant: Endpoint | None = None

    @classmethod
    def of(
        cls,
        home: Path | None = None,
        users: Sequence[str] = (),
        data_folder: Path | None = None,
        public_demo: bool = False,
        samples: Sequence[Path] = (),
        assistant_url: str | None = None,
        assistant_model: str | None = None,
    ) -> Self:
        """The environment gives the token, and whatever else is not given here."""
        setting = os.environ.get
        listed = ",".join(users) or setting("LINKWISE_USERS", "")
        data = data_folder or setting("LINKWISE_DATA_FOLDER")
        if public_demo and assistant_url:
            raise LinkwiseError("The public demo has no assistant. Leave out --assistant-url.")
        hosting = cls(
            _folder(home or setting("LINKWISE_HOME") or DEFAULT_HOME),
            None if (token := setting("LINKWISE_TOKEN")) is None else token.strip(),
            listed.replace(",", " ").lower().split(),
            _folder(data) if data else None,
            public_demo,
            [*map(_folder, samples)],
            None if public_demo else Endpoint.of(assistant_url, assistant_model),
        )
        if assistant_model and hosting.assistant is None:
            raise LinkwiseError("--assistant-model needs the address, as --assistant-url.")
        hosting._check()
        return hosting

    @property
    def is_shared(self) -> bool:
        return bool(self.token or self.users or self.public_demo)

    def check_address(self, address: str | None) -> None:
        if not self.is_shared and not is_loopback(address):
            raise LinkwiseError(
                f'On "{address or "every address"}" others could reach the app, so it needs a '
                "login. Set LINKWISE_TOKEN, or name the users of an OIDC login with --allow."
            )

    def _check(self) -> None:
        if self.token is not None and len(self.token) < _SHORTEST_TOKEN:
            raise LinkwiseError(
                f"LINKWISE_TOKEN needs at least {_SHORTEST_TOKEN} characters. Make one with: "
                'python -c "import secrets; print(secrets.token_urlsafe())"'
            )
        if sum(map(bool, (self.token, self.users, self.public_demo))) > 1:
            raise LinkwiseError("Choose one of LINKWISE_TOKEN, --allow and --public-demo.")
        if self.samples and not self.public_demo:
            raise LinkwiseError("--sample is for --public-demo.")
        if self.data_folder and not self.data_folder.is_dir():
            raise LinkwiseError(f'There is no data folder "{self.data_folder}".')


def _folder(path: str | Path) -> Path:
    return Path(path).expanduser().resolve()
