"""Constraints on names: each stays in one table cell or heading, and ends in no function word."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nerlib.lang import Lexicon
from nerlib.text import TokenBatch, WordTable
from nerlib.text.lines import find_hard_breaks
from nerlib.text.tokenizer import Separator
from nerlib.text.words import IS_LOWER, IS_TITLE, IS_UPPER
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

_OTHER, _FUNCTION_WORD, _MARK, _LETTER_HEAD, _CELL_DELIMITER = range(5)
_CLASS_BY_KEY = {"function_words": _FUNCTION_WORD, "marks": _MARK, "letter_heads": _LETTER_HEAD}
_TAB, _SPACE = b"\t "


class BoundaryConstraints(NamedTuple):
    """Two flags for each token of a batch."""

    cannot_continue: Array  # a name does not include both this token and the previous one
    cannot_end: Array  # this token is not the last of a name


class NameBoundaries:
    """Finds where a name cannot continue or end, with `name_boundaries.txt` of `lexicon`."""

    def __init__(self, lexicon: Lexicon) -> None:
        classes = {
            word: _CLASS_BY_KEY.get(key, _OTHER)
            for key, words in lexicon.get_pairs("name_boundaries")
            for word in words.split()
        }
        self._classes = WordTable(classes | {"|": _CELL_DELIMITER}, _OTHER)

    def split_lines(self, batch: TokenBatch) -> TokenBatch:
        """Return `batch` with a sentence boundary after each heading and list item."""
        if not (batch.separators == Separator.LINE.value).any():
            return batch
        classes = self._classes.get_values(batch.lower_hashes)
        is_connective = ((classes == _FUNCTION_WORD) | (classes == _MARK))[batch.word_ids]
        breaks = find_hard_breaks(batch, is_connective)
        return replace(batch, sentence_offsets=np.union1d(batch.sentence_offsets, breaks))

    def find_constraints(self, batch: TokenBatch) -> BoundaryConstraints:
        """Return the constraints on the tokens of `batch`, which holds whole texts."""
        classes = self._classes.get_values(batch.lower_hashes)[batch.word_ids]
        flags, separators = batch.word_flags[batch.word_ids], batch.separators
        return BoundaryConstraints(
            _find_cell_starts(
                classes, flags, batch.data, batch.start_bytes, batch.end_bytes, batch.text_offsets
            ),
            _find_invalid_ends(
                classes,
                flags,
                batch.word_lengths,
                batch.word_ids,
                separators,
                batch.sentence_offsets,
            ),
        )


@compile_kernel()
def _find_cell_starts(
    classes: Array,
    flags: Array,
    data: Array,
    start_bytes: Array,
    end_bytes: Array,
    text_offsets: Array,
) -> Array:
    """Return whether each token is a "|", follows one, or follows a tab.

    Tabs are ignored in prose that has them in place of spaces: a text with no space, in which a
    lowercase word after a tab is a function word or precedes punctuation.
    """
    is_cell_start = np.zeros(len(classes), np.bool_)
    for text_index in range(len(text_offsets) - 1):
        start, end = text_offsets[text_index], text_offsets[text_index + 1]
        has_space = is_prose = False
        for token in range(start + 1, end):
            for offset in range(end_bytes[token - 1], start_bytes[token]):
                has_space |= data[offset] == _SPACE
                is_cell_start[token] |= data[offset] == _TAB
            if is_cell_start[token] and flags[token] & IS_LOWER:
                is_prose |= classes[token] == _FUNCTION_WORD
                is_prose |= token + 1 < end and start_bytes[token + 1] == end_bytes[token]
        for token in range(start + 1, end):
            is_cell_start[token] &= has_space or not is_prose
            is_cell_start[token] |= max(classes[token - 1], classes[token]) == _CELL_DELIMITER
    return is_cell_start


@compile_kernel()
def _find_invalid_ends(
    classes: Array,
    flags: Array,
    word_lengths: Array,
    word_ids: Array,
    separators: Array,
    sentence_offsets: Array,
) -> Array:
    """Return whether each token is a mark, or a function word that its neighbors do not exempt.

    A capital exempts a word ("Liga NOS", "Kwon Do") unless its neighbors have the same case.
    """
    is_invalid = np.zeros(len(classes), np.bool_)
    for sentence in range(len(sentence_offsets) - 1):
        start, end = sentence_offsets[sentence], sentence_offsets[sentence + 1]
        for token in range(start, end):
            if classes[token] != _FUNCTION_WORD:
                is_invalid[token] = classes[token] == _MARK or classes[token] == _CELL_DELIMITER
                continue
            is_letter, follows_upper = word_lengths[word_ids[token]] == 1, False
            if token > start:
                if separators[token] == Separator.NONE.value:  # "Globo.com", "Aracaju-SE", "S.A"
                    continue
                if is_letter and classes[token - 1] == _LETTER_HEAD:
                    continue
                is_word = word_lengths[word_ids[token - 1]] > 1
                follows_upper = is_word and flags[token - 1] & IS_UPPER != 0
            next_flags = flags[token + 1] if token + 1 < end else 0
            if flags[token] & IS_LOWER:
                is_invalid[token] = True
            elif is_letter:
                is_invalid[token] = follows_upper and next_flags & IS_UPPER != 0
            elif flags[token] & IS_UPPER:
                is_invalid[token] = follows_upper or next_flags & IS_UPPER != 0
            else:
                is_invalid[token] = next_flags & (IS_TITLE | IS_UPPER) != 0
    return is_invalid
