"""Formats the rows of a query as JSON."""

import json
from collections.abc import Iterator
from decimal import Decimal
from math import isfinite

import pyarrow as pa

from nerlib.analysis.rows import iterate_rows


def format_json(rows: pa.RecordBatchReader) -> Iterator[str]:
    """Yield the parts of a JSON array that has an object for each of `rows`."""
    yield "["
    for index, text in enumerate(_format_objects(rows)):
        yield f",\n{text}" if index else f"\n{text}"
    yield "\n]\n"


def format_json_lines(rows: pa.RecordBatchReader) -> Iterator[str]:
    """Yield a line with a JSON object for each of `rows`."""
    return (f"{text}\n" for text in _format_objects(rows))


def format_cell(value: object) -> str:
    """Return `value` as plain text: JSON if it is nested, and empty if it is None."""
    if isinstance(value, list | dict):
        return _format_value(value)
    return "" if value is None else str(value)


def _format_objects(rows: pa.RecordBatchReader) -> Iterator[str]:
    # A join may return duplicate column names, but the keys of an object must be unique.
    names = rows.schema.names
    keys = [
        f"{name}_{index}" if name in names[:index] else name for index, name in enumerate(names)
    ]
    return (_format_value(dict(zip(keys, row, strict=True))) for row in iterate_rows(rows))


def _format_value(value: object) -> str:
    return json.dumps(_to_json_value(value), ensure_ascii=False, default=str)


def _to_json_value(value: object) -> object:
    """Convert decimals to numbers, and non-finite floats to None."""
    if isinstance(value, dict):
        return {str(key): _to_json_value(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(_to_json_value, value)]
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    return None if isinstance(value, float) and not isfinite(value) else value
