"""The explorer's routes."""

from itertools import chain
from typing import Any

from flask import Blueprint, Response, abort, current_app, g, redirect, request
from flask.typing import ResponseReturnValue

from nerlib.analysis import entity_queries
from nerlib.analysis.csv_output import format_csv
from nerlib.analysis.dataset import Query
from nerlib.explorer.session import Session
from nerlib.explorer.web.panels import PANEL_TYPES, build_query, load_panels
from nerlib.explorer.web.rendering import build_url, parse_filters, render_page
from nerlib.resolution.corrections import format_correction

pages = Blueprint("pages", __name__)

# Without it, Excel reads a CSV file in the system's code page.
_BYTE_ORDER_MARK = "\ufeff"
_INDEX_TIMEOUT_SECONDS = 15


@pages.before_request
def load_snapshot() -> None:
    g.snapshot = _get_session().get_snapshot()
    g.filters = parse_filters().match_collections(g.snapshot.collections)


@pages.get("/")
def show_overview() -> str:
    return _render("overview.html", "rankings", "collections", "months")


@pages.get("/search")
def show_search() -> str:
    return _render("search.html", "entities", target=_fetch_entity("merge_into"))


@pages.get("/suggestions")
def show_suggestions() -> str:
    return _render("suggestions.html", "entities")


@pages.get("/entity")
def show_entity() -> ResponseReturnValue:
    # On the lake's tables, this page takes about as long as the index, and delays it.
    if not g.snapshot.is_indexed:
        indexer = _get_session().indexer
        indexer.wait_for_build(_INDEX_TIMEOUT_SECONDS)
        load_snapshot()
        if indexer.is_building and not g.snapshot.is_indexed:
            return _render("indexing.html"), 503, {"Refresh": "1"}
    entity, other = _fetch_entity("id") or abort(404), _fetch_entity("with")
    names = "neighbors", "relations", "amounts", "contexts", "aliases", "timeline", "totals"
    return _render("entity.html", *names, entity=entity, other=other)


@pages.get("/documents")
def show_documents() -> str:
    return _render("documents.html", "documents")


@pages.get("/document")
def show_document() -> str:
    document = _fetch_row(entity_queries.select_document(request.args.get("id", "")))
    return _render("document.html", "mentions", document=document)


@pages.get("/corrections")
def show_corrections() -> str:
    return _render("corrections.html", "duplicates")


@pages.get("/health")
def show_health() -> str:
    return _render("health.html", "collections", "runs", "rejects", "rejected_records")


@pages.get("/<name>.csv")
def download_csv(name: str) -> Response:
    if name not in PANEL_TYPES:
        abort(404)
    dataset = PANEL_TYPES[name].select(g.snapshot, g.filters)
    rows = dataset.stream_rows(build_query(name, request.args, limit=None))
    headers = {"Content-Disposition": f"attachment; filename={name}.csv"}
    return Response(chain(_BYTE_ORDER_MARK, format_csv(rows)), mimetype="text/csv", headers=headers)


@pages.post("/corrections/<any(merge, split, rename, relabel, hide):verb>")
def add_correction(verb: str) -> ResponseReturnValue:
    line = format_correction(verb, request.form["id"], *request.form.getlist("operand"))
    correction = _get_session().correct(line)
    if verb == "hide" or "review" in request.form:
        return redirect(build_url("/corrections", added=correction), 303)
    return redirect(build_url("/entity", id=request.form["id"], added=correction), 303)


@pages.post("/corrections/undo")
def undo_correction() -> ResponseReturnValue:
    _get_session().correct(request.form["line"], undo=True)
    return redirect(build_url("/corrections"), 303)


def _get_session() -> Session:
    return current_app.extensions["nerlib"]


def _fetch_row(query: Query) -> dict[str, Any]:
    rows = g.snapshot.select(g.filters).fetch_rows(query)
    return rows[0] if rows else abort(404)


def _fetch_entity(key: str) -> dict[str, Any] | None:
    """Return the entity whose id is the URL's argument `key`, or None if that is missing."""
    canonical_id = request.args.get(key)
    return _fetch_row(entity_queries.select_entity(canonical_id)) if canonical_id else None


def _render(template: str, *panel_names: str, **context: object) -> str:
    return render_page(
        template,
        **context,
        panels=load_panels(g.snapshot, g.filters, request.args, *panel_names),
        session=_get_session(),
        snapshot=g.snapshot,
        filters=g.filters,
    )
