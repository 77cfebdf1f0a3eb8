"""Checks of the arguments of `Pipeline.tag`."""

from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from nerlib.errors import NerlibError
from nerlib.utils.arrays import to_string_array

_STRING_TYPES = (pa.string(), pa.large_string(), pa.string_view())


class ArgumentTypeError(NerlibError, TypeError):
    """An argument has a type that would give a wrong result or none."""


def convert_texts(texts: Any) -> pa.LargeStringArray:
    """Return `texts`, a string or a column of strings, as an Arrow array.

    A missing text (None, NaN or NA) becomes an empty one. Raise `ArgumentTypeError` otherwise.
    """
    if isinstance(texts, str):
        return to_string_array([texts])
    check_column("texts", texts)
    if isinstance(texts, pa.Array | pa.ChunkedArray):
        value_type = texts.type.value_type if pa.types.is_dictionary(texts.type) else texts.type
        if value_type in _STRING_TYPES:
            return to_string_array(texts)
        if texts.null_count == len(texts):
            return to_string_array(pa.nulls(len(texts)))
        raise ArgumentTypeError(f"texts must be a column of strings; got a column of {value_type}")
    if not isinstance(texts, Iterable):
        raise ArgumentTypeError(
            f"texts must be a string or an iterable of strings; got {type(texts).__name__}"
        )
    if str(getattr(texts, "dtype", "")) in ("str", "string"):  # pandas has checked the items
        return to_string_array(texts)
    return to_string_array(
        [item if type(item) is str else _convert_item(row, item) for row, item in enumerate(texts)]
    )


def check_column(parameter: str, value: Any) -> None:
    """Raise `ArgumentTypeError` if iterating over `value` would not give one item for each row."""
    if value is None or isinstance(value, str | list):
        return
    if isinstance(value, Mapping):
        advice = "pass one of its fields, or its values()"
    elif isinstance(value, set | frozenset):
        advice = "a set has no order, so pass a list"
    elif isinstance(value, bytes | bytearray | memoryview):
        advice = "decode it first"
    elif hasattr(type(value), "columns") or getattr(value, "ndim", 1) > 1:
        advice = 'pass one of its columns, such as table["text"]'
    else:
        return
    raise ArgumentTypeError(f"{parameter} cannot be of type {type(value).__name__}: {advice}")


def _convert_item(index: int, item: Any) -> str | None:
    item = item.as_py() if isinstance(item, pa.Scalar) else item
    if item is None or isinstance(item, str):
        return item
    if str(item) in ("nan", "<NA>", "NaT"):
        return None
    raise ArgumentTypeError(
        f"each text must be a string or None; texts[{index}] is of type {type(item).__name__}"
    )
