"""PAMPO (Rocha et al., 2016): term patterns generate candidates, and POS patterns filter them."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
import regex

from nerlib.errors import NerlibError
from nerlib.lang import Lexicon
from nerlib.rules.regex_timeout import iterate_match_spans
from nerlib.rules.term_matcher import OTHER, SENTENCE_START, TermMatcher
from nerlib.text import Spans, TokenBatch, WordTable
from nerlib.text.normalization import fold_strings
from nerlib.text.tokenizer import Separator
from nerlib.text.words import IS_DECIMAL
from nerlib.utils.arrays import Array, lengths_to_offsets, to_string_array
from nerlib.utils.hashing import compute_fingerprints
from nerlib.utils.jit import compile_kernel
from nerlib.utils.packed_strings import PackedStrings

# Term patterns match one symbol per token. `term_patterns.txt` documents the symbols.
_NAME, _ABBREVIATION, _NUMBER, _HYPHEN = b"NA9-"


class Pampo:
    """Finds unlabeled names.

    Args:
        lexicon: Provides the term patterns, the POS patterns and the word lists.
        pos_labels: The part-of-speech tag of each column of `pos_scores`.

    Raises:
        NerlibError: A pattern is invalid or missing. The methods raise it on a pattern timeout.
    """

    def __init__(self, lexicon: Lexicon, pos_labels: Sequence[str]) -> None:
        pos_patterns = lexicon.get_mapping("pos_patterns")
        term_patterns = lexicon.get_lines("term_patterns")
        try:
            self._term_matcher = TermMatcher("|".join(term_patterns))
            self._clip_pattern = regex.compile(pos_patterns["clip"])
            self._prune_pattern = regex.compile(pos_patterns["prune"])
        except (regex.error, KeyError) as error:
            raise NerlibError(
                f"invalid or missing pattern in term_patterns.txt or pos_patterns.txt: {error!r}"
            ) from None
        self._pos_labels = pos_labels
        stop_terms = PackedStrings.from_arrow(to_string_array(lexicon.get_lines("stop_terms")))
        self._stop_terms = WordTable.from_words(fold_strings(stop_terms).to_arrow().to_pylist())
        self._get_clip_count = lru_cache(maxsize=1 << 14)(self._count_clipped_tokens)
        # Each word has two symbols: one for its lowercase form, and one for its capitalized form.
        symbols = {
            **dict.fromkeys(lexicon.get_words("abbreviations"), "xA"),
            **dict.fromkeys(lexicon.get_words("stop_words"), "xS"),
            **dict.fromkeys(lexicon.get_words("titles"), "tN"),
            **{character: 2 * character for character in "-'.&"},
            "’": "''",
        }
        connectors = lexicon.get_words("connectors")
        symbols |= {word: f"c{symbols.get(word, 'xN')[1]}" for word in connectors}
        self._symbol_pairs = WordTable(
            {word: _pack_symbols(pair) for word, pair in symbols.items()}, _pack_symbols("xN")
        )

    def find_candidates(self, batch: TokenBatch) -> Spans:
        """Return the spans of `batch` that the term patterns match."""
        symbols, token_indices = _encode_tokens(
            self._symbol_pairs.get_values(batch.lower_hashes),
            batch.is_capitalized,
            batch.word_flags,
            batch.word_lengths,
            batch.word_ids,
            batch.separators,
            batch.sentence_offsets,
        )
        starts, ends = (
            token_indices[bounds] for bounds in self._term_matcher.find_matches(symbols)
        )
        return Spans(starts, ends, np.zeros(len(starts), np.int64))[starts < ends]

    def filter_candidates(self, batch: TokenBatch, candidates: Spans, pos_scores: Array) -> Spans:
        """Return `candidates` clipped and pruned by the POS patterns, without the stop terms.

        `pos_scores` has a row for each token of `batch`.
        """
        if not len(candidates):
            return candidates
        scores = pos_scores[candidates.get_token_indices()]
        tag_ids = scores.argmax(axis=1).astype(np.uint8).tobytes()
        bounds = pairwise(lengths_to_offsets(candidates.lengths).tolist())
        starts = candidates.starts + [self._get_clip_count(tag_ids[i:j]) for i, j in bounds]
        spans = Spans(starts, candidates.ends, candidates.labels)[starts < candidates.ends]
        if not len(spans):
            return spans
        terms = fold_strings(batch.pack_surface_forms(spans.starts, spans.ends))
        return spans[~self._stop_terms.contains(compute_fingerprints(terms))]

    def _count_clipped_tokens(self, tag_ids: bytes) -> int:
        """Return how many leading tokens to remove from a candidate: all, if it is pruned."""
        tags = "".join(f"{self._pos_labels[tag_id]} " for tag_id in tag_ids)
        clip_end = _match_prefix(self._clip_pattern, tags) or 0
        is_pruned = _match_prefix(self._prune_pattern, tags[clip_end:]) is not None
        return len(tag_ids) if is_pruned else tags.count(" ", 0, clip_end)


def _pack_symbols(pair: str) -> int:
    return int.from_bytes(pair.encode(), "little")


@compile_kernel()
def _encode_tokens(
    symbol_pairs: Array,
    is_capitalized: Array,
    word_flags: Array,
    word_lengths: Array,
    word_ids: Array,
    separators: Array,
    sentence_offsets: Array,
) -> tuple[Array, Array]:
    """Return the tokens' symbols and, for each symbol, the number of tokens before it.

    `SENTENCE_START` precedes each sentence and follows the last one.
    """
    word_symbols = np.empty(len(symbol_pairs), np.uint8)
    for word, pair in enumerate(symbol_pairs):
        symbol = pair >> 8 if is_capitalized[word] else pair & 0xFF
        if symbol == _NAME and word_lengths[word] == 1:
            symbol = _ABBREVIATION
        word_symbols[word] = _NUMBER if word_flags[word] & IS_DECIMAL else symbol
    symbols = np.full(len(word_ids) + len(sentence_offsets), SENTENCE_START, np.uint8)
    token_indices = np.full(len(symbols) + 1, len(word_ids), np.int64)
    for sentence in range(len(sentence_offsets) - 1):
        token_indices[sentence_offsets[sentence] + sentence] = sentence_offsets[sentence]
        for token in range(sentence_offsets[sentence], sentence_offsets[sentence + 1]):
            symbol = word_symbols[word_ids[token]]
            is_dash = symbol == _HYPHEN and separators[token] != Separator.NONE.value
            symbols[token + sentence + 1] = OTHER if is_dash else symbol
            token_indices[token + sentence + 1] = token
    return symbols, token_indices


def _match_prefix(pattern: regex.Pattern, text: str) -> int | None:
    """Return the length of the match of `pattern` at the start of `text`, or None."""
    (matches,) = iterate_match_spans(pattern, [text])
    return next((end for start, end in matches if start == 0), None)
