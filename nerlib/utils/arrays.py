"""Conversions between Arrow strings, NumPy arrays and ragged segments, with no object per item."""

import re
from collections.abc import Iterable
from itertools import pairwise
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nerlib.utils.arrow import build_strings
from nerlib.utils.jit import compile_kernel

Array = NDArray[Any]
_LARGE_STRING, _ARROW_CLASSES = pa.large_string(), (pa.Array, pa.ChunkedArray)
_EMPTY_STRING = build_strings([""], _LARGE_STRING)[0]


def to_string_array(texts: Iterable[str | None]) -> pa.LargeStringArray:
    """Return `texts` as one Arrow array, with nulls replaced by empty strings.

    Raises:
        TypeError: An item of `texts` is neither a string nor None.
    """
    strings = texts if isinstance(texts, _ARROW_CLASSES) else _convert_to_arrow(texts)
    if strings.type != _LARGE_STRING or strings.null_count:
        strings = pc.coalesce(pc.cast(strings, _LARGE_STRING), _EMPTY_STRING)
    return strings.combine_chunks() if isinstance(strings, pa.ChunkedArray) else strings


def to_numpy_mask(flags: pa.BooleanArray) -> Array:
    """Return the Arrow booleans `flags` as a NumPy array."""
    return flags.to_numpy(zero_copy_only=False)


def get_utf8_buffers(strings: pa.LargeStringArray) -> tuple[Array, Array]:
    """Return read-only views of the UTF-8 bytes of `strings` and of their byte offsets."""
    _, offset_buffer, data_buffer = strings.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(strings) + 1, strings.offset * 8)
    data = np.frombuffer(data_buffer or b"", np.uint8)
    # Arrow returns both writable and read-only buffers, and numba would compile once for each.
    offsets.flags.writeable = data.flags.writeable = False
    return data, offsets


@compile_kernel()
def lengths_to_offsets(lengths: Array) -> Array:
    """Return the cumulative sum of `lengths`, with a leading zero."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    for segment, length in enumerate(lengths):
        offsets[segment + 1] = offsets[segment] + length
    return offsets


@compile_kernel()
def expand_ranges(starts: Array, ends: Array) -> Array:
    """Return the concatenation of `range(starts[i], ends[i])` for each `i`."""
    indices, count = np.empty((ends - starts).sum(), np.int64), 0
    for segment, start in enumerate(starts):
        for index in range(start, ends[segment]):
            indices[count], count = index, count + 1
    return indices


def find_segment_ids(offsets: Array, indices: Array) -> Array:
    """Return, for each of `indices`, the `i` such that `offsets[i] <= index < offsets[i + 1]`."""
    return offsets.searchsorted(indices, side="right") - 1


def split_into_batches(sizes: Array, target_size: int) -> list[slice]:
    """Return slices that split consecutive items into batches of similar total size.

    The sum of `sizes` in a batch exceeds `target_size` by one item at most.
    """
    offsets = lengths_to_offsets(sizes)
    total_size = offsets[-1]
    if 0 < total_size <= target_size:
        return [slice(0, len(sizes))]
    batch_offsets = np.linspace(0, total_size, -(-total_size // target_size) + 1)[:-1]
    bounds = np.unique([*np.searchsorted(offsets, batch_offsets), len(sizes)]).tolist()
    return [slice(start, end) for start, end in pairwise(bounds)]


def _convert_to_arrow(texts: Iterable[str | None]) -> pa.Array:
    texts = texts if hasattr(texts, "dtype") else list(texts)
    try:
        if isinstance(texts, list) and {*map(type, texts)} <= {str, NoneType}:
            return build_strings(texts, _LARGE_STRING)
        return pa.array(texts, _LARGE_STRING, from_pandas=True)
    except UnicodeEncodeError:
        return _convert_to_arrow(map(_replace_surrogates, texts))
    except (pa.ArrowTypeError, pa.ArrowNotImplementedError) as error:
        raise TypeError(f"each text must be a string or None: {error}") from None


def _replace_surrogates(text: str | None) -> str | None:
    """Replace each surrogate, which UTF-8 cannot encode, with U+FFFD. Offsets are unchanged."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text) if isinstance(text, str) else text
