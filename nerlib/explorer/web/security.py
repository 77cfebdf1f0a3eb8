"""Keeps other web sites, which the user's browser may have open, away from the explorer."""

from flask import Flask, Response, abort, request

_LOOPBACK_HOSTS = ["127.0.0.1", "localhost"]
_MAX_FORM_BYTES = 1 << 17
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; "
        "img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # A URL names what the user is investigating.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def restrict_to_same_origin(app: Flask) -> None:
    """Make `app` refuse what another site sends, also through a name that resolves to loopback."""
    app.config.update(TRUSTED_HOSTS=_LOOPBACK_HOSTS, MAX_CONTENT_LENGTH=_MAX_FORM_BYTES)
    app.before_request(_check_origin)
    app.after_request(_add_headers)


def _check_origin() -> None:
    server_origin = request.host_url.removesuffix("/")
    fetch_site = request.headers.get("Sec-Fetch-Site", "none")
    if fetch_site not in ("same-origin", "none") or request.origin not in (None, server_origin):
        abort(403, "The explorer refuses requests from other sites. Type or paste its address.")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
