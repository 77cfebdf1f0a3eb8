"""FNV-1a string hashes. Stored models depend on their values."""

import numpy as np
import pyarrow as pa
from numba import njit

from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel
from nerlib.utils.packed_strings import PackedStrings

# The offset basis and the prime.
_FNV_32 = np.uint64(0x811C9DC5), np.uint64(0x01000193)
_FNV_64 = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)


def hash_strings(strings: PackedStrings | pa.LargeStringArray) -> Array:
    """Return the 32-bit hash of each of `strings`."""
    return _compute_fnv1a(*_pack_strings(strings), *_FNV_32).astype(np.uint32)


def compute_fingerprints(strings: PackedStrings | pa.LargeStringArray) -> Array:
    """Return the 64-bit hash of each of `strings`, for use as a unique key."""
    return _compute_fnv1a(*_pack_strings(strings), *_FNV_64)


@compile_kernel()
def encode_byte_ranges(data: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Dictionary-encode the byte strings `data[starts[i]:ends[i]]`.

    Returns:
        Each string's ID, counted in order of first occurrence, and each ID's first index.
    """
    slot_count = 2
    while slot_count < 2 * len(starts):
        slot_count *= 2
    id_by_slot, mask = np.full(slot_count, -1, np.int32), slot_count - 1
    ids, first_indices = np.empty(len(starts), np.int64), np.empty(len(starts), np.int64)
    id_ranges = np.empty((len(starts), 2), np.uint64)
    count = 0
    for index in range(len(starts)):
        # Unsigned indices compile without a check for negative values.
        start, end = np.uint64(starts[index]), np.uint64(ends[index])
        slot = get_home_slot(compute_range_fingerprint(data, start, end), mask)
        string_id = id_by_slot[slot]
        while string_id >= 0:
            other_start, length = id_ranges[string_id, 0], id_ranges[string_id, 1]
            is_equal = length == end - start
            if is_equal:
                for offset in range(length):
                    is_equal &= data[start + offset] == data[other_start + offset]
            if is_equal:
                break
            slot = (slot + 1) & mask
            string_id = id_by_slot[slot]
        if string_id < 0:
            id_by_slot[slot] = string_id = count
            id_ranges[count, 0], id_ranges[count, 1] = start, end - start
            first_indices[count], count = index, count + 1
        ids[index] = string_id
    return ids, first_indices[:count]


@njit(forceinline=True)
def compute_range_fingerprint(
    data: Array, start: int | np.uint64, end: int | np.uint64
) -> np.uint64:
    """Return the fingerprint of the UTF-8 string `data[start:end]`, in compiled code."""
    fingerprint, prime = _FNV_64
    for offset in range(start, end):
        fingerprint = (fingerprint ^ np.uint64(data[np.uint64(offset)])) * prime
    return fingerprint


@njit(forceinline=True)
def get_home_slot(fingerprint: np.uint64, mask: int) -> int:
    """Return the first slot to probe for `fingerprint` in a table of `mask + 1` slots."""
    return np.int64(fingerprint ^ fingerprint >> np.uint64(32)) & mask  # type: ignore[return-value]


def _pack_strings(strings: PackedStrings | pa.LargeStringArray) -> PackedStrings:
    return strings if isinstance(strings, PackedStrings) else PackedStrings.from_arrow(strings)


@compile_kernel()
def _compute_fnv1a(data: Array, offsets: Array, basis: np.uint64, prime: np.uint64) -> Array:
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for index in range(len(hashes)):
        value = basis
        for offset in range(offsets[index], offsets[index + 1]):
            value = (value ^ np.uint64(data[offset])) * prime
        hashes[index] = value
    return hashes
