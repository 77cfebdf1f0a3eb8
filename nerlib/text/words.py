"""Properties of words, and a lookup table for word lists, both without an object per word."""

from collections.abc import Iterable, Mapping

import numpy as np

from nerlib.text.characters import (
    DIGIT,
    LOWER,
    SYMBOL,
    UNCASED,
    UPPER,
    decode_character,
    get_character_classes,
)
from nerlib.utils.arrays import Array, to_string_array
from nerlib.utils.hashing import compute_fingerprints, get_home_slot
from nerlib.utils.jit import compile_kernel
from nerlib.utils.packed_strings import PackedStrings

# The bits of `TokenBatch.word_flags`. The first five are defined like the methods of `str`.
IS_LOWER, IS_UPPER, IS_TITLE, IS_ALPHA, IS_DECIMAL = 1, 2, 4, 8, 16
STARTS_ALPHANUMERIC, HAS_DIGIT, STARTS_WITH_DIGIT = 32, 64, 128

_EMPTY_SLOT = 0


class WordTable:
    """An immutable map from words to integers, queried by `compute_fingerprints` of the words.

    `TokenBatch.word_hashes` and `TokenBatch.lower_hashes` are such queries.

    Args:
        values: The 32-bit value of each word.
        default: The value of any other word.
    """

    def __init__(self, values: Mapping[str, int], default: int = -1) -> None:
        self._default = default
        slot_count = 4 << len(values).bit_length()
        self._hashes = np.full(slot_count, _EMPTY_SLOT, np.uint64)
        self._values = np.full(slot_count, default, np.int32)
        hashes = compute_fingerprints(to_string_array(values))
        self._values[_insert_hashes(self._hashes, hashes)] = [*values.values()]

    @classmethod
    def from_words(cls, words: Iterable[str]) -> WordTable:
        """Return the table that maps each of `words` to its first index, and others to -1."""
        return cls({word: index for index, word in reversed([*enumerate(words)])})

    def get_values(self, hashes: Array) -> Array:
        """Return the int32 value of the word with each of `hashes`, a 1-D array."""
        return _find_values(self._hashes, self._values, hashes)

    def contains(self, hashes: Array) -> Array:
        """Return whether the word with each of `hashes` has a value other than the default."""
        return self.get_values(hashes) != self._default


def compute_word_features(words: PackedStrings) -> tuple[Array, Array]:
    """Return the flags, such as `IS_LOWER`, and the length in characters of each of `words`."""
    return _scan_words(*words, get_character_classes(words.data))


@compile_kernel()
def _insert_hashes(table: Array, hashes: Array) -> Array:
    """Insert `hashes` into `table` by linear probing, and return their slots."""
    slots, mask = np.empty(len(hashes), np.int64), len(table) - 1
    for index in range(len(hashes)):
        slot = get_home_slot(hashes[index], mask)
        while table[slot] != _EMPTY_SLOT:
            slot = (slot + 1) & mask
        table[slot], slots[index] = hashes[index], slot
    return slots


@compile_kernel()
def _find_values(table: Array, table_values: Array, hashes: Array) -> Array:
    values, mask = np.empty(len(hashes), np.int32), len(table) - 1
    for index in range(len(hashes)):
        slot = get_home_slot(hashes[index], mask)
        while table[slot] != _EMPTY_SLOT and table[slot] != hashes[index]:
            slot = (slot + 1) & mask
        values[index] = table_values[slot]
    return values


@compile_kernel()
def _scan_words(data: Array, offsets: Array, classes: Array) -> tuple[Array, Array]:
    flags, lengths = np.empty(len(offsets) - 1, np.uint8), np.empty(len(offsets) - 1, np.int32)
    for word in range(len(flags)):
        offset, length, seen_classes = offsets[word], 0, 0
        is_title, follows_cased, first_class = True, False, SYMBOL
        while offset < offsets[word + 1]:
            _, char_class, width = decode_character(data, offset, classes)
            seen_classes |= 1 << char_class
            first_class = first_class if length else char_class
            is_title &= char_class != (UPPER if follows_cased else LOWER)
            follows_cased = char_class <= UPPER
            offset, length = offset + width, length + 1
        cases = seen_classes & (1 << LOWER | 1 << UPPER)
        lengths[word] = length
        flags[word] = (
            IS_LOWER * (cases == 1 << LOWER)
            | IS_UPPER * (cases == 1 << UPPER)
            | IS_TITLE * (is_title and cases != 0)
            | IS_ALPHA * (0 < seen_classes < 2 << UNCASED)
            | IS_DECIMAL * (seen_classes == 1 << DIGIT)
            | STARTS_ALPHANUMERIC * (first_class <= DIGIT)
            | STARTS_WITH_DIGIT * (first_class == DIGIT)
            | HAS_DIGIT * (seen_classes >> DIGIT & 1)
        )
    return flags, lengths
