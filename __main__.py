"""The `linkwise` command. It joins the command line to the app, so `core` need not know `pages`."""

from .core import cli
from .core.hosting.options import Hosting


def _serve(hosting: Hosting, address: str, port: int, open_browser: bool) -> None:
    from .pages.server.site import serve

    serve(hosting, address, port, open_browser)


def main() -> int:
    return cli.main(_serve)


if __name__ == "__main__":
    raise SystemExit(main())
