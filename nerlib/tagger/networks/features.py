"""The word features of `BiLstmCnnCrf`: embedding indices, computed once per distinct word."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from nerlib.text import TokenBatch
from nerlib.text.words import IS_DECIMAL, IS_LOWER, IS_TITLE, IS_UPPER, compute_word_features
from nerlib.utils.arrays import Array
from nerlib.utils.hashing import hash_strings
from nerlib.utils.jit import compile_kernel
from nerlib.utils.packed_strings import PackedStrings

SPELLING_BYTES = 16
BUCKET_COUNT = 1 << 16
RARITY_LEVELS = 42  # a level is 2 * log2(frequency rank); the last is for unknown words
UNK_INDEX = 0
_SHAPE_FLAGS = (IS_LOWER, IS_UPPER, IS_TITLE, IS_DECIMAL)
# One embedding table holds the lowercase rarity, the cased rarity, their difference and the shape.
_TRAIT_SIZES = (RARITY_LEVELS, RARITY_LEVELS, 2 * RARITY_LEVELS, 1 << len(_SHAPE_FLAGS))
_TRAIT_OFFSETS = np.cumsum((0, *_TRAIT_SIZES[:-1]))
TRAIT_COUNT = sum(_TRAIT_SIZES)


class WordFeatures(NamedTuple):
    """Indices into the word encoder's embedding tables, with a row per word."""

    spelling: Array  # the first and the last bytes
    buckets: Array  # two hashes of the lowercase form
    vector_rows: Array  # the pretrained vectors of the lowercase and the cased form
    traits: Array  # frequency and word shape

    def take(self, rows: Array | slice) -> WordFeatures:
        """Return the features of the words at `rows`."""
        return WordFeatures(*(column[rows] for column in self))


@dataclass(frozen=True)
class Vocabulary:
    """The pretrained words, keyed by the hash of their lowercase form.

    `vector_rows` and `rarities` have a column for the lowercase form and one for the cased form.
    The network gets both, so it also recognizes names in uppercase or lowercase text.
    The field names are stored in the weights file.
    """

    hashes: Array  # sorted
    vector_rows: Array
    rarities: Array

    def featurize(
        self, words: pa.LargeStringArray, lower_words: pa.LargeStringArray
    ) -> WordFeatures:
        """Return the features of `words`, whose lowercase forms are `lower_words`."""
        packed_words = PackedStrings.from_arrow(words)
        flags, _ = compute_word_features(packed_words)
        return self._featurize(
            packed_words, np.arange(len(words)), hash_strings(lower_words), flags
        )

    def featurize_selection(self, batch: TokenBatch, word_ids: Array) -> WordFeatures:
        """Return the features of `word_ids`, which index the words of `batch`."""
        hashes = hash_strings(batch.packed_lower_words)[word_ids]
        return self._featurize(batch.packed_words, word_ids, hashes, batch.word_flags[word_ids])

    def _featurize(
        self, words: PackedStrings, word_ids: Array, hashes: Array, flags: Array
    ) -> WordFeatures:
        entries = self.hashes.searchsorted(hashes)
        return WordFeatures(
            _extract_affix_bytes(*words, word_ids),
            *_index_embeddings(
                hashes, flags, entries, self.hashes, self.vector_rows, self.rarities
            ),
        )


@compile_kernel()
def _extract_affix_bytes(data: Array, offsets: Array, word_ids: Array) -> Array:
    spelling = np.empty((len(word_ids), SPELLING_BYTES), np.int32)
    for word in range(len(word_ids)):
        start, end = offsets[word_ids[word]], offsets[word_ids[word] + 1]
        for index in range(SPELLING_BYTES // 2):
            is_inside = index < end - start
            spelling[word, index] = data[start + index] if is_inside else 0
            spelling[word, SPELLING_BYTES - 1 - index] = data[end - 1 - index] if is_inside else 0
    return spelling


@compile_kernel()
def _index_embeddings(
    hashes: Array,
    flags: Array,
    entries: Array,
    known_hashes: Array,
    known_vector_rows: Array,
    known_rarities: Array,
) -> tuple[Array, Array, Array]:
    """Return the buckets, the vector rows and the traits of the words with `hashes` and `flags`.

    `entries` are the indices at which `hashes` sort into the vocabulary, the other arguments.
    """
    buckets = np.empty((len(hashes), 2), np.int32)
    vector_rows = np.empty((len(hashes), 2), np.int32)
    traits = np.empty((len(hashes), len(_TRAIT_SIZES)), np.int32)
    for word in range(len(hashes)):
        entry = entries[word]
        is_known = entry < len(known_hashes) and known_hashes[entry] == hashes[word]
        buckets[word, 0], buckets[word, 1] = divmod(hashes[word], BUCKET_COUNT)
        for form in range(2):
            vector_rows[word, form] = known_vector_rows[entry, form] if is_known else UNK_INDEX
            traits[word, form] = known_rarities[entry, form] if is_known else RARITY_LEVELS - 1
        traits[word, 2] = traits[word, 0] - traits[word, 1] + RARITY_LEVELS
        traits[word, 3] = 0
        for bit, flag in enumerate(_SHAPE_FLAGS):
            traits[word, 3] |= (flags[word] & flag != 0) << bit
        for trait, offset in enumerate(_TRAIT_OFFSETS):
            traits[word, trait] += offset
    return buckets, vector_rows, traits
