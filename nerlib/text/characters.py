"""The character classes of the tokenizer, and UTF-8 decoding for compiled code."""

import unicodedata
from functools import cache

import numpy as np
from numba import njit

from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

# The classes up to DIGIT are alphanumeric.
LOWER, UPPER, UNCASED, DIGIT, MARK, INVISIBLE, SPACE, NEWLINE, PARAGRAPH, SYMBOL = range(10)
_CLASS_BY_CATEGORY = {
    **dict.fromkeys(["Lu", "Lt"], UPPER),
    **dict.fromkeys(["Lm", "Lo", "Nl"], UNCASED),
    **dict.fromkeys(["Mn", "Mc", "Me"], MARK),
    **dict.fromkeys(["Zs", "Cc"], SPACE),
    "Ll": LOWER,
    "Nd": DIGIT,
    "Cf": INVISIBLE,
    "Zl": NEWLINE,
    "Zp": PARAGRAPH,
}
_FIRST_CJK_CODE, _FIRST_CJK_LEAD_BYTE = 0x3000, 0xE3
_FIRST_RARE_IDEOGRAPH = 0x20000


def get_character_classes(data: Array) -> Array:
    """Return a table with the class of each code point that the UTF-8 bytes `data` can contain.

    The last entry applies to all higher code points. Most text needs only the small table, which
    takes a tenth of the time to build.
    """
    is_small = _find_max_byte(data) < _FIRST_CJK_LEAD_BYTE
    return _build_class_table(_FIRST_CJK_CODE if is_small else _FIRST_RARE_IDEOGRAPH)


@njit(forceinline=True)
def decode_character(data: Array, offset: int, classes: Array) -> tuple[int, int, int]:
    """Return the code point at `offset` in `data`, its class and its width in bytes."""
    code: int = np.int64(data[offset])  # type: ignore[assignment]
    if code < 0x80:
        return code, classes[code], 1
    width = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    code &= 0xFF >> (width + 1)
    for index in range(1, width):
        code = code << 6 | data[offset + index] & 0x3F
    return code, classes[min(code, len(classes) - 1)], width


@compile_kernel()
def _find_max_byte(data: Array) -> np.uint8:
    """Return `data.max(initial=0)`, at a fraction of its overhead per call."""
    max_byte = np.uint8(0)
    for offset in range(len(data)):
        max_byte = max(max_byte, data[offset])
    return max_byte


@cache
def _build_class_table(max_code: int) -> Array:
    categories = map(unicodedata.category, map(chr, range(max_code + 1)))
    classes = np.array([_CLASS_BY_CATEGORY.get(name, SYMBOL) for name in categories], np.uint8)
    classes[[ord("\n"), ord("\r")]] = NEWLINE
    classes[ord("\u200b")] = SPACE
    return classes
