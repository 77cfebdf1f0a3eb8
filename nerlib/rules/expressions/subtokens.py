"""Splits tokens between letters and digits, so that "13h30" matches like "13 h 30"."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit

from nerlib.rules.expressions.symbols import CAPITALIZED, NO_SPACE_BEFORE, UPPERCASE
from nerlib.text import TokenBatch, tokenize
from nerlib.text.tokenizer import Separator
from nerlib.text.words import IS_UPPER
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel
from nerlib.utils.packed_strings import PackedStrings

_SPACE, _PERIOD, _COMMA, _ZERO, _NINE = b" .,09"


class Subtokens(NamedTuple):
    """The lowercase words of a batch's subtokens, and parallel arrays with an entry for each."""

    words: PackedStrings
    word_ids: Array
    token_indices: Array  # followed by the token count
    flags: Array  # those of a symbol
    interrupts_phrase: Array

    @classmethod
    def from_batch(cls, batch: TokenBatch, follows_break: Array) -> Subtokens:
        """Return the subtokens of `batch`. No phrase continues at a token that `follows_break`."""
        word_data, word_offsets, *columns = _split_tokens(
            *batch.packed_lower_words,
            batch.is_capitalized,
            batch.word_flags,
            batch.word_ids,
            batch.separators,
            follows_break,
        )
        return cls(PackedStrings(word_data, word_offsets), *columns)


def build_lookup_keys(spellings: Sequence[str]) -> list[str]:
    """Return the lowercase subtokens of each of `spellings`, joined by spaces."""
    batch = tokenize(spellings)
    subtokens = Subtokens.from_batch(batch, np.zeros(len(batch), bool))
    words = [*map(subtokens.words.to_arrow().to_pylist().__getitem__, subtokens.word_ids.tolist())]
    offsets = subtokens.token_indices.searchsorted(batch.text_offsets).tolist()
    return [" ".join(words[start:end]) for start, end in pairwise(offsets)]


@compile_kernel()
def _split_tokens(
    data: Array,
    offsets: Array,
    is_capitalized: Array,
    word_flags: Array,
    word_ids: Array,
    separators: Array,
    follows_break: Array,
) -> tuple[Array, Array, Array, Array, Array, Array]:
    content, content_offsets, is_integer, part_offsets = _split_words(data, offsets)
    count = 0
    for word in word_ids:
        count += part_offsets[word + 1] - part_offsets[word]
    part_ids, token_indices = np.empty(count, np.int64), np.empty(count + 1, np.int64)
    flags, interrupts_phrase, index = np.empty(count, np.uint8), np.empty(count, np.bool_), 0
    for token in range(len(word_ids)):
        word = word_ids[token]
        case = CAPITALIZED * is_capitalized[word] | UPPERCASE * (word_flags[word] & IS_UPPER != 0)
        part, is_attached = part_offsets[word], separators[token] == Separator.NONE.value
        part_ids[index], token_indices[index] = part, token
        flags[index] = case | NO_SPACE_BEFORE * is_attached
        # Digits continue a phrase only if no space precedes them: "m2", but not "m 2".
        interrupts_phrase[index] = follows_break[token] | (is_integer[part] & (not is_attached))
        index += 1
        while (part := part + 1) < part_offsets[word + 1]:
            part_ids[index], token_indices[index] = part, token
            flags[index], interrupts_phrase[index] = case | NO_SPACE_BEFORE, False
            index += 1
    token_indices[count] = len(word_ids)
    return content, content_offsets, part_ids, token_indices, flags, interrupts_phrase


@njit(inline="always")
def _split_words(data: Array, offsets: Array) -> tuple[Array, Array, Array, Array]:
    """Return the parts' bytes, their offsets, whether each is all digits, and each word's first."""
    capacity = len(data) + len(offsets)
    content, content_offsets = np.empty(capacity, np.uint8), np.empty(capacity, np.int64)
    is_integer, part_offsets = np.empty(capacity, np.bool_), np.empty(len(offsets), np.int64)
    size = count = 0
    for word in range(len(offsets) - 1):
        part_offsets[word], content_offsets[count], is_integer[count] = count, size, True
        end, in_number, follows_space = offsets[word + 1], False, False
        for offset in range(offsets[word], end):
            byte = data[offset]
            is_numeric = is_digit = _ZERO <= byte <= _NINE
            if in_number and byte in (_PERIOD, _COMMA) and offset + 1 < end:
                is_numeric = _ZERO <= data[offset + 1] <= _NINE
            if byte != _SPACE:  # NFKC puts spaces into a few symbols
                if (is_numeric != in_number or follows_space) and size > content_offsets[count]:
                    count += 1
                    content_offsets[count], is_integer[count] = size, True
                content[size] = byte
                is_integer[count] &= is_digit
                size += 1
            in_number, follows_space = is_numeric, byte == _SPACE
        count += 1
    part_offsets[-1], content_offsets[count] = count, size
    return content[:size], content_offsets[: count + 1], is_integer, part_offsets
