"""Nullable strings as byte ranges of one buffer, so that NumPy indexing can rearrange them.

On a few rows, each distinct Arrow function costs more than all the NumPy calls that replace it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pyarrow as pa
from numba.extending import register_jitable

from nerlib.utils.arrays import Array
from nerlib.utils.hashing import compute_range_fingerprint
from nerlib.utils.jit import compile_kernel
from nerlib.utils.packed_strings import PackedStrings

# A view is `start << 32 | length`. Any negative one is null, also after its start is shifted.
NULL_VIEW = -(1 << 63)
_LENGTH_BITS = 32
_LENGTH_MASK = (1 << _LENGTH_BITS) - 1
_STRING = pa.string()


@dataclass(slots=True)
class StringViews:
    """An array of strings of any shape. Indexing it indexes `views`, and shares `data`."""

    data: Array  # read-only UTF-8 bytes
    views: Array

    @classmethod
    def from_ranges(cls, data: Array, starts: Array, ends: Array) -> StringViews:
        """Return the strings `data[starts[i]:ends[i]]`. `starts` are int64, below 2 GiB."""
        return cls(data, _encode_views(starts, ends))

    @classmethod
    def from_packed(cls, strings: PackedStrings) -> StringViews:
        """Return `strings`, whose data becomes read-only."""
        data, offsets = strings
        data.flags.writeable = False
        return cls.from_ranges(data, offsets[:-1], offsets[1:])

    @classmethod
    def from_strings(cls, strings: Iterable[str | None]) -> StringViews:
        """Return `strings`, in which None is null."""
        contents = [None if string is None else string.encode() for string in strings]
        starts = accumulate((len(content or b"") for content in contents), initial=0)
        views = [
            NULL_VIEW if content is None else start << _LENGTH_BITS | len(content)
            for content, start in zip(contents, starts, strict=False)
        ]
        return cls(_join_buffers(filter(None, contents)), np.array(views, np.int64))

    def __getitem__(self, index: object) -> StringViews:
        return StringViews(self.data, self.views[index])  # type: ignore[call-overload]

    def is_null(self) -> Array:
        """Return whether each string is null."""
        return self.views < 0

    def replace_where(self, mask: Array, replacements: StringViews) -> StringViews:
        """Return a copy with the strings of `replacements` where `mask` is true."""
        data, (views, replacement_views) = share_data(self, replacements)
        return StringViews(data, np.where(mask, replacement_views, views))

    def keep_where(self, mask: Array) -> StringViews:
        """Return a copy that is null where `mask` is false."""
        return StringViews(self.data, np.where(mask, self.views, NULL_VIEW))

    def compute_fingerprints(self) -> Array:
        """Return the hash that a `WordTable` takes, for a 1-D array. A null hashes as ""."""
        return _hash_views(self.data, self.views)

    def append_each(self, suffixes: StringViews) -> StringViews:
        """Return each string of a 1-D array followed by its one of `suffixes`. Nulls stay null."""
        content, views = _concatenate_pairs(self.data, self.views, suffixes.data, suffixes.views)
        content.flags.writeable = False
        return StringViews(content, views)

    def to_arrow(self) -> pa.StringArray:
        """Return a copy of a 1-D array."""
        return self[None].to_arrow_rows()[0]

    def to_arrow_rows(self) -> list[pa.StringArray]:
        """Return a copy of each row of a 2-D array."""
        row_count, length = self.views.shape
        validity_size, offsets_size = length // 8 + 1, 4 * (length + 1)
        validity = np.zeros((row_count, validity_size), np.uint8)
        offsets = np.zeros((row_count, length + 1), np.int32)
        content = pa.py_buffer(_gather_strings(self.data, self.views, validity, offsets))
        validity_buffer, offsets_buffer = pa.py_buffer(validity), pa.py_buffer(offsets)
        arrays, content_start = [], 0
        for row, content_size in enumerate(offsets[:, -1].tolist()):
            buffers = [
                validity_buffer.slice(row * validity_size, validity_size),
                offsets_buffer.slice(row * offsets_size, offsets_size),
                content.slice(content_start, content_size),
            ]
            arrays.append(pa.Array.from_buffers(_STRING, length, buffers))
            content_start += content_size
        return arrays


def share_data(*arrays: StringViews) -> tuple[Array, list[Array]]:
    """Return one buffer with the data of all `arrays`, and the views of each into it."""
    views, offset = [], 0
    for array in arrays:
        views.append(array.views + (offset << _LENGTH_BITS) if offset else array.views)
        offset += len(array.data)
    return _join_buffers([array.data for array in arrays]), views


@register_jitable(forceinline=True)
def get_view_range(view: int) -> tuple[int, int]:
    """Return the start and end offsets of `view`. A null has an empty range."""
    if view < 0:
        return 0, 0
    return view >> _LENGTH_BITS, (view >> _LENGTH_BITS) + (view & _LENGTH_MASK)


def _join_buffers(buffers: Iterable[Array | bytes]) -> Array:
    return np.frombuffer(b"".join(buffers), np.uint8)


@compile_kernel()
def _encode_views(starts: Array, ends: Array) -> Array:
    views = np.empty(len(starts), np.int64)
    for index in range(len(starts)):
        views[index] = starts[index] << _LENGTH_BITS | ends[index] - starts[index]
    return views


@compile_kernel()
def _hash_views(data: Array, views: Array) -> Array:
    hashes = np.empty(len(views), np.uint64)
    for index in range(len(views)):
        start, end = get_view_range(views[index])
        hashes[index] = compute_range_fingerprint(data, start, end)
    return hashes


@compile_kernel()
def _gather_strings(data: Array, views: Array, validity: Array, offsets: Array) -> Array:
    """Fill Arrow's zeroed `validity` and `offsets` for each row, and return all rows' bytes."""
    size = 0
    for row in range(len(views)):
        size += _sum_lengths(views[row])
    content, end = np.empty(size, np.uint8), 0
    for row in range(len(views)):
        row_start = end
        for index in range(views.shape[1]):
            if views[row, index] >= 0:
                validity[row, index >> 3] |= 1 << (index & 7)
                end = _copy_string(data, views[row, index], content, end)
            offsets[row, index + 1] = end - row_start
    return content


@compile_kernel()
def _concatenate_pairs(
    data: Array, views: Array, suffix_data: Array, suffix_views: Array
) -> tuple[Array, Array]:
    content = np.empty(_sum_lengths(views) + _sum_lengths(suffix_views), np.uint8)
    result_views, end = np.empty(len(views), np.int64), 0
    for index in range(len(views)):
        start = end
        end = _copy_string(data, views[index], content, start)
        end = _copy_string(suffix_data, suffix_views[index], content, end)
        view = start << _LENGTH_BITS | end - start
        result_views[index] = view if views[index] >= 0 else NULL_VIEW
    return content, result_views


@register_jitable(forceinline=True)
def _sum_lengths(views: Array) -> int:
    total = 0
    for index in range(len(views)):
        total += views[index] & _LENGTH_MASK
    return total


@register_jitable(forceinline=True)
def _copy_string(data: Array, view: int, target: Array, offset: int) -> int:
    """Copy `view` of `data` to `offset` in `target`, and return the end offset there."""
    start, end = get_view_range(view)
    for index in range(end - start):
        target[np.uint64(offset + index)] = data[np.uint64(start + index)]
    return offset + end - start
