"""Selects the token windows that can contain a name, so that the network skips the other text."""

import numpy as np

from nerlib.text import Spans, TokenBatch
from nerlib.text.words import HAS_DIGIT, IS_ALPHA
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

# Portuguese prose capitalizes about 10% of the tokens that do not start a sentence.
_MIN_CAPITALIZED_FRACTION = 0.005


def select_inference_windows(
    batch: TokenBatch, candidates: Spans, margin: int, *, include_numbers: bool = False
) -> Spans:
    """Return the windows of `batch` within `margin` tokens of one of `candidates`.

    With `include_numbers`, a token that has a digit counts as a candidate. A sentence is selected
    whole if its casing is unreliable: its first word is in lowercase, or its text capitalizes
    almost nothing.
    """
    is_seed = _find_seeds(
        candidates.starts,
        candidates.ends,
        HAS_DIGIT if include_numbers else 0,
        batch.word_ids,
        batch.word_flags,
        batch.is_capitalized,
        batch.sentence_offsets,
        batch.text_offsets,
    )
    return Spans(*_expand_seeds(is_seed, batch.sentence_offsets, margin))


def find_truncated_sentences(
    batch: TokenBatch, windows: Spans, starts: Array, ends: Array
) -> Array:
    """Return the indices of the sentences of `batch` in which `windows` may have truncated a span.

    Such a span, from `starts` to `ends`, touches a window boundary that is inside its sentence.
    """
    is_boundary = find_inner_boundaries(batch, windows)
    truncated_starts = starts[is_boundary[starts] | is_boundary[ends]]
    if not len(truncated_starts):
        return truncated_starts
    return np.unique(batch.get_sentence_indices(truncated_starts))


def find_inner_boundaries(batch: TokenBatch, windows: Spans) -> Array:
    """Return whether each token offset of `batch` bounds one of `windows` but no sentence."""
    is_boundary = np.zeros(len(batch) + 1, bool)
    is_boundary[windows.starts] = is_boundary[windows.ends] = True
    is_boundary[batch.sentence_offsets] = False
    return is_boundary


@compile_kernel()
def _find_seeds(
    candidate_starts: Array,
    candidate_ends: Array,
    seed_flags: int,
    word_ids: Array,
    word_flags: Array,
    is_capitalized: Array,
    sentence_offsets: Array,
    text_offsets: Array,
) -> Array:
    """Return which tokens are in a candidate or an unreliable sentence, or have `seed_flags`."""
    is_seed = np.empty(len(word_ids), np.bool_)
    for token, word in enumerate(word_ids):
        is_seed[token] = word_flags[word] & seed_flags != 0
    for candidate, start in enumerate(candidate_starts):
        is_seed[start : candidate_ends[candidate]] = True
    sentence = 0
    for text_index in range(len(text_offsets) - 1):
        text_start, text_end = text_offsets[text_index], text_offsets[text_index + 1]
        capital_count = 0
        while sentence_offsets[sentence] < text_end:
            start, end = sentence_offsets[sentence], sentence_offsets[sentence + 1]
            first_word = start  # after any quotation mark, dash or number
            while first_word + 1 < end and not (
                is_capitalized[word_ids[first_word]] or word_flags[word_ids[first_word]] & IS_ALPHA
            ):
                first_word += 1
            if not is_capitalized[word_ids[first_word]]:
                is_seed[start:end] = True
            for token in range(first_word + 1, end):
                capital_count += is_capitalized[word_ids[token]]
            sentence += 1
        if capital_count <= _MIN_CAPITALIZED_FRACTION * (text_end - text_start):
            is_seed[text_start:text_end] = True
    return is_seed


@compile_kernel()
def _expand_seeds(
    is_seed: Array, sentence_offsets: Array, margin: int
) -> tuple[Array, Array, Array]:
    """Return the starts, ends and zero labels of the windows within `margin` tokens of a seed."""
    windows, count = np.empty((3, len(is_seed)), np.int64), 0
    for sentence in range(len(sentence_offsets) - 1):
        sentence_start, sentence_end = sentence_offsets[sentence], sentence_offsets[sentence + 1]
        end = -1
        for token in range(sentence_start, sentence_end):
            if is_seed[token]:
                start = max(token - margin, sentence_start)
                if start > end:
                    windows[0, count], windows[2, count], count = start, 0, count + 1
                windows[1, count - 1] = end = min(token + 1 + margin, sentence_end)
    return windows[0, :count], windows[1, :count], windows[2, :count]
