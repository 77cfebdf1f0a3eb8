"""Creates the application, and serves it on the loopback interface."""

import logging
from collections.abc import Callable
from functools import partial

import duckdb
from deltalake.exceptions import DeltaError
from flask import Flask
from waitress import create_server
from werkzeug.exceptions import NotFound

from nerlib.errors import NerlibError
from nerlib.explorer.session import Session
from nerlib.explorer.web.pages import pages
from nerlib.explorer.web.rendering import render_page
from nerlib.explorer.web.security import restrict_to_same_origin

_HOST = "127.0.0.1"


def create_app(session: Session) -> Flask:
    app = Flask(__package__)
    app.extensions["nerlib"] = session
    restrict_to_same_origin(app)
    app.register_blueprint(pages)
    app.register_error_handler(NerlibError, partial(_render_error, 400))
    app.register_error_handler(NotFound, partial(_render_error, 404))
    for error_type in (duckdb.IOException, DeltaError, OSError):  # a purge deletes open files
        app.register_error_handler(error_type, partial(_render_error, 503))
    return app


def serve_lake(lake_path: str, port: int, on_start: Callable[[str], None]) -> None:
    """Serve a lake until an interrupt, and then write any pending corrections to its tables.

    Args:
        lake_path: The lake's directory or URI.
        port: The port, or 0 for any free one.
        on_start: Called with the URL once the server accepts connections.

    Raises:
        NerlibError: The lake is not tagged, `port` is unavailable, or corrections remain pending.
    """
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # typing queues requests
    with Session(lake_path) as session:
        session.get_snapshot()
        try:
            server = create_server(create_app(session), host=_HOST, port=port)
        except OSError as error:
            raise NerlibError(f"port {port}: {error.strerror}; choose another --port") from None
        on_start(f"http://{_HOST}:{server.effective_port}/")
        server.run()
    if session.publisher.error:
        raise NerlibError(
            f"the corrections are saved, but not yet in the tables: {session.publisher.error}; "
            f"later, run `nerlib correct {lake_path}`"
        )


def _render_error(status: int, error: Exception) -> tuple[str, int]:
    return render_page("error.html", status=status, error=error), status
