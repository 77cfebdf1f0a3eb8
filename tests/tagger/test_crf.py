"""The compiled CRF against a brute-force enumeration of all paths."""

from collections import defaultdict
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerlib.errors import NerlibError
from nerlib.tagger import crf
from nerlib.tagger.heads import MAX_SPAN_LABELS, Head
from nerlib.text import Spans

TAG_COUNT = 5


def enumerate_paths(rng, length):
    emissions = rng.normal(0, 2, (length, TAG_COUNT)).astype(np.float32)
    transitions = rng.normal(size=(TAG_COUNT, TAG_COUNT)).astype(np.float32)
    transitions += crf.build_iob2_constraints(TAG_COUNT)
    paths = np.array([*product(range(TAG_COUNT), repeat=length)])
    previous_tags = np.pad(paths, [(0, 0), (1, 0)])[:, :-1]
    step_scores = emissions[np.arange(length), paths] + transitions[previous_tags, paths]
    return emissions, transitions, paths, step_scores.sum(1, dtype=float)


@given(st.integers(0, 10_000), st.integers(1, 4))
def test_crf_matches_path_enumeration(seed, length):
    emissions, transitions, paths, scores = enumerate_paths(np.random.default_rng(seed), length)
    probabilities = np.exp(scores) / np.exp(scores).sum()
    # Repeating the sentence checks that no state carries over from one sentence to the next.
    crf_inputs = np.tile(emissions, (2, 1)), transitions, np.array([0, length, 2 * length])

    assert crf.decode_viterbi(*crf_inputs).tolist() == 2 * paths[scores.argmax()].tolist()

    expected_marginals = np.einsum("p,pst->st", probabilities, np.eye(TAG_COUNT)[paths])
    expected_counts, expected_by_span = np.zeros((TAG_COUNT, TAG_COUNT)), defaultdict(float)
    is_valid = probabilities > 0
    for path, probability in zip(paths[is_valid], probabilities[is_valid], strict=True):
        for transition in pairwise([0, *path]):
            expected_counts[transition] += 2 * probability
        spans = Spans.from_tags(path)
        for span in zip(spans.starts, spans.ends, spans.labels, strict=True):
            expected_by_span[span] += probability
    marginals, counts, log_partition = crf.compute_marginals(*crf_inputs)
    assert np.allclose(marginals[length:], expected_marginals, atol=1e-4)
    assert np.allclose(counts, expected_counts, atol=1e-4)
    assert np.isclose(log_partition, 2 * np.log(np.exp(scores).sum()), atol=1e-3)

    assert_span_probabilities(crf_inputs, np.zeros(2 * length, bool), expected_by_span)


@given(st.integers(0, 10_000), st.integers(1, 4))
def test_constrained_crf_matches_enumeration_of_allowed_paths(seed, length):
    rng = np.random.default_rng(seed)
    emissions, transitions, paths, scores = enumerate_paths(rng, length)
    cannot_continue, cannot_end = rng.random((2, length)) < 0.4
    is_inside = (paths > 0) & (paths % 2 == 0)
    is_last = (paths > 0) & ~np.pad(is_inside, [(0, 0), (0, 1)])[:, 1:]
    scores[(is_inside & cannot_continue | is_last & cannot_end).any(1)] = -np.inf
    offsets, cannot_end = np.array([0, length, 2 * length]), np.tile(cannot_end, 2)
    emissions = crf.constrain_emissions(
        np.tile(emissions, (2, 1)), offsets, np.tile(cannot_continue, 2), cannot_end
    )
    crf_inputs = emissions, transitions, offsets

    tags = crf.decode_viterbi(*crf_inputs, cannot_end)
    assert tags.tolist() == 2 * paths[scores.argmax()].tolist()

    expected_by_span = defaultdict(float)
    for path, score in zip(paths[scores > -1e3], scores[scores > -1e3], strict=True):
        spans = Spans.from_tags(path)
        for span in zip(spans.starts, spans.ends, spans.labels, strict=True):
            expected_by_span[span] += np.exp(score) / np.exp(scores).sum()
    assert_span_probabilities(crf_inputs, cannot_end, expected_by_span)


def assert_span_probabilities(crf_inputs, cannot_end, expected_by_span):
    """Check every span of the second sentence."""
    length = len(cannot_end) // 2
    starts, ends = np.triu_indices(length + 1, 1)
    actual = crf.compute_span_probabilities(*crf_inputs, cannot_end, starts + length, ends + length)
    expected = [
        [expected_by_span[start, end, label] for label in range(TAG_COUNT // 2)]
        for start, end in zip(starts, ends, strict=True)
    ]
    assert np.allclose(actual, expected, atol=1e-4)


def test_span_across_sentences_has_zero_probability():
    emissions, transitions = np.zeros((6, 3), np.float32), crf.build_iob2_constraints(3)
    probabilities = crf.compute_span_probabilities(
        emissions, transitions, np.array([0, 3, 6]), np.zeros(6, bool), *np.array([[0, 2], [1, 4]])
    )
    assert (probabilities > 0).tolist() == [[True], [False]]


def test_nan_emissions_decode_to_valid_tags():
    emissions, offsets = np.full((200, TAG_COUNT), np.nan, np.float32), np.array([0, 200])
    assert not crf.decode_viterbi(emissions, crf.build_iob2_constraints(TAG_COUNT), offsets).any()


def test_label_limit_is_largest_count_that_decodes():
    labels = tuple(f"L{index}" for index in range(MAX_SPAN_LABELS))
    tag_count = Head(labels).size
    expected = [tag_count - 2, tag_count - 1]
    emissions = np.eye(tag_count, dtype=np.float32)[expected]
    tags = crf.decode_viterbi(emissions, crf.build_iob2_constraints(tag_count), np.array([0, 2]))
    assert tags.tolist() == expected
    with pytest.raises(NerlibError, match="128 labels; the limit is 127"):
        Head((*labels, "EXTRA"))
