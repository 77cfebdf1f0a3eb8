"""`nerlib watch`: prints the new mentions of the names on a watch list."""

import os
import sys
from typing import Annotated

import typer

from nerlib.cli.options import Collections, ExcludedCollections, LakePath, Since, Until
from nerlib.cli.output import FormatOption, OutputFormat, print_rows
from nerlib.cli.terminal import replace_control_characters
from nerlib.errors import NerlibError
lazy from nerlib.analysis.filters import Filters
lazy from nerlib.analysis.name_lists import read_name_list
lazy from nerlib.analysis.watch_list import find_watched_mentions
lazy from nerlib.lake import Lake
lazy from nerlib.utils.encoding import decode_bytes

_BATCH_SIZE = 4096
_TABLE_COLUMNS = "watched_name, entity, published, title, url, sentence"


def watch_names(
    lake: LakePath,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Names to watch.")
    ] = None,
    names_file: Annotated[
        str | None,
        typer.Option("--names", metavar="FILE", help="Text file or spreadsheet of names to watch."),
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Header or number of the column of names.")
    ] = None,
    run: Annotated[
        str | None,
        typer.Option(
            metavar="ID|last",
            help="Use the documents that this run and later ones added. Without a date: last.",
        ),
    ] = None,
    collections: Collections = None,
    excluded_collections: ExcludedCollections = None,
    since: Since = None,
    until: Until = None,
    format: FormatOption = OutputFormat.TABLE,
) -> None:
    """Print the mentions of some names since a run or a date, each with its sentence."""
    watched_names = [decode_bytes(os.fsencode(name)) for name in names or ()]
    if names_file:
        watched_names += read_name_list(names_file, column)
    if not watched_names:
        raise NerlibError("give at least one NAME, or a file of names with --names FILE")
    filters = Filters.parse(collections, excluded_collections, since, until)
    run_id = run if run or since or until else "last"
    with find_watched_mentions(Lake(lake), watched_names, filters, run_id) as result:
        for warning in result.warnings:
            print(replace_control_characters(warning), file=sys.stderr)
        if format != OutputFormat.TABLE:
            print_rows(result.mentions.to_arrow_reader(_BATCH_SIZE), format)
        elif result.mention_count:
            print_rows(result.mentions.project(_TABLE_COLUMNS).to_arrow_reader(_BATCH_SIZE), format)
        else:
            print("No new mentions; an earlier --run or --since selects more documents.")
