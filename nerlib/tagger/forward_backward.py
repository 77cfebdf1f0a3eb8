"""The compiled forward-backward algorithm behind `crf`, whose docstring names the parameters."""

import numpy as np
from llvmlite import ir
from numba import njit
from numba.core import cgutils

from nerlib.tagger.inference.simd import (
    LANE_COUNT,
    Value,
    VectorView,
    broadcast_scalar,
    emit_range,
    fill_vector,
    get_vector_type,
    trace_vectors,
)
from nerlib.text.spans import OUTSIDE
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

# Emissions are clipped at this distance below a token's maximum, so that exp does not underflow.
_MIN_LOG_POTENTIAL = np.float32(-40)
# The planes of the forward-backward workspace.
_FORWARD, _BACKWARD, _SUFFIXES, _SCALES = range(4)


@njit(forceinline=True)
def is_inside_tag(tag: int) -> bool:
    """Return whether `tag` is an `I-X`."""
    return tag != OUTSIDE and tag % 2 == 0


@njit(forceinline=True)
def get_max_length(offsets: Array) -> int:
    """Return the token count of the longest sentence."""
    max_length = 0
    for sentence in range(len(offsets) - 1):
        max_length = max(max_length, offsets[sentence + 1] - offsets[sentence])
    return max_length


def compute_potentials(emissions: Array) -> tuple[Array, float]:
    """Return exp of `emissions` relative to each token's maximum, and the sum of the maxima."""
    log_potentials, log_scale = _subtract_maxima(emissions)
    return np.exp(log_potentials, out=log_potentials), log_scale  # NumPy's exp is vectorized


@compile_kernel(fastmath=True)
def _subtract_maxima(emissions: Array) -> tuple[Array, float]:
    differences, total = np.empty(emissions.shape, np.float32), 0.0
    for token in range(len(emissions)):
        maximum = emissions[token, OUTSIDE]
        for tag in range(emissions.shape[1]):
            maximum = max(maximum, emissions[token, tag])
        for tag in range(emissions.shape[1]):
            differences[token, tag] = max(emissions[token, tag] - maximum, _MIN_LOG_POTENTIAL)
        total += maximum
    return differences, total


@compile_kernel(fastmath=True)
def sum_marginals(
    potentials: Array, transitions: Array, offsets: Array
) -> tuple[Array, Array, float]:
    """Return the result of `crf.compute_marginals` for the log of `potentials`."""
    tag_count = potentials.shape[1]
    weights, workspace = _create_workspace(transitions, offsets)
    forward, backward, suffixes = workspace[_FORWARD], workspace[_BACKWARD], workspace[_SUFFIXES]
    marginals = np.empty(potentials.shape, np.float32)
    cannot_end = np.zeros(len(potentials), np.bool_)
    counts, log_partition = np.zeros((tag_count, tag_count)), 0.0
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        _run_forward_backward(potentials[start:end], weights, cannot_end[start:end], workspace)
        for step in range(end - start):
            log_partition -= np.log(workspace[_SCALES, step, 0])
            for tag in range(tag_count):
                marginals[start + step, tag] = forward[step + 1, tag] * backward[step + 1, tag]
            for previous in range(tag_count):
                for tag in range(tag_count):
                    counts[previous, tag] += forward[step, previous] * suffixes[step, tag]
    return marginals, (counts * weights[0, 0, :, :tag_count]).astype(np.float32), log_partition


@compile_kernel()
def score_spans(
    potentials: Array,
    transitions: Array,
    offsets: Array,
    cannot_end: Array,
    starts: Array,
    ends: Array,
) -> Array:
    """Return the result of `crf.compute_span_probabilities` for the log of `potentials`."""
    label_count = potentials.shape[1] // 2
    weights, workspace = _create_workspace(transitions, offsets)
    forward, backward, suffixes = workspace[_FORWARD], workspace[_BACKWARD], workspace[_SUFFIXES]
    probabilities = np.zeros((len(starts), label_count), np.float32)
    sentence, sentence_start, sentence_end = -1, 0, 0
    for span in range(len(starts)):
        if starts[span] >= sentence_end:
            while offsets[sentence + 1] <= starts[span]:
                sentence += 1
            sentence_start, sentence_end = offsets[sentence], offsets[sentence + 1]
            rows = slice(sentence_start, sentence_end)
            _run_forward_backward(potentials[rows], weights, cannot_end[rows], workspace)
        if cannot_end[ends[span] - 1] or ends[span] > sentence_end:
            continue
        start, end = starts[span] - sentence_start, ends[span] - sentence_start
        for label in range(label_count):
            tag, inside = 2 * label + 1, 2 * label + 2
            prefix_mass = forward[start + 1, tag]
            for step in range(start + 1, end):
                potential = potentials[sentence_start + step, inside] * workspace[_SCALES, step, 0]
                prefix_mass *= weights[0, 0, tag, inside] * potential
                tag = inside
            suffix_mass = backward[end, tag]
            if ends[span] < sentence_end:  # exclude the paths on which the mention continues
                suffix_mass -= weights[0, 0, tag, inside] * suffixes[end, inside]
            probabilities[span, label] = min(max(prefix_mass * suffix_mass, 0.0), 1.0)
    return probabilities


