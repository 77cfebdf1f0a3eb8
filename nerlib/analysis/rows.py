"""Converts the result of a query to Python values."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa


def iterate_rows(rows: pa.RecordBatchReader) -> Iterator[tuple[Any, ...]]:
    """Yield each of `rows` as a tuple, with one batch in memory at a time."""
    for batch in rows:
        yield from zip(*map(convert_column, batch), strict=True)


def convert_column(column: pa.Array) -> list[Any]:
    """Return the values of `column`, with each map as a dict."""
    # The option disables Arrow's fast path, so flat columns go without it.
    return column.to_pylist(maps_as_pydicts="lossy" if pa.types.is_nested(column.type) else None)
