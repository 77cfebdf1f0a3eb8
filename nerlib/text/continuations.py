"""Finds the periods and blank lines that lie inside a date or a number."""

import re
from functools import lru_cache

import numpy as np

from nerlib.lang import Lexicon
from nerlib.text.tokenizer import Separator
from nerlib.text.words import IS_DECIMAL, IS_LOWER, STARTS_WITH_DIGIT, WordTable
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

# A candidate token, the four before it and the one after it are each encoded as one letter.
_DAY, _YEAR, _DIGITS = b"DYF"  # a two-digit year counts as a day
_SHORT_MONTH, _MONTH, _NUMERAL, _UNIT = b"SMNU"
_CONNECTOR, _PREPOSITION, _WORD = b"LPW"
_OUTSIDE = ord("$")  # a token of another text
_TOKENS_BEFORE, _CONTEXT_LENGTH = 4, 6
# "Mar" and "dez" are also words, so only a day before them or a year after them makes a date.
_ABBREVIATED_DATE = re.compile(rb"(?:.D|D[L./-])S\.[DY].|.[P,/(-]S\.Y.|..S\.Y[$.,;:)]")
_WRAPPED_NUMBER = re.compile(rb"...[NSDYF][NSUL].|..[NSDYF]L[NSUM].|...ML.|..MLY.")


def find_continuations(
    lower_hashes: Array,
    word_flags: Array,
    word_ids: Array,
    separators: Array,
    text_offsets: Array,
    lexicon: Lexicon,
) -> list[int]:
    """Return the indices of the tokens that continue the date or number before them.

    These are the year in "10 dez. 2021", and "mil" after "oitocentos" and a blank line, as in
    text from a PDF. `lexicon` provides the months, numerals and units. The other arguments are
    the fields of `TokenBatch`.
    """
    word_codes = _build_code_table(lexicon).get_values(lower_hashes)
    candidates, contexts = _encode_contexts(
        word_codes, word_flags, word_ids, separators, text_offsets
    )
    return [
        index
        for index, context in zip(candidates.tolist(), contexts, strict=True)
        if (
            _WRAPPED_NUMBER if separators[index] == Separator.PARAGRAPH.value else _ABBREVIATED_DATE
        ).fullmatch(context.tobytes())
    ]


@compile_kernel()
def _encode_contexts(
    word_codes: Array, word_flags: Array, word_ids: Array, separators: Array, text_offsets: Array
) -> tuple[Array, Array]:
    """Return the tokens that may continue a date or a number, and the letters of their contexts."""
    candidates, count = np.empty(len(word_ids), np.int64), 0
    contexts = np.empty((len(word_ids), _CONTEXT_LENGTH), np.uint8)
    for text_index in range(len(text_offsets) - 1):
        start, end = text_offsets[text_index], text_offsets[text_index + 1]
        for index in range(start + 1, end):
            if separators[index] == Separator.PARAGRAPH.value:
                is_candidate = word_flags[word_ids[index]] & (IS_LOWER | IS_DECIMAL) != 0
            else:
                is_candidate = index >= 2 and word_codes[word_ids[index - 2]] == _SHORT_MONTH
            if not is_candidate:
                continue
            for column in range(_CONTEXT_LENGTH):
                token, code = index - _TOKENS_BEFORE + column, _OUTSIDE
                if start <= token < end:
                    code = word_codes[word_ids[token]]
                    if code == _WORD and word_flags[word_ids[token]] & STARTS_WITH_DIGIT:
                        code = _DIGITS
                contexts[count, column] = code
            candidates[count], count = index, count + 1
    return candidates[:count], contexts[:count]


@lru_cache(maxsize=8)
def _build_code_table(lexicon: Lexicon) -> WordTable:
    """Return the letter that encodes each known word."""
    months = [line.split() for line in lexicon.get_lines("months")]
    units = [
        *lexicon.get_terms("currencies"),
        *lexicon.get_terms("durations"),
        *lexicon.get_terms("units"),
    ]
    codes = {
        **dict.fromkeys((unit for unit in units if len(unit) > 2), _UNIT),
        **dict.fromkeys(lexicon.get_terms("numerals"), _NUMERAL),
        **{spellings[0]: _MONTH for spellings in months},
        **{word: _SHORT_MONTH for spellings in months for word in spellings[1:2]},
        **{f"{day:0{width}}": _DAY for day in range(100) for width in (1, 2)},
        **dict.fromkeys(["1o", "1º"], _DAY),
        **{str(year): _YEAR for year in range(1000, 2100)},
        **dict.fromkeys(["de", "e"], _CONNECTOR),
        **dict.fromkeys(["em", "desde", "até", "entre"], _PREPOSITION),
        **{mark: ord(mark) for mark in ".,;:/-()"},
    }
    return WordTable(codes, _WORD)
