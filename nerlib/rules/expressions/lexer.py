"""Splits a batch into lexemes: lexicon phrases, numerals, other subtokens and sentence breaks."""

import re
from collections import defaultdict
from functools import lru_cache

import numpy as np

from nerlib.rules.expressions import shapes
from nerlib.rules.expressions.cell_boundaries import BreakFinder
from nerlib.rules.expressions.lexemes import Lexemes
from nerlib.rules.expressions.matcher import Matcher
from nerlib.rules.expressions.subtokens import Subtokens
from nerlib.rules.expressions.symbols import BREAK_TYPE_ID
from nerlib.rules.expressions.term_index import TermIndex
from nerlib.rules.expressions.values.numerals import parse_numeral
from nerlib.text import Spans, TokenBatch
from nerlib.text.characters import UNCASED, decode_character, get_character_classes
from nerlib.text.phrase_matcher import PhraseMatcher
from nerlib.text.words import WordTable
from nerlib.utils.arrays import Array, to_string_array
from nerlib.utils.hashing import compute_fingerprints
from nerlib.utils.jit import compile_kernel
from nerlib.utils.packed_strings import PackedStrings

# The classes of a word without a shape, in the order of their type IDs.
_PLAIN_CLASS_SETS = shapes.NO_CLASSES, shapes.WORD, shapes.PLURAL
_OTHER_TYPE_ID, _WORD_TYPE_ID, _PLURAL_TYPE_ID = range(BREAK_TYPE_ID + 1, BREAK_TYPE_ID + 4)
_MAX_FIGURE_LENGTH, _MAX_ROMAN_LENGTH, _MIN_PLURAL_LENGTH = 40, 15, 4  # in bytes
_PLURAL_ENDING = ord("s")
_UNLISTED = -1
_FIGURE, _ROMAN, _LETTER, _LEAD_BYTE, _CONTINUATION_BYTE = 1, 2, 4, 8, 16
_BYTE_CLASSES = np.array(
    [
        _FIGURE * (byte in b"0123456789.,")
        | _ROMAN * (byte in b"ivxlcdm")
        | _LETTER * bytes([byte]).islower()
        | _LEAD_BYTE * (byte >= 0xC0)
        | _CONTINUATION_BYTE * (0x80 <= byte < 0xC0)
        for byte in range(256)
    ],
    np.uint8,
)


