"""`nerlib explore`: serves a local web app on a lake."""

import signal
import sys
from threading import Thread
from typing import Annotated
lazy import webbrowser

import typer

from nerlib.cli.options import LakePath
lazy from nerlib.explorer.web.app import serve_lake


def explore_lake(
    lake: LakePath,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="Port on 127.0.0.1, or 0 for any free one.")
    ] = 8765,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
) -> None:
    """Search a lake, read about its entities and correct them, in a web browser."""

    def announce_url(url: str) -> None:
        print(f"Exploring {lake} at {url} (Ctrl+C stops)", flush=True)
        if sys.stdout.isatty() and not no_browser:
            Thread(target=webbrowser.open, args=[url], daemon=True).start()

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # to write pending corrections
    serve_lake(lake, port, announce_url)
