"""The lexemes of a batch: its subtokens with phrases merged, and with breaks between sentences."""

from typing import NamedTuple

import numpy as np

from nerlib.rules.expressions.subtokens import Subtokens
from nerlib.rules.expressions.symbols import (
    BOUNDARY_TYPE_ID,
    BREAK_TYPE_ID,
    FLAG_BITS,
    FLAG_MASK,
)
from nerlib.text import Spans
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

_SPACE, _NEWLINE = b" \n"
_BREAK = BREAK_TYPE_ID << FLAG_BITS  # the symbol of any lexeme with text is higher
# The lexemes at the start of each text, and after the last one.
_TEXT_SEPARATOR = (BREAK_TYPE_ID, BOUNDARY_TYPE_ID, BREAK_TYPE_ID)


class Lexemes(NamedTuple):
    """Lexeme i has `symbols[i]`, and the subtokens `offsets[i]:offsets[i + 1]`: none if a break."""

    symbols: Array
    offsets: Array
    subtokens: Subtokens

    @classmethod
    def from_subtokens(
        cls,
        subtokens: Subtokens,
        type_ids: Array,
        phrases: Spans,
        follows_break: Array,
        text_offsets: Array,
    ) -> Lexemes:
        """Return the lexemes of a batch.

        Args:
            subtokens: The subtokens of the batch.
            type_ids: The type of each of their words.
            phrases: The ranges of subtokens to merge, each labeled with its type ID.
            follows_break: Whether a break precedes each token.
            text_offsets: The first token of each text, followed by the token count.
        """
        symbols, offsets = _encode_symbols(
            type_ids,
            subtokens.word_ids,
            subtokens.token_indices,
            subtokens.flags,
            phrases.starts,
            phrases.ends,
            phrases.labels,
            follows_break,
            text_offsets,
        )
        return cls(symbols, offsets, subtokens)

    def get_token_range(self, start: int, end: int) -> tuple[int, int]:
        """Return the range of the tokens that the lexemes `start:end` overlap."""
        token_indices = self.subtokens.token_indices
        return token_indices[self.offsets[start]], token_indices[self.offsets[end] - 1] + 1

    def get_texts(self, ranges: Array, separator: str = " ") -> list[str]:
        """Return the lexemes of each range, joined by an ASCII `separator`.

        The first two columns of `ranges` are the start and the end.
        """
        subtokens = self.subtokens
        content = _join_lexemes(
            *subtokens.words,
            subtokens.word_ids,
            self.offsets,
            ranges,
            ord(separator),
        )
        return content.tobytes().decode().split("\n")[:-1]

    def get_contexts(self, windows: Array) -> list[str]:
        """Return three texts for each range: the lexemes before it, its own, and those after it.

        A row of `windows` is a start, an end, and the maximum number of lexemes before and after.
        A context stops at a break. Lexemes are joined by tabs.
        """
        return self.get_texts(_find_context_ranges(self.symbols, windows), "\t")

    def merge_ranges(self, ranges: Array, type_ids: Array) -> Lexemes:
        """Return lexemes in which each of the sorted `ranges` is one, with its entry of `type_ids`.

        This overwrites the arrays of `self`.
        """
        count = _merge_ranges(self.symbols, self.offsets, ranges, type_ids)
        return Lexemes(self.symbols[:count], self.offsets[:count], self.subtokens)


@compile_kernel()
def _encode_symbols(
    type_ids: Array,
    word_ids: Array,
    token_indices: Array,
    flags: Array,
    phrase_starts: Array,
    phrase_ends: Array,
    phrase_type_ids: Array,
    follows_break: Array,
    text_offsets: Array,
) -> tuple[Array, Array]:
    capacity = 2 * len(word_ids) + len(_TEXT_SEPARATOR) * len(text_offsets)
    symbols, offsets = np.empty(capacity, np.int32), np.empty(capacity, np.int64)
    count = subtoken = phrase = 0
    for text_end in text_offsets:
        text_start = subtoken
        while token_indices[subtoken] < text_end:
            token = token_indices[subtoken]
            if (
                follows_break[token]
                and subtoken > text_start
                and token_indices[subtoken - 1] < token
            ):
                symbols[count], offsets[count] = _BREAK, subtoken
                count += 1
            type_id, end = type_ids[word_ids[subtoken]], subtoken + 1
            if phrase < len(phrase_starts) and phrase_starts[phrase] == subtoken:
                type_id, end, phrase = phrase_type_ids[phrase], phrase_ends[phrase], phrase + 1
            symbols[count], offsets[count] = type_id << FLAG_BITS | flags[subtoken], subtoken
            count, subtoken = count + 1, end
        for separator_type_id in _TEXT_SEPARATOR:
            symbols[count], offsets[count] = separator_type_id << FLAG_BITS, subtoken
            count += 1
    return symbols[1 : count - 1], offsets[1 : count - 1]  # a boundary is first and last


@compile_kernel()
def _join_lexemes(
    word_data: Array,
    word_offsets: Array,
    word_ids: Array,
    offsets: Array,
    ranges: Array,
    separator: int,
) -> Array:
    """Return one line for each range of lexemes."""
    capacity = len(ranges)
    for row in range(len(ranges)):
        for subtoken in range(offsets[ranges[row, 0]], offsets[ranges[row, 1]]):
            capacity += word_offsets[word_ids[subtoken] + 1] - word_offsets[word_ids[subtoken]] + 1
    content, size = np.empty(capacity, np.uint8), 0
    for row in range(len(ranges)):
        line_start = size
        for lexeme in range(ranges[row, 0], ranges[row, 1]):
            for subtoken in range(offsets[lexeme], offsets[lexeme + 1]):
                word = word_ids[subtoken]
                for offset in range(word_offsets[word], word_offsets[word + 1]):
                    content[size] = word_data[offset]
                    size += 1
                content[size] = _SPACE if subtoken + 1 < offsets[lexeme + 1] else separator
                size += 1
        size += size == line_start
        content[size - 1] = _NEWLINE
    return content[:size]


@compile_kernel()
def _find_context_ranges(symbols: Array, windows: Array) -> Array:
    ranges = np.empty((3 * len(windows), 2), np.int64)
    for row in range(len(windows)):
        context_start = start = windows[row, 0]
        context_end = end = windows[row, 1]
        while start - context_start < windows[row, 2] and symbols[context_start - 1] > _BREAK:
            context_start -= 1
        while context_end - end < windows[row, 3] and symbols[context_end] > _BREAK:
            context_end += 1
        ranges[3 * row, 0], ranges[3 * row, 1] = context_start, start
        ranges[3 * row + 1, 0], ranges[3 * row + 1, 1] = start, end
        ranges[3 * row + 2, 0], ranges[3 * row + 2, 1] = end, context_end
    return ranges


@compile_kernel()
def _merge_ranges(symbols: Array, offsets: Array, ranges: Array, type_ids: Array) -> int:
    count = lexeme = row = 0
    while lexeme < len(symbols):
        symbol, end = symbols[lexeme], lexeme + 1
        if row < len(ranges) and ranges[row, 0] == lexeme:
            symbol, end = type_ids[row] << FLAG_BITS | symbol & FLAG_MASK, ranges[row, 1]
            row += 1
        symbols[count], offsets[count] = symbol, offsets[lexeme]
        count, lexeme = count + 1, end
    return count
