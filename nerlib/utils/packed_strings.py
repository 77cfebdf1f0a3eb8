"""Strings in Arrow's layout, as two NumPy arrays that a kernel takes without conversion."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from nerlib.utils.arrays import Array, get_utf8_buffers
from nerlib.utils.jit import compile_kernel


class PackedStrings(NamedTuple):
    """String i is the UTF-8 bytes `data[offsets[i]:offsets[i + 1]]`.

    Both arrays are writable, because numba would compile again for read-only ones.
    """

    data: Array
    offsets: Array

    @classmethod
    def from_ranges(cls, data: Array, starts: Array, ends: Array) -> PackedStrings:
        """Return a copy of each byte range `data[starts[i]:ends[i]]`."""
        return cls(*_concatenate_ranges(data, starts, ends))

    @classmethod
    def from_arrow(cls, strings: pa.LargeStringArray) -> PackedStrings:
        """Return a copy of `strings`, which have no nulls."""
        data, offsets = get_utf8_buffers(strings)
        return cls(data[offsets[0] : offsets[-1]].copy(), offsets - offsets[0])

    def take(self, indices: Array) -> PackedStrings:
        """Return the strings at `indices`."""
        return self.from_ranges(self.data, self.offsets[indices], self.offsets[indices + 1])

    def to_arrow(self) -> pa.LargeStringArray:
        """Return an array that shares the memory of these strings."""
        buffers = pa.py_buffer(self.offsets), pa.py_buffer(self.data)
        return pa.LargeStringArray.from_buffers(len(self.offsets) - 1, *buffers)


@compile_kernel()
def _concatenate_ranges(data: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    offsets = np.zeros(len(starts) + 1, np.int64)
    for segment in range(len(starts)):
        offsets[segment + 1] = offsets[segment] + ends[segment] - starts[segment]
    content = np.empty(offsets[-1], np.uint8)
    for segment in range(len(starts)):
        source, target = starts[segment], offsets[segment]
        for index in range(offsets[segment + 1] - target):
            content[target + index] = data[source + index]
    return content, offsets
