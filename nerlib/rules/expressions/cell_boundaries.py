"""Finds the sentence, cell and line boundaries that an expression does not continue across."""

import numpy as np

from nerlib.text import TokenBatch
from nerlib.text.tokenizer import Separator
from nerlib.text.words import WordTable
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

_TAB, _ZERO, _NINE = b"\t09"


class BreakFinder:
    """Breaks at each sentence start, and at each token that is separated from a number before it.

    A tab always separates. A line end or a run of spaces separates two numbers, and a line end
    also separates a number from a capitalized word. Other line ends are wrapped prose.
    """

    def __init__(self) -> None:
        self._unit_signs = WordTable.from_words("€$£%")

    def find_breaks(self, batch: TokenBatch) -> Array:
        """Return whether a break precedes each token of `batch`."""
        follows_break = _find_cell_starts(
            batch.data,
            batch.start_bytes,
            batch.start_chars,
            batch.end_chars,
            batch.separators,
            batch.text_offsets,
            batch.word_ids,
            *batch.packed_words,
            self._unit_signs.contains(batch.word_hashes),
            batch.is_capitalized,
        )
        follows_break[batch.sentence_offsets[:-1]] = True
        return follows_break


@compile_kernel()
def _find_cell_starts(
    data: Array,
    start_bytes: Array,
    start_chars: Array,
    end_chars: Array,
    separators: Array,
    text_offsets: Array,
    word_ids: Array,
    word_data: Array,
    word_offsets: Array,
    is_sign: Array,
    is_capitalized: Array,
) -> Array:
    starts_cell = np.empty(len(word_ids), np.bool_)
    for text_index in range(len(text_offsets) - 1):
        follows_digits = follows_number = follows_bare_sign = False
        for token in range(text_offsets[text_index], text_offsets[text_index + 1]):
            word = word_ids[token]
            # A word of only invisible characters is normalized to the empty string.
            is_empty = word_offsets[word] == word_offsets[word + 1]
            is_number = not is_empty and _ZERO <= word_data[word_offsets[word]] <= _NINE
            is_separated = data[start_bytes[token] - 1] == _TAB and not follows_bare_sign
            if follows_number and separators[token] == Separator.LINE.value:
                is_separated |= is_number or is_capitalized[word]
            elif follows_number:
                is_separated |= is_number and start_chars[token] - end_chars[token - 1] > 1
            starts_cell[token] = is_separated
            # The sign in "100 €" belongs to the number before it; a bare "€" cell has no number.
            follows_number = is_number or (is_sign[word] and follows_digits)
            follows_digits, follows_bare_sign = is_number, is_sign[word] and not follows_number
    return starts_cell
