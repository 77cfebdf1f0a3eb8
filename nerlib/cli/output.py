"""The `--format` option, which prints the rows of a query as a table, CSV or JSON."""

import sys
from enum import StrEnum
from itertools import islice
from typing import Annotated

import typer
lazy import pyarrow as pa

from nerlib.cli.terminal import print_table
lazy from nerlib.analysis.csv_output import format_csv
lazy from nerlib.analysis.json_output import format_cell, format_json, format_json_lines
lazy from nerlib.analysis.rows import iterate_rows

_MAX_TABLE_ROWS = 1000


class OutputFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    JSONL = "jsonl"


FormatOption = Annotated[OutputFormat, typer.Option(case_sensitive=False, help="Output format.")]


def print_rows(rows: pa.RecordBatchReader, output_format: OutputFormat) -> None:
    """Print `rows` in `output_format`. A table is truncated, with a note on standard error."""
    match output_format:
        case OutputFormat.TABLE:
            _print_first_rows(rows)
        case OutputFormat.CSV:
            sys.stdout.writelines(format_csv(rows))
        case OutputFormat.JSON:
            sys.stdout.writelines(format_json(rows))
        case OutputFormat.JSONL:
            sys.stdout.writelines(format_json_lines(rows))


def _print_first_rows(rows: pa.RecordBatchReader) -> None:
    values = iterate_rows(rows)
    print_table(rows.schema.names, list(islice(values, _MAX_TABLE_ROWS)), format_cell)
    if next(values, None) is not None:
        print(f"The first {_MAX_TABLE_ROWS:,} rows; --format csv gives them all.", file=sys.stderr)
