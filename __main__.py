"""The `linkwise` command. It joins the command line to the app, so `core` need not know `pages`."""

import gc

from .core import cli
from .core.hosting.options import Hosting


def _serve(hosting: Hosting, address: str, port: int, open_browser: bool) -> None:
    from .pages.server.site import serve

    serve(hosting, address, port, open_browser)


def main() -> int:
    gc.set_threshold(100_000)  # with Python's own, collecting takes much of the imports' time
    try:
        return cli.main(_serve)
    finally:
        gc.freeze()  # or the exit would walk through all that the imports have made


if __name__ == "__main__":
    raise SystemExit(main())
