"""The compiled tokenizer.

A token is a run of letters and digits, or one other visible character. Hyphens and apostrophes
are separate tokens, because names start and end at them ("ex-PT", "Rio-Niterói").
Contractions are not split.
"""

from enum import IntEnum

import numpy as np
from numba import njit

from nerlib.text.characters import (
    DIGIT,
    INVISIBLE,
    LOWER,
    MARK,
    NEWLINE,
    PARAGRAPH,
    SPACE,
    SYMBOL,
    UNCASED,
    decode_character,
)
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel


class Separator(IntEnum):
    """The whitespace before a token. The first token of a text has `PARAGRAPH`."""

    NONE = 0
    SPACE = 1
    LINE = 2
    PARAGRAPH = 3


_LF, _CR, _HYPHEN, _PERIOD, _COMMA, _SOFT_HYPHEN = map(ord, "\n\r-.,\xad")


@compile_kernel()
def scan_tokens(
    data: Array, byte_offsets: Array, classes: Array
) -> tuple[Array, Array, Array, Array]:
    """Tokenize concatenated texts.

    Args:
        data: The texts' UTF-8 bytes.
        byte_offsets: The offset of each text in `data`, followed by the end of the last.
        classes: The result of `get_character_classes`.

    Returns:
        The tokens' byte ranges and character ranges, each of shape (2, token count); their
        separators; and the index of each text's first token, followed by the token count.
    """
    max_token_count = byte_offsets[-1] - byte_offsets[0]
    byte_ranges = np.empty((2, max_token_count), np.int64)
    char_ranges = np.empty((2, max_token_count), np.int32)
    separators = np.empty(max_token_count, np.uint8)
    text_offsets = np.zeros(len(byte_offsets), np.int64)
    count = 0
    for text_index in range(len(byte_offsets) - 1):
        offset, text_end, char_offset = byte_offsets[text_index], byte_offsets[text_index + 1], 0
        separator = Separator.PARAGRAPH.value
        while offset < text_end:
            code, char_class, width = decode_character(data, offset, classes)
            if char_class <= DIGIT or char_class == SYMBOL:
                end, length = _find_token_end(data, offset, text_end, classes)
                byte_ranges[0, count], byte_ranges[1, count] = offset, end
                char_ranges[0, count], char_ranges[1, count] = char_offset, char_offset + length
                separators[count] = separator
                count += 1
                offset, char_offset, separator = end, char_offset + length, Separator.NONE.value
                continue
            offset, char_offset = offset + width, char_offset + 1
            if char_class == PARAGRAPH:
                separator = Separator.PARAGRAPH.value
            elif char_class == NEWLINE and not (
                code == _CR and _precedes_lf(data, offset, text_end)
            ):
                is_first = separator < Separator.LINE.value
                separator = Separator.LINE.value if is_first else Separator.PARAGRAPH.value
            else:
                separator = max(separator, Separator.SPACE.value)
        text_offsets[text_index + 1] = count
    return (
        byte_ranges[:, :count].copy(),
        char_ranges[:, :count].copy(),
        separators[:count].copy(),
        text_offsets,
    )


@njit(forceinline=True)
def _precedes_lf(data: Array, offset: int, text_end: int) -> bool:
    """Return whether LF or CR LF is at `offset`. A file converted twice has CR CR LF."""
    if offset + 1 < text_end and data[offset] == _CR:
        offset += 1
    return offset < text_end and data[offset] == _LF


@njit(forceinline=True)
def _find_token_end(data: Array, offset: int, text_end: int, classes: Array) -> tuple[int, int]:
    """Return the end offset and the length in characters of the token that starts at `offset`."""
    first_code, previous_class, width = decode_character(data, offset, classes)
    offset, length = offset + width, 1
    while offset < text_end:
        code, char_class, width = decode_character(data, offset, classes)
        if char_class <= DIGIT and previous_class <= DIGIT:
            previous_class = char_class
        elif char_class == SPACE:
            break
        elif char_class != MARK and not (code == first_code == _PERIOD):
            break_length = _match_joiner(
                data, offset + width, text_end, code, char_class, previous_class, classes
            )
            if break_length < 0:
                break
            offset, length = offset + break_length, length + break_length
        offset, length = offset + width, length + 1
    return offset, length


@compile_kernel()
def _match_joiner(
    data: Array,
    code_end: int,
    text_end: int,
    code: int,
    char_class: int,
    previous_class: int,
    classes: Array,
) -> int:
    """Return the number of line-break bytes after a joiner, or -1 if `code` is not a joiner.

    A joiner continues a token: the punctuation in "1.000,50", an invisible character inside a
    word, or the hyphen of a word broken at the end of a line. `code_end` is the offset after it.
    """
    if previous_class > DIGIT:
        return -1
    next_offset = code_end
    if previous_class != DIGIT and code in (_HYPHEN, _SOFT_HYPHEN):
        for line_end in (_CR, _LF):
            if next_offset < text_end and data[next_offset] == line_end:
                next_offset += 1
    if next_offset == text_end:
        return -1
    next_class = decode_character(data, next_offset, classes)[1]
    if next_offset > code_end:
        is_joiner = next_class == LOWER or (code == _SOFT_HYPHEN and next_class <= UNCASED)
    elif code in (_PERIOD, _COMMA):
        is_joiner = previous_class == next_class == DIGIT
    else:
        is_joiner = char_class == INVISIBLE and next_class <= DIGIT
    return next_offset - code_end if is_joiner else -1
