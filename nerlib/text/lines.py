"""Distinguishes the line breaks after headings and list items from those of wrapped prose."""

import numpy as np

from nerlib.text.batch import TokenBatch
from nerlib.text.tokenizer import Separator
from nerlib.text.words import IS_LOWER
from nerlib.utils.arrays import Array

# Below 1, because lines in a proportional font hold different numbers of characters.
_MAX_FILL_FRACTION = 0.75
# Wrapping splits a phrase at many line breaks, even in uppercase text; a list does so at few.
_MIN_WRAPPED_FRACTION = 0.15
_MIN_BREAK_COUNT = 4  # for that fraction to be evidence


def find_hard_breaks(batch: TokenBatch, is_connective: Array) -> Array:
    """Return the indices of the tokens of `batch` that follow a deliberate single line break.

    A break is deliberate if its text is not wrapped, or if the next word would have fit on the
    line. It is not if it splits a phrase: it precedes a lowercase word, or follows a token for
    which `is_connective` is true, such as a preposition.
    """
    line_starts = np.flatnonzero(batch.separators >= Separator.LINE)
    line_ends = np.append(line_starts[1:], len(batch))
    widths = batch.end_chars[line_ends - 1] - batch.start_chars[line_starts]
    is_continuation = batch.separators[line_starts] == Separator.LINE
    lines = np.flatnonzero(is_continuation)  # each follows a break
    tokens, word_ids = line_starts[lines], batch.word_ids[line_starts[lines]]
    splits_phrase = is_connective[tokens - 1] | (batch.word_flags[word_ids] & IS_LOWER != 0)

    text_indices = batch.get_text_indices(tokens)
    break_counts = np.bincount(text_indices)[text_indices]
    split_counts = np.bincount(text_indices, splits_phrase)[text_indices]
    is_unwrapped = (break_counts >= _MIN_BREAK_COUNT) & (
        split_counts < _MIN_WRAPPED_FRACTION * break_counts
    )
    neighbor_widths = np.maximum(widths[lines], widths[lines - 2] * is_continuation[lines - 1])
    filled_widths = widths[lines - 1] + 1 + batch.word_lengths[word_ids]
    has_room = filled_widths <= _MAX_FILL_FRACTION * neighbor_widths
    return tokens[~splits_phrase & (is_unwrapped | has_room)]
