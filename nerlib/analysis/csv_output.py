"""Formats the rows of a query as CSV that a spreadsheet can open safely."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

import pyarrow as pa

from nerlib.analysis.json_output import format_cell
from nerlib.analysis.rows import convert_column

_CHUNK_ROWS = 1024
_FORMULA_START = re.compile(r"\s*[-+=@]")
# Signed values with no function call, cell reference or link: a spreadsheet can run none of them.
_INERT_VALUE = re.compile(
    r"""[-+](?:
        [\d.,]*                                                     # a number or a BC year
        | \d{4,}-\d\d(?:-\d\d(?:T\d\d:\d\d(?::\d\d)?)?)?            # a BC date
        | [\d-]{8}T[\d-]{4}E(?:--|[A-Z]{2})LM[-AP]                  # val_norm
    )""",
    re.VERBOSE | re.ASCII,
)


def format_csv(rows: pa.RecordBatchReader) -> Iterator[str]:
    """Yield the header line, and then `rows` in chunks of whole lines, which end in CRLF."""
    yield _format_lines([map(_escape_formula, rows.schema.names)])
    for batch in rows:
        for start in range(0, len(batch), _CHUNK_ROWS):
            columns = map(_format_column, batch.slice(start, _CHUNK_ROWS))
            yield _format_lines(zip(*columns, strict=True))


def _format_lines(rows: Iterable[Iterable[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue()


def _format_column(column: pa.Array) -> Iterable[object]:
    values = convert_column(column)
    # `csv` itself formats numbers, dates and booleans.
    return values if pa.types.is_primitive(column.type) else map(_escape_formula, values)


def _escape_formula(value: object) -> str:
    """Format `value`, with a leading apostrophe if a spreadsheet would run it as a formula."""
    if not isinstance(value, str):
        return format_cell(value)
    is_formula = _FORMULA_START.match(value) and not _INERT_VALUE.fullmatch(value)
    return f"'{value}" if is_formula else value