@njit
def _create_workspace(transitions: Array, offsets: Array) -> tuple[Array, Array]:
    """Return the `weights` and the `workspace` of `_run_forward_backward`, padded for SIMD."""
    tag_count = len(transitions)
    width = tag_count + -tag_count % LANE_COUNT
    weights = np.zeros((2, 2, tag_count, width))
    for previous in range(tag_count):
        for tag in range(tag_count):
            weight = np.exp(np.float64(transitions[previous, tag]))
            weights[0, 0, previous, tag] = weights[1, 0, tag, previous] = weight
            if previous == OUTSIDE or is_inside_tag(tag):
                weights[0, 1, previous, tag] = weights[1, 1, tag, previous] = weight
    return weights, np.empty((4, get_max_length(offsets) + 1, width))


@njit(fastmath=True, error_model="numpy")
def _run_forward_backward(
    potentials: Array, weights: Array, cannot_end: Array, workspace: Array
) -> None:
    """Fill `workspace` for one sentence.

    `weights[is_transposed, must_continue]` holds exp of the transitions. Row `i` of the
    forward and backward planes is the state after `i` tokens. Row `i` of the suffixes is the mass
    of the paths from each tag of token `i`. The scale of token `i` makes the next forward row sum
    to one, which avoids arithmetic in log space.
    """
    length, tag_count = potentials.shape
    for tag in range(tag_count):
        workspace[_FORWARD, 0, tag], workspace[_BACKWARD, length, tag] = tag == OUTSIDE, 1
    for step in range(length):
        must_continue = step > 0 and cannot_end[step - 1]
        _multiply_row(workspace, _FORWARD, step, weights, 0, must_continue, _FORWARD, step + 1)
        total = 0.0
        for tag in range(tag_count):
            total += workspace[_FORWARD, step + 1, tag] * potentials[step, tag]
        workspace[_SCALES, step, 0] = scale = 1 / total
        for tag in range(tag_count):
            workspace[_FORWARD, step + 1, tag] *= potentials[step, tag] * scale
    for step in range(length - 1, -1, -1):
        scale, must_continue = workspace[_SCALES, step, 0], step > 0 and cannot_end[step - 1]
        for tag in range(tag_count):
            suffix_mass = potentials[step, tag] * workspace[_BACKWARD, step + 1, tag]
            workspace[_SUFFIXES, step, tag] = suffix_mass * scale
        _multiply_row(workspace, _SUFFIXES, step, weights, 1, must_continue, _BACKWARD, step)


@trace_vectors
def _multiply_row(
    workspace: VectorView,
    plane: Value,
    row: Value,
    weights: VectorView,
    is_transposed: Value,
    must_continue: Value,
    output_plane: Value,
    output_row: Value,
) -> None:
    """Multiply a row of `workspace` by one of the `weights` matrices, into another row."""
    builder, scalar_type = workspace.builder, ir.DoubleType()
    vector_type = get_vector_type(scalar_type)
    for column in emit_range(weights.shape[3], LANE_COUNT):
        total = cgutils.alloca_once_value(builder, fill_vector(vector_type, 0))
        for tag in emit_range(weights.shape[2]):
            mass = workspace.load((plane, row, tag), scalar_type)
            masses = broadcast_scalar(builder, mass, vector_type)
            products = builder.fmul(
                masses, weights[is_transposed, must_continue, tag, column].llvm_value
            )
            builder.store(builder.fadd(builder.load(total), products), total)
        workspace[output_plane, output_row, column] = Value(builder, builder.load(total))
