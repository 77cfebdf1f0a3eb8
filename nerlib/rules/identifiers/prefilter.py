"""Selects the few tokens at which an identifier parser runs."""

import numpy as np
from numba import njit

from nerlib.text import Spans, TokenBatch
from nerlib.text.tokenizer import Separator
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

# A candidate's type is one of these, or the index of its cue.
ADDRESS, NUMBER = -2, -1

# "CNPJ/MF sob o n.º 11" has the most tokens between a cue and its first digit.
_MAX_CUE_DISTANCE = 9
# "AB.CDE.FGH/IJKL-35" has the most tokens before its first digit.
_MAX_PREFIX_LENGTH = 8
_DASH_LEAD_BYTE = "–".encode()[:1]
_PERIOD, _SLASH, _PLUS, _CLOSING_PARENTHESIS, _ZERO, _LETTER_O = b"./+)0o"
_ATTACHED = Separator.NONE.value


def _build_byte_table(characters: bytes) -> Array:
    return np.array([byte in characters for byte in range(256)])


_DIGITS = b"0123456789"
_IS_DIGIT = _build_byte_table(_DIGITS)
_IS_JOINER = _build_byte_table(b"-/" + _DASH_LEAD_BYTE)
_IS_MASK = _build_byte_table(b"*#xX")
_IS_NUMBER_START = _build_byte_table(_DIGITS + b"(+*#" + _DASH_LEAD_BYTE)


def find_candidates(batch: TokenBatch, phrases: Spans, is_number_sign: Array) -> Array:
    """Return a row of text index, start token, end token and type for each candidate, in order.

    The candidates of a text do not depend on the other texts.

    Args:
        batch: The tokens.
        phrases: The occurrences of the cues, and of "@", "www", a scheme or a top-level domain.
        is_number_sign: Whether each cue is a number sign. Any higher label is not a cue.
    """
    return _scan_backward(
        batch.data,
        batch.start_bytes,
        batch.end_bytes,
        batch.separators,
        batch.text_offsets,
        phrases.starts,
        phrases.ends,
        phrases.labels,
        is_number_sign,
    )[::-1]


@compile_kernel()
def _scan_backward(
    data: Array,
    start_bytes: Array,
    end_bytes: Array,
    separators: Array,
    text_offsets: Array,
    phrase_starts: Array,
    phrase_ends: Array,
    phrase_labels: Array,
    is_number_sign: Array,
) -> Array:
    token_count = len(start_bytes)
    # The padding at the end also serves the negative indices.
    first_bytes = np.empty(token_count + 3, np.uint8)
    is_attached, has_digit = np.empty(token_count + 3, np.bool_), np.empty(token_count, np.bool_)
    for token in range(token_count):
        first_bytes[token] = first = data[start_bytes[token]]
        is_attached[token] = separators[token] == _ATTACHED
        has_digit[token] = _IS_DIGIT[first] | _IS_DIGIT[data[end_bytes[token] - 1]]  # as in "nº13"
    for token in range(token_count, token_count + 3):
        first_bytes[token], is_attached[token] = 0, False

    rows = np.empty((token_count + len(phrase_starts), 4), np.int64)
    count, phrase = 0, len(phrase_starts) - 1
    for text_index in range(len(text_offsets) - 2, -1, -1):
        text_start, text_end = text_offsets[text_index], text_offsets[text_index + 1]
        prefix_start = run_end = text_end  # a run is a range of tokens without white space
        run_has_address = False
        for token in range(text_end - 1, text_start - 1, -1):
            if has_digit[token]:
                length = end_bytes[token] - start_bytes[token]
                if _is_formatted(first_bytes, is_attached, token, length, text_start, text_end):
                    prefix_start = token - _MAX_PREFIX_LENGTH
            if token >= prefix_start:
                # A CNPJ or a masked CPF can start with a letter.
                is_group = is_attached[token + 1] and first_bytes[token + 1] in (_PERIOD, _SLASH)
                if is_group or _IS_NUMBER_START[first_bytes[token]]:
                    count = _append_row(rows, count, text_index, token, token + 1, NUMBER)
            if phrase >= 0 and phrase_starts[phrase] == token:
                end, label, phrase = phrase_ends[phrase], phrase_labels[phrase], phrase - 1
                if label >= len(is_number_sign):
                    run_has_address |= is_attached[token] and first_bytes[token - 1] == _PERIOD
                    run_has_address |= is_attached[token + 1] and is_attached[token + 2]
                else:
                    is_cue = False
                    for index in range(end - 1, min(end + _MAX_CUE_DISTANCE, text_end)):
                        is_cue |= has_digit[index]
                    # "nº" is normalized to the frequent word "no".
                    if is_cue and is_number_sign[label]:
                        is_cue = data[start_bytes[token] + 1] != _LETTER_O
                    if is_cue:
                        count = _append_row(rows, count, text_index, token, end, label)
            if not is_attached[token]:
                if run_has_address:
                    count = _append_row(rows, count, text_index, token, run_end, ADDRESS)
                run_end, run_has_address = token, False
    return rows[:count]


@njit(inline="always")
def _is_formatted(
    first_bytes: Array, is_attached: Array, token: int, length: int, text_start: int, text_end: int
) -> bool:
    """Return whether `token`, which has digits, may be part of a number with a known format."""
    third_before = first_bytes[token - 3] * (token - 3 >= text_start)
    before = first_bytes[token - 1] * (token - 1 >= text_start)
    after = first_bytes[token + 1] * (token + 1 < text_end)
    second_after = first_bytes[token + 2] * (token + 2 < text_end)
    is_joined = _IS_JOINER[before] & is_attached[token] | _IS_JOINER[after] & is_attached[token + 1]
    return bool(
        is_joined & ((length > 2) | (third_before == _SLASH))
        | (length > 3) & (first_bytes[token] == _ZERO)
        | (before == _PLUS)
        | (after == _CLOSING_PARENTHESIS) & _IS_DIGIT[second_after]
        | (after == _PERIOD) & _IS_MASK[second_after]
    )


@njit(inline="always")
def _append_row(rows: Array, count: int, text_index: int, start: int, end: int, label: int) -> int:
    rows[count, 0], rows[count, 1], rows[count, 2], rows[count, 3] = text_index, start, end, label
    return count + 1
