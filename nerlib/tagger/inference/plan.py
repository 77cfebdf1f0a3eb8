"""The input of an inference engine: the sequences that each LSTM reads, and the tokens to score."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from nerlib.text import Spans, TokenBatch
from nerlib.text.tokenizer import Separator
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel


class DirectionPlan(NamedTuple):
    """The sequences of one LSTM direction, longest first."""

    start_indices: Array  # the token that the LSTM reads first
    lengths: Array
    stride: int  # 1 for the forward direction, -1 for the backward one

    @classmethod
    def from_bounds(cls, starts: Array, ends: Array, stride: int) -> DirectionPlan:
        """Return the plan that reads from `starts` to `ends`, in the direction of `stride`."""
        order = (starts - ends).argsort()
        return cls((starts if stride > 0 else ends - 1)[order], (ends - starts)[order], stride)


class InferencePlan(NamedTuple):
    """One forward pass. Token indices count only the tokens that either LSTM direction reads.

    Attributes:
        batch_word_ids: The distinct words of those tokens, as indices into the batch's words.
        word_ids: Each token's index into `batch_word_ids`.
        token_features: Each token's categorical feature.
        output_rows: Each token's row in the emissions, or `output_count` if it is only context.
        output_count: The number of tokens to score.
        directions: The forward and the backward sequences.
    """

    batch_word_ids: Array
    word_ids: Array
    token_features: Array
    output_rows: Array
    output_count: int
    directions: tuple[DirectionPlan, DirectionPlan]

    @classmethod
    def from_windows(
        cls, batch: TokenBatch, windows: Spans, context: int, token_features: Array
    ) -> InferencePlan:
        """Return the plan that scores `windows` of `batch`.

        Each LSTM direction reads `context` tokens before a window. `token_features` has an entry
        for every token of `batch`.
        """
        tokens, output_rows, output_count, bounds = _lay_out_windows(
            windows.starts,
            windows.ends,
            batch.get_sentence_indices(windows.starts),
            batch.sentence_offsets,
            context,
        )
        batch_word_ids, word_ids = _renumber_words(batch.word_ids[tokens], len(batch.word_hashes))
        context_starts, starts, ends, context_ends = bounds.T
        forward = DirectionPlan.from_bounds(context_starts, ends, 1)
        backward = DirectionPlan.from_bounds(starts, context_ends, -1)
        features = token_features[tokens]
        return cls(
            batch_word_ids, word_ids, features, output_rows, output_count, (forward, backward)
        )


class WordEncoder(Protocol):
    """Runs the layers of a network that depend only on the word."""

    def embed_words(self, batch: TokenBatch, word_ids: Array) -> Any:
        """Return a row for each of `word_ids`, which index the words of `batch`."""
        ...


class InferenceEngine(Protocol):
    """Runs the layers of a network that follow its word encoder."""

    def __call__(self, embeddings: Any, plan: InferencePlan) -> Array:
        """Return the emissions of `plan`, given a row of `embeddings` for each of its words."""
        ...


def get_separator_features(batch: TokenBatch) -> Array:
    """Return the separator before each token of `batch`, with `PARAGRAPH` at sentence starts.

    This makes a sentence's emissions independent of the text before it.
    """
    separators = batch.separators.copy()
    separators[batch.sentence_offsets[:-1]] = Separator.PARAGRAPH
    return separators


@compile_kernel()
def _lay_out_windows(
    starts: Array, ends: Array, sentence_indices: Array, sentence_offsets: Array, context: int
) -> tuple[Array, Array, int, Array]:
    """Return the tokens to read, their output rows, the output count and the sequences' bounds.

    Windows of one sentence share a sequence if at most `context` tokens separate them. A row of
    the bounds has the start of the left context, the start of the first window, the end of the
    last window and the end of the right context, as indices into the tokens to read.
    """
    output_count = 0
    for window in range(len(starts)):
        output_count += ends[window] - starts[window]
    capacity = min(output_count + 2 * context * len(starts), sentence_offsets[-1])
    tokens, output_rows = np.empty(capacity, np.int64), np.empty(capacity, np.int64)
    bounds = np.empty((len(starts), 4), np.int64)
    token_count = row_count = sequence_count = read_end = 0
    for window in range(len(starts)):
        start, end, sentence = starts[window], ends[window], sentence_indices[window]
        context_start = max(start - context, sentence_offsets[sentence])
        context_end = min(end + context, sentence_offsets[sentence + 1])
        for token in range(max(context_start, read_end), context_end):
            tokens[token_count], output_rows[token_count] = token, output_count
            token_count += 1
        read_end, shift = context_end, token_count - context_end
        for token in range(start, end):
            output_rows[token + shift] = row_count
            row_count += 1
        is_same_sentence = window > 0 and sentence == sentence_indices[window - 1]
        if not (is_same_sentence and context_start <= ends[window - 1]):
            bounds[sequence_count, 0] = context_start + shift
            bounds[sequence_count, 1] = start + shift
            sequence_count += 1
        bounds[sequence_count - 1, 2] = end + shift
        bounds[sequence_count - 1, 3] = context_end + shift
    return tokens[:token_count], output_rows[:token_count], output_count, bounds[:sequence_count]


@compile_kernel()
def _renumber_words(word_ids: Array, word_count: int) -> tuple[Array, Array]:
    """Return the distinct `word_ids`, which are below `word_count`, and each one's index there."""
    distinct_ids, indices = np.empty(word_count, np.int64), np.empty(len(word_ids), np.int64)
    index_by_word, distinct_count = np.empty(word_count, np.int64), 0
    index_by_word[:] = -1
    for token in range(len(word_ids)):
        word = word_ids[token]
        if index_by_word[word] < 0:
            index_by_word[word], distinct_ids[distinct_count] = distinct_count, word
            distinct_count += 1
        indices[token] = index_by_word[word]
    return distinct_ids[:distinct_count], indices
