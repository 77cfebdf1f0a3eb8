"""The sentence splitter: a state machine over token classes."""

from functools import lru_cache

import numpy as np

from nerlib.lang import Lexicon
from nerlib.text.continuations import find_continuations
from nerlib.text.tokenizer import Separator
from nerlib.text.words import IS_ALPHA, IS_LOWER, WordTable
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

# In tokens; these bound the LSTM's sequence length. Past the soft limit, a sentence ends at the
# next comma, colon, semicolon or line break.
SOFT_MAX_SENTENCE_LENGTH, MAX_SENTENCE_LENGTH = 200, 400

# Token classes. _TERMINATOR is "!", "?" or an ellipsis.
_OTHER, _PERIOD, _TERMINATOR, _CLOSING_MARK, _CLAUSE_MARK = range(5)
_ABBREVIATION, _SHORT_WORD, _LONG_WORD = range(5, 8)
# A word up to this length may be an abbreviation that the lexicon lacks.
_MAX_SHORT_WORD_LENGTH = 4


def split_sentences(
    lower_hashes: Array,
    word_flags: Array,
    word_lengths: Array,
    word_ids: Array,
    separators: Array,
    text_offsets: Array,
    lexicon: Lexicon,
) -> Array:
    """Return the index of each sentence's first token, followed by the token count.

    `lexicon` provides the abbreviations. The other arguments are the fields of `TokenBatch`.
    """
    word_classes = _build_class_table(lexicon).get_values(lower_hashes)
    continuations = find_continuations(
        lower_hashes, word_flags, word_ids, separators, text_offsets, lexicon
    )
    if continuations:
        separators = separators.copy()
        separators[continuations] = Separator.NONE  # so that no sentence starts at these tokens
    return _find_sentence_offsets(word_ids, word_classes, word_flags, word_lengths, separators)


@lru_cache(maxsize=8)
def _build_class_table(lexicon: Lexicon) -> WordTable:
    """Return the words with a fixed class."""
    classes = {
        **dict.fromkeys(lexicon.get_words("abbreviations"), _ABBREVIATION),
        **dict.fromkeys(["!", "?", "..", "...", "...."], _TERMINATOR),
        **dict.fromkeys("\"')]»”’", _CLOSING_MARK),
        **dict.fromkeys(",;:", _CLAUSE_MARK),
        ".": _PERIOD,
        "é": _SHORT_WORD,  # the only letter that ends a sentence more often than it is an initial
    }
    return WordTable(classes, _OTHER)


@compile_kernel()
def _find_sentence_offsets(
    word_ids: Array, word_classes: Array, word_flags: Array, word_lengths: Array, separators: Array
) -> Array:
    for word, word_length in enumerate(word_lengths):
        if word_classes[word] == _OTHER and word_flags[word] & IS_ALPHA:
            word_class = _SHORT_WORD if word_length <= _MAX_SHORT_WORD_LENGTH else _LONG_WORD
            word_classes[word] = _ABBREVIATION if word_length == 1 else word_class
    offsets = np.empty(len(word_ids) + 1, np.int64)
    count, length = 0, 0
    previous_class = _OTHER
    after_end_mark = is_unambiguous = False
    for index in range(len(word_ids)):
        token_class, separator = word_classes[word_ids[index]], separators[index]
        if separator == Separator.PARAGRAPH.value:
            previous_class = _OTHER  # the previous token may belong to another text
        is_lower = word_flags[word_ids[index]] & IS_LOWER != 0
        can_start = separator != Separator.NONE.value and token_class not in (
            _CLAUSE_MARK,
            _PERIOD,
            _TERMINATOR,
        )
        at_clause_boundary = previous_class == _CLAUSE_MARK or separator == Separator.LINE.value
        if (
            separator == Separator.PARAGRAPH.value
            or (after_end_mark and can_start and (is_unambiguous or not is_lower))
            or (length >= SOFT_MAX_SENTENCE_LENGTH and at_clause_boundary)
            or length == MAX_SENTENCE_LENGTH
        ):
            offsets[count] = index
            count, length, after_end_mark = count + 1, 0, False
        if token_class == _PERIOD:
            after_end_mark = previous_class != _ABBREVIATION
            is_unambiguous = previous_class == _LONG_WORD
        elif token_class == _TERMINATOR:
            after_end_mark, is_unambiguous = True, False
        elif token_class != _CLOSING_MARK:
            after_end_mark = False
        previous_class, length = token_class, length + 1
    offsets[count] = len(word_ids)
    return offsets[: count + 1].copy()
