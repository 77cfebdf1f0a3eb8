"""A batch of tokenized texts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa

from nerlib.lang import PORTUGUESE, Lexicon
from nerlib.text.characters import get_character_classes
from nerlib.text.normalization import lowercase_strings, normalize_strings
from nerlib.text.sentences import split_sentences
from nerlib.text.spans import Spans
from nerlib.text.tokenizer import scan_tokens
from nerlib.text.words import compute_word_features
from nerlib.utils.arrays import (
    Array,
    expand_ranges,
    find_segment_ids,
    get_utf8_buffers,
    lengths_to_offsets,
    split_into_batches,
    to_string_array,
)
from nerlib.utils.hashing import compute_fingerprints, encode_byte_ranges
from nerlib.utils.packed_strings import PackedStrings


@dataclass(frozen=True)
class TokenBatch:
    """The concatenated tokens of several texts. A word is a distinct token, or type."""

    data: Array  # the texts' UTF-8 bytes
    packed_words: PackedStrings  # normalized
    packed_lower_words: PackedStrings
    word_hashes: Array  # per word, its fingerprint, which a `WordTable` looks up
    lower_hashes: Array  # likewise for `lower_words`
    word_flags: Array  # per word, the bits of `nerlib.text.words`, such as `IS_LOWER`
    word_lengths: Array  # per word, in characters
    word_ids: Array  # per token, its index in `words`
    separators: Array  # per token, the `Separator` before it
    start_bytes: Array  # per token, its offset in `data`
    end_bytes: Array
    start_chars: Array  # per token, its offset in code points from the start of its text
    end_chars: Array
    sentence_offsets: Array  # sentence i has the tokens offsets[i]:offsets[i + 1]
    text_offsets: Array  # likewise for text i

    def __len__(self) -> int:
        return len(self.word_ids)

    @cached_property
    def words(self) -> pa.LargeStringArray:
        """`packed_words` in Arrow."""
        return self.packed_words.to_arrow()

    @cached_property
    def lower_words(self) -> pa.LargeStringArray:
        """`packed_lower_words` in Arrow."""
        return self.packed_lower_words.to_arrow()

    @cached_property
    def is_capitalized(self) -> Array:
        """Whether each of `words` contains an uppercase letter."""
        return self.word_hashes != self.lower_hashes

    @cached_property
    def sentences(self) -> Spans:
        """One span per sentence, with label 0."""
        starts, ends = self.sentence_offsets[:-1], self.sentence_offsets[1:]
        return Spans(starts, ends, np.zeros(len(starts), np.int64))

    def get_lower_hashes(self, token_indices: Array) -> Array:
        """Return the fingerprint of the lowercase form of each of `token_indices`."""
        return self.lower_hashes[self.word_ids[token_indices]]

    def get_text_indices(self, token_indices: Array) -> Array:
        """Return the index of the text that contains each of `token_indices`."""
        return find_segment_ids(self.text_offsets, token_indices)

    def get_sentence_indices(self, token_indices: Array) -> Array:
        """Return the index of the sentence that contains each of `token_indices`."""
        return find_segment_ids(self.sentence_offsets, token_indices)

    def get_surface_forms(self, starts: Array, ends: Array) -> pa.LargeStringArray:
        """Return the original text of each token range `starts[i]:ends[i]`."""
        return self.pack_surface_forms(starts, ends).to_arrow()

    def pack_surface_forms(self, starts: Array, ends: Array) -> PackedStrings:
        """Return the strings of `get_surface_forms`, for a kernel."""
        return PackedStrings.from_ranges(
            self.data, self.start_bytes[starts], self.end_bytes[ends - 1]
        )

    def group_by_sentence(self, spans: Spans, target_token_count: int) -> list[slice]:
        """Return slices of `spans` of about `target_token_count` tokens, splitting no sentence."""
        if len(spans) and len(self) <= target_token_count:
            return [slice(0, len(spans))]
        if len(groups := split_into_batches(spans.lengths, target_token_count)) < 2:
            return groups
        sentence_indices = self.get_sentence_indices(spans.starts)
        first_sentences = [sentence_indices[group.start] for group in groups]
        group_starts = np.searchsorted(sentence_indices, first_sentences)
        bounds = np.unique([*group_starts, len(spans)]).tolist()
        return [slice(start, end) for start, end in pairwise(bounds)]

    def select(self, spans: Spans) -> tuple[TokenBatch, Array]:
        """Return a batch whose sentences are `spans`, and its tokens' indices in this batch.

        The two batches have the same `words`.
        """
        token_indices = expand_ranges(spans.starts, spans.ends)
        selection = replace(
            self,
            word_ids=self.word_ids[token_indices],
            separators=self.separators[token_indices],
            start_bytes=self.start_bytes[token_indices],
            end_bytes=self.end_bytes[token_indices],
            start_chars=self.start_chars[token_indices],
            end_chars=self.end_chars[token_indices],
            sentence_offsets=lengths_to_offsets(spans.lengths),
            text_offsets=token_indices.searchsorted(self.text_offsets),
        )
        return selection, token_indices

    def drop_unused_words(self) -> TokenBatch:
        """Return this batch without the words that none of its tokens has."""
        used_ids, word_ids = np.unique(self.word_ids, return_inverse=True)
        return replace(
            self,
            packed_words=self.packed_words.take(used_ids),
            packed_lower_words=self.packed_lower_words.take(used_ids),
            word_hashes=self.word_hashes[used_ids],
            lower_hashes=self.lower_hashes[used_ids],
            word_flags=self.word_flags[used_ids],
            word_lengths=self.word_lengths[used_ids],
            word_ids=word_ids,
        )


def tokenize(texts: Iterable[str | None], lexicon: Lexicon = PORTUGUESE) -> TokenBatch:
    """Split texts into tokens and sentences.

    Args:
        texts: Any column of strings. None is an empty text.
        lexicon: Provides the abbreviations, months and units that sentence splitting uses.

    Returns:
        The tokens of all the texts, with their offsets.

    Raises:
        TypeError: An item of `texts` is neither a string nor None.
    """
    data, byte_offsets = get_utf8_buffers(to_string_array(texts))
    byte_ranges, char_ranges, separators, text_offsets = scan_tokens(
        data, byte_offsets, get_character_classes(data[byte_offsets[0] : byte_offsets[-1]])
    )
    start_bytes, end_bytes = byte_ranges
    word_ids, first_tokens = encode_byte_ranges(data, start_bytes, end_bytes)
    words = PackedStrings.from_ranges(data, start_bytes[first_tokens], end_bytes[first_tokens])
    words = normalize_strings(words)
    lower_words = lowercase_strings(words)
    lower_hashes = compute_fingerprints(lower_words)
    word_flags, word_lengths = compute_word_features(words)
    return TokenBatch(
        data=data,
        packed_words=words,
        packed_lower_words=lower_words,
        word_hashes=compute_fingerprints(words),
        lower_hashes=lower_hashes,
        word_flags=word_flags,
        word_lengths=word_lengths,
        word_ids=word_ids,
        separators=separators,
        start_bytes=start_bytes,
        end_bytes=end_bytes,
        start_chars=char_ranges[0],
        end_chars=char_ranges[1],
        sentence_offsets=split_sentences(
            lower_hashes, word_flags, word_lengths, word_ids, separators, text_offsets, lexicon
        ),
        text_offsets=text_offsets,
    )
