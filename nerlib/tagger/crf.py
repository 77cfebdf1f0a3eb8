"""A linear-chain CRF over IOB2 tags, compiled with numba.

The functions share three parameters. `emissions[token, tag]` holds the concatenated sentences, and
sentence `i` has the rows from `offsets[i]` to `offsets[i + 1]`. `transitions[a, b]` is the score
of tag `b` after tag `a`. A sentence starts in the state `OUTSIDE`, and `I-X` follows only `B-X` or
`I-X`. A token for which the optional mask `cannot_end` is true is not the last of a span; pass
such emissions through `constrain_emissions` first.
"""

import numpy as np

from nerlib.tagger.forward_backward import (
    compute_potentials,
    get_max_length,
    is_inside_tag,
    score_spans,
    sum_marginals,
)
from nerlib.text.spans import OUTSIDE
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

# Finite, so that a sentence always has a path and no sum becomes NaN.
IMPOSSIBLE_SCORE = -1e4


def build_iob2_constraints(tag_count: int) -> Array:
    """Return transition scores for `tag_count` tags that allow `I-X` only after `B-X` or `I-X`."""
    previous, current = np.indices((tag_count, tag_count))
    is_inside = (current != OUTSIDE) & (current % 2 == 0)
    allowed = ~is_inside | (previous == current) | (previous == current - 1)
    return np.where(allowed, 0, IMPOSSIBLE_SCORE).astype(np.float32)


@compile_kernel()
def constrain_emissions(
    emissions: Array, offsets: Array, cannot_continue: Array, cannot_end: Array
) -> Array:
    """Return a copy of `emissions` in which the tags that two masks exclude are impossible.

    These are `I-X` on a token that `cannot_continue` a span, and every tag but `OUTSIDE` on a
    token that `cannot_end` a span but ends its sentence.
    """
    scores, tag_count = np.empty(emissions.shape, np.float32), emissions.shape[1]
    for sentence in range(len(offsets) - 1):
        for token in range(offsets[sentence], offsets[sentence + 1]):
            for tag in range(tag_count):
                scores[token, tag] = emissions[token, tag]
            is_outside = cannot_end[token] and token + 1 == offsets[sentence + 1]
            if is_outside or cannot_continue[token]:
                for tag in range(1, tag_count):
                    if is_outside or is_inside_tag(tag):
                        scores[token, tag] = IMPOSSIBLE_SCORE
    return scores


def decode_viterbi(
    emissions: Array, transitions: Array, offsets: Array, cannot_end: Array | None = None
) -> Array:
    """Return the tag of each row of `emissions` on its sentence's highest-scoring path."""
    cannot_end = np.zeros(len(emissions), bool) if cannot_end is None else cannot_end
    return _run_viterbi(emissions, transitions, offsets, cannot_end)


def compute_marginals(
    emissions: Array, transitions: Array, offsets: Array
) -> tuple[Array, Array, float]:
    """Run the forward-backward algorithm on each sentence of `emissions`.

    Returns:
        Each token's tag marginals, each transition's expected count, and the sum of the
        sentences' log partition functions.
    """
    potentials, log_scale = compute_potentials(emissions)
    marginals, counts, log_partition = sum_marginals(potentials, transitions, offsets)
    return marginals, counts, log_partition + log_scale


def compute_span_probabilities(
    emissions: Array,
    transitions: Array,
    offsets: Array,
    cannot_end: Array,
    starts: Array,
    ends: Array,
) -> Array:
    """Return the probability that each span (rows) is exactly a mention of each label (columns).

    Span `i` has the tokens from `starts[i]` to `ends[i]`. The spans must be in sentence order.
    One that crosses a sentence boundary has the probability 0.
    """
    if not len(starts):
        return np.empty((0, emissions.shape[1] // 2), np.float32)
    potentials, _ = compute_potentials(emissions)
    return score_spans(potentials, transitions, offsets, cannot_end, starts, ends)


@compile_kernel()
def _run_viterbi(emissions: Array, transitions: Array, offsets: Array, cannot_end: Array) -> Array:
    tag_count = emissions.shape[1]
    tags = np.empty(len(emissions), np.uint8)
    # A NaN score sets no backpointer, so the initial value must be a valid tag.
    backpointers = np.zeros((get_max_length(offsets), tag_count), np.uint8)
    scores, next_scores = np.empty(tag_count, np.float32), np.empty(tag_count, np.float32)
    # A path that trails the best one by more than this cannot precede `OUTSIDE` or any `B-X`.
    beam_width = np.float32(0)
    for tag in range(tag_count):
        if not is_inside_tag(tag):
            lowest = highest = transitions[OUTSIDE, tag]
            for previous in range(tag_count):
                lowest = min(lowest, transitions[previous, tag])
                highest = max(highest, transitions[previous, tag])
            beam_width = max(beam_width, highest - lowest)
    for sentence in range(len(offsets) - 1):
        start, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        for tag in range(tag_count):
            scores[tag] = transitions[OUTSIDE, tag] + emissions[start, tag]
        for step in range(1, length):
            predecessor_count = 1 if cannot_end[start + step - 1] else tag_count
            best_score = scores[OUTSIDE]
            for previous in range(predecessor_count):
                best_score = max(best_score, scores[previous])
            for tag in range(tag_count):
                next_scores[tag] = -np.inf
            for previous in range(predecessor_count):
                if scores[previous] < best_score - beam_width:
                    continue
                for label in range(tag_count // 2 + 1):
                    tag = max(2 * label - 1, OUTSIDE)
                    score = scores[previous] + transitions[previous, tag]
                    if score > next_scores[tag]:
                        next_scores[tag], backpointers[step, tag] = score, previous
            for tag in range(2, tag_count, 2):
                after_begin = scores[tag - 1] + transitions[tag - 1, tag]
                after_inside = scores[tag] + transitions[tag, tag]
                next_scores[tag] = max(after_begin, after_inside)
                backpointers[step, tag] = tag - (after_begin >= after_inside)
            for tag in range(tag_count):
                scores[tag] = next_scores[tag] + emissions[start + step, tag]
        best_tag = OUTSIDE
        for tag in range(tag_count):
            if scores[tag] > scores[best_tag]:
                best_tag = tag
        for step in range(length - 1, -1, -1):
            tags[start + step], best_tag = best_tag, backpointers[step, best_tag]
    return tags
