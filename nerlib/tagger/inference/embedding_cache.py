"""A cache of quantized word embeddings, kept between batches."""

from collections.abc import Callable
from threading import Lock

import numpy as np

from nerlib.utils.arrays import Array
from nerlib.utils.hashing import get_home_slot
from nerlib.utils.jit import compile_kernel

_MAX_WORDS = 1 << 18
_SLOT_COUNT = 2 * _MAX_WORDS
_ABSENT = 0  # the row of every key that is not cached


class EmbeddingCache:
    """A thread-safe map from 64-bit word hashes to int8 vectors of `embedding_size`.

    There is no eviction: the words that arrive first are mostly the most frequent ones.
    """

    def __init__(self, embedding_size: int) -> None:
        self._embeddings = np.empty((_MAX_WORDS + 1, embedding_size), np.int8)
        self._keys = np.empty(_MAX_WORDS + 1, np.uint64)  # the hash of each row's word
        self._row_count = _ABSENT + 1
        self._slots = np.zeros(_SLOT_COUNT, np.int32)  # a hash table of rows
        self._lock = Lock()

    def get_embeddings(self, hashes: Array, embed_missing: Callable[[Array], Array]) -> Array:
        """Return an embedding for each of `hashes`.

        `embed_missing` receives the indices of the cache misses and returns their embeddings.
        """
        with self._lock:
            rows = _probe(self._slots, self._keys, hashes, _ABSENT)
        embeddings = self._embeddings.take(rows, axis=0)
        if len(missing := (rows == _ABSENT).nonzero()[0]):
            embeddings[missing] = computed = embed_missing(missing)
            self._insert(hashes[missing], computed)
        return embeddings

    def _insert(self, hashes: Array, embeddings: Array) -> None:
        with self._lock:
            start = self._row_count
            self._row_count = end = min(start + len(hashes), len(self._keys))
            self._embeddings[start:end] = embeddings[: end - start]
            _probe(self._slots, self._keys, hashes[: end - start], start)


@compile_kernel()
def _probe(slots: Array, keys: Array, hashes: Array, first_new_row: int) -> Array:
    """Return the row of each of `hashes`, by linear probing.

    Unless `first_new_row` is `_ABSENT`, an absent `hashes[i]` is assigned `first_new_row + i`.
    """
    rows, mask = np.empty(len(hashes), np.int64), len(slots) - 1
    for index in range(len(hashes)):
        key = hashes[index]
        slot = get_home_slot(key, mask)
        while slots[slot] != _ABSENT and keys[slots[slot]] != key:
            slot = (slot + 1) & mask
        if slots[slot] == _ABSENT and first_new_row != _ABSENT:
            slots[slot], keys[first_new_row + index] = first_new_row + index, key
        rows[index] = slots[slot]
    return rows
