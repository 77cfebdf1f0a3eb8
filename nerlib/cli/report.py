"""`nerlib report`: writes an overview of a lake as one HTML file."""

from typing import Annotated

import typer

from nerlib.cli.options import Collections, ExcludedCollections, LakePath, Since, Until
lazy from nerlib.analysis.filters import Filters
lazy from nerlib.analysis.report import render_report
lazy from nerlib.lake import Lake
lazy from nerlib.utils.storage import Location


def write_report(
    lake: LakePath,
    output: Annotated[
        str, typer.Option(metavar="FILE", help="HTML file to write.")
    ] = "report.html",
    collections: Collections = None,
    excluded_collections: ExcludedCollections = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Write a lake's entities, timeline, relations and sample documents as one HTML file."""
    filters = Filters.parse(collections, excluded_collections, since, until)
    Location.from_path(output).write_bytes(render_report(Lake(lake), filters).encode())
    print(output)