class Lexer:
    """Assigns one type ID to each distinct set of classes, from shapes and from `term_index`."""

    def __init__(self, term_index: TermIndex) -> None:
        self._term_index, keys = term_index, [*term_index.classes]
        class_sets = [*dict.fromkeys([shapes.BREAK, *_PLAIN_CLASS_SETS, *shapes.list_class_sets()])]
        self._type_ids = {classes: index for index, classes in enumerate(class_sets, BREAK_TYPE_ID)}
        self._get_shape_type_id = lru_cache(maxsize=1 << 15)(self._classify_shape)
        self._get_numeral_type_id = lru_cache(maxsize=1 << 14)(self._classify_numeral)
        self._break_finder = BreakFinder()
        key_type_ids = np.full(len(keys), _UNLISTED, np.int32)
        self._classify_unlisted(PackedStrings.from_arrow(to_string_array(keys)), key_type_ids)
        type_id_by_key = {
            key: self._type_ids.setdefault(
                class_sets[type_id - BREAK_TYPE_ID] | term_index.classes[key],
                BREAK_TYPE_ID + len(self._type_ids),
            )
            for key, type_id in zip(keys, key_type_ids.tolist(), strict=True)
        }
        self._listed_words = WordTable(type_id_by_key, _UNLISTED)
        phrases = [key for key in keys if " " in key]
        self._phrase_matcher = PhraseMatcher(map(str.split, phrases))
        self._phrase_type_ids = np.array([type_id_by_key[key] for key in phrases], np.int64)

    def group_type_ids_by_class(self) -> dict[str, list[int]]:
        """Return the type IDs that belong to each class. `ANY` has all but the sentence break."""
        members = defaultdict(list)
        for classes, type_id in self._type_ids.items():
            for name in classes if classes == shapes.BREAK else ("ANY", *classes):
                members[name].append(type_id)
        return dict(members)

    def split_lexemes(self, batch: TokenBatch, numeral_matcher: Matcher) -> Lexemes:
        """Return the lexemes of `batch`. Each match of `numeral_matcher` becomes one lexeme."""
        follows_break = self._break_finder.find_breaks(batch)
        subtokens = Subtokens.from_batch(batch, follows_break)
        word_hashes = compute_fingerprints(subtokens.words)
        type_ids = self._listed_words.get_values(word_hashes)
        self._classify_unlisted(subtokens.words, type_ids)
        matches = self._phrase_matcher.find_matches(
            word_hashes, subtokens.word_ids, subtokens.interrupts_phrase
        )
        phrases = Spans(matches.starts, matches.ends, self._phrase_type_ids[matches.labels])
        lexemes = Lexemes.from_subtokens(
            subtokens, type_ids, phrases, follows_break, batch.text_offsets
        )
        return self._merge_numerals(lexemes, numeral_matcher)

    def _classify_unlisted(self, words: PackedStrings, type_ids: Array) -> None:
        """Replace each `_UNLISTED` in `type_ids` with the type that its word has by its shape."""
        data, offsets = words
        shaped = _classify_plain_words(data, offsets, get_character_classes(data), type_ids)
        if shaped.size:
            content = data.tobytes()
            indices, starts, ends = shaped.T
            bounds = zip(starts.tolist(), ends.tolist(), strict=True)
            type_ids[indices] = [self._get_shape_type_id(content[i:j]) for i, j in bounds]

    def _classify_shape(self, word: bytes) -> int:
        return self._type_ids[shapes.classify_shape(word.decode())]

    def _merge_numerals(self, lexemes: Lexemes, numeral_matcher: Matcher) -> Lexemes:
        rows = numeral_matcher.find_matches(lexemes.symbols).rows
        if len(rows):
            rows = rows[rows[:, 1] - rows[:, 0] > 1]
        if not len(rows):
            return lexemes
        type_ids = [*map(self._get_numeral_type_id, lexemes.get_texts(rows))]
        return lexemes.merge_ranges(rows, np.array(type_ids))

    def _classify_numeral(self, numeral: str) -> int:
        classes = shapes.SCALED
        if numeral[0].isdigit() and numeral[-1].isdigit() and not re.search("[a-z]", numeral):
            classes = shapes.DECIMAL if "," in numeral else shapes.ARABIC
        elif not re.search(r"\d", numeral):
            value = parse_numeral(numeral, self._term_index).value
            classes = classes if value is None else shapes.classify_spelled_numeral(value)
        return self._type_ids[classes]


@compile_kernel()
def _classify_plain_words(data: Array, offsets: Array, classes: Array, type_ids: Array) -> Array:
    """Give each unlisted word a plain type, unless it is a figure, one letter or Roman digits.

    Return a row of index, start offset and end offset for each of those.
    """
    shaped, count = np.empty((len(type_ids), 3), np.int64), 0
    for word in range(len(type_ids)):
        if type_ids[word] != _UNLISTED:
            continue
        start, end = offsets[word], offsets[word + 1]
        common_classes, is_alphabetic = _FIGURE | _ROMAN | _LETTER, start < end
        for offset in range(start, end):
            byte_classes = _BYTE_CLASSES[data[offset]]
            common_classes &= byte_classes
            if byte_classes & _LEAD_BYTE:
                is_alphabetic &= decode_character(data, offset, classes)[1] <= UNCASED
            else:
                is_alphabetic &= byte_classes & (_LETTER | _CONTINUATION_BYTE) != 0
        if (
            (common_classes & _FIGURE and end - start <= _MAX_FIGURE_LENGTH)
            or (common_classes & _ROMAN and end - start <= _MAX_ROMAN_LENGTH)
            or (common_classes & _LETTER and end - start == 1)
        ):
            shaped[count, 0], shaped[count, 1], shaped[count, 2] = word, start, end
            count += 1
        elif not is_alphabetic:
            type_ids[word] = _OTHER_TYPE_ID
        elif end - start >= _MIN_PLURAL_LENGTH and data[end - 1] == _PLURAL_ENDING:
            type_ids[word] = _PLURAL_TYPE_ID
        else:
            type_ids[word] = _WORD_TYPE_ID
    return shaped[:count]
