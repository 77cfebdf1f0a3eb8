"""`nerlib sql`: prints the result of a query as a table, CSV or JSON."""

from typing import Annotated

import typer

from nerlib.cli.options import LakePath
from nerlib.cli.output import FormatOption, OutputFormat, print_rows
lazy from nerlib.lake import Lake
lazy from nerlib.lake.sql import run_query


def query_lake(
    lake: LakePath,
    statement: Annotated[str, typer.Argument(metavar="QUERY", help="Query in DuckDB SQL.")],
    format: FormatOption = OutputFormat.TABLE,
) -> None:
    """Query the tables of a lake, such as documents, mentions, entities and rejects."""
    with run_query(Lake(lake), statement) as rows:
        print_rows(rows, format)
