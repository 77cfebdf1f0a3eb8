"""Unicode and whitespace normalization, lowercasing and accent removal."""

import re
import unicodedata

import numpy as np
import pyarrow.compute as pc
import regex

from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel
from nerlib.utils.packed_strings import PackedStrings

_COMBINING_ACCENT = re.compile("[\u0300-\u036f]")
_REPLACEMENTS = [
    (r"-[\r\n]+(\p{Ll})", r"\1"),  # a word hyphenated at a line break
    (r"(?:(-)|\xad)[\r\n]+", r"\1"),
    (r"[\p{Z}\p{Cc}\u200b]+", " "),
    (r"\p{Cf}", ""),
]
_SPACE, _TILDE, _UPPER_A, _UPPER_Z = b" ~AZ"
_A_GRAVE, _TIMES_SIGN, _THORN = "À×Þ".encode()[1::2]  # the second byte of each
_ACCENTED_LEAD_BYTE = 0xC3  # of the characters from "À" to "ÿ"
_PUNCTUATION_PREFIX = (0xE2, 0x80)  # of the dashes and the curly quotation marks
_CASE_BIT = 0x20


def normalize_strings(strings: PackedStrings) -> PackedStrings:
    """Return `strings` in NFKC, with hyphenated line breaks joined and whitespace collapsed."""
    data, offsets = strings
    indices = _find_unusual_strings(data, offsets)
    if not len(indices):
        return strings
    content = bytearray(data.data)
    starts, ends = offsets[:-1].copy(), offsets[1:].copy()
    for index in indices.tolist():
        original = content[starts[index] : ends[index]].decode()
        if (normalized := _normalize_string(original)) != original:
            starts[index] = len(content)
            content += normalized.encode()
            ends[index] = len(content)
    return PackedStrings.from_ranges(np.frombuffer(bytes(content), np.uint8), starts, ends)


def lowercase_strings(strings: PackedStrings) -> PackedStrings:
    """Return `strings` in lowercase, by Unicode's simple case mapping."""
    data = strings.data.copy()
    if _lowercase_latin(data):  # on a few strings, Arrow's overhead exceeds the work
        return PackedStrings(data, strings.offsets)
    return PackedStrings.from_arrow(pc.utf8_lower(strings.to_arrow()))


def fold_strings(strings: PackedStrings) -> PackedStrings:
    """Return `strings` normalized and in lowercase."""
    return lowercase_strings(normalize_strings(strings))


def strip_accents(text: str) -> str:
    """Return `text` in NFD, without its combining accents."""
    return _COMBINING_ACCENT.sub("", unicodedata.normalize("NFD", text))


def _normalize_string(text: str) -> str:
    if not text.isprintable() or "  " in text:
        for pattern, replacement in _REPLACEMENTS:
            text = regex.sub(pattern, replacement, text)
    return unicodedata.normalize("NFKC", text)


@compile_kernel()
def _find_unusual_strings(data: Array, offsets: Array) -> Array:
    """Return the indices of the strings that are not just ASCII, "À" to "ÿ" and single spaces."""
    indices, count = np.empty(len(offsets), np.int64), 0
    for index in range(len(offsets) - 1):
        previous = 0
        for offset in range(offsets[index], offsets[index + 1]):
            byte = data[offset]
            is_accented = byte == _ACCENTED_LEAD_BYTE or previous == _ACCENTED_LEAD_BYTE
            is_usual = is_accented or _SPACE <= byte <= _TILDE
            if not is_usual or byte == previous == _SPACE:
                indices[count], count = index, count + 1
                break
            previous = byte
    return indices[:count]


@compile_kernel()
def _lowercase_latin(data: Array) -> bool:
    """Lowercase `data` in place. Return False at a character that is not Latin-1 or punctuation."""
    previous = 0
    for offset in range(len(data)):
        byte = data[offset]
        if previous == _ACCENTED_LEAD_BYTE:
            if _A_GRAVE <= byte <= _THORN and byte != _TIMES_SIGN:
                data[offset] |= _CASE_BIT
        elif _UPPER_A <= byte <= _UPPER_Z:
            data[offset] |= _CASE_BIT
        elif previous > _ACCENTED_LEAD_BYTE and (previous, byte) != _PUNCTUATION_PREFIX:
            return False
        previous = byte
    return True
