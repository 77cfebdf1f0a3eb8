"""Quantized inference on the CPU: compiled kernels for an LSTM direction and for the heads."""

from dataclasses import dataclass

import numpy as np

from nerlib.tagger.inference.matmul import (
    PANEL_COLUMNS,
    ZERO_POINT,
    PackedMatrix,
    allocate_aligned,
    multiply,
    pad_axis,
)
from nerlib.tagger.inference.plan import DirectionPlan, InferencePlan
from nerlib.tagger.inference.quantization import (
    ACTIVATION_SCALE,
    TANH_SATURATION,
    QuantizedLayer,
    QuantizedNetwork,
    approximate_tanh,
)
from nerlib.tagger.inference.simd import LANE_COUNT, Value, VectorView, emit_range, trace_vectors
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

_SLOT_COUNT = 16  # the sequences that share one pass over an LSTM's weights
_BLOCK_ROWS = 16  # the tokens that share one pass over the other layers' weights
_GATE_COUNT = 4


class CpuEngine:
    """The `InferenceEngine` that runs a quantized `network` on the CPU.

    Each layer is padded to whole vectors with units whose weights are zero. Activations are held
    as uint8, offset by `ZERO_POINT`.
    """

    def __init__(self, network: QuantizedNetwork) -> None:
        lstms, hidden, output = network
        self._lstms = [_Lstm(layer) for layer in lstms]
        self._hidden = _pack_layer(hidden, _pad_groups(hidden.weight, len(lstms)))
        self._output = _pack_layer(output, pad_axis(output.weight, 1, PANEL_COLUMNS))
        self._column_count = len(output.weight)

    def __call__(self, embeddings: Array, plan: InferencePlan) -> Array:
        inputs, hidden_size = _offset_embeddings(embeddings), self._lstms[0].hidden_size
        sums_shape = _SLOT_COUNT + len(inputs), _GATE_COUNT * hidden_size
        sums = allocate_aligned(sums_shape, np.dtype(np.int32))
        # The extra row receives the states of context tokens.
        states = np.empty((plan.output_count + 1, 2, hidden_size), np.uint8)
        for lstm, direction in zip(self._lstms, plan.directions, strict=True):
            lstm.run(inputs, plan, direction, sums, states)
        emissions = np.empty((plan.output_count, self._column_count), np.float32)
        _compute_emissions(states.reshape(len(states), -1), self._hidden, self._output, emissions)
        return emissions


class _Lstm:
    """One LSTM direction."""

    def __init__(self, layer: QuantizedLayer) -> None:
        state_size = len(layer.weight) // _GATE_COUNT
        weight = _pad_groups(layer.weight.T, _GATE_COUNT).T
        self.hidden_size = len(weight) // _GATE_COUNT
        self._input_matrix, self._state_matrix = (
            PackedMatrix.from_int8(pad_axis(part, 1, LANE_COUNT))
            for part in np.hsplit(weight, [-state_size])
        )
        self._scales = _pad_groups(layer.scales, _GATE_COUNT)
        self._biases = _pad_groups(layer.bias, _GATE_COUNT)

    def run(
        self,
        inputs: Array,
        plan: InferencePlan,
        direction: DirectionPlan,
        sums: Array,
        outputs: Array,
    ) -> None:
        """Write the hidden states of `direction` to `outputs`, by row, direction and unit.

        `sums` is a workspace, with a row for each slot and for each of `inputs`.
        """
        # The input projection depends only on the word, so each distinct word needs just one.
        input_sums = sums[_SLOT_COUNT:]
        multiply(inputs, *self._input_matrix, input_sums)
        _run_lstm(
            input_sums,
            *self._state_matrix,
            self._scales,
            self._biases,
            plan.word_ids,
            plan.token_features,
            plan.output_rows,
            *direction,
            sums[:_SLOT_COUNT],
            outputs,
        )


def _pad_groups(array: Array, group_count: int) -> Array:
    """Pad each of the `group_count` equal parts of the last axis of `array` to whole vectors."""
    groups = array.reshape(*array.shape[:-1], group_count, -1)
    return pad_axis(groups, -1, LANE_COUNT).reshape(*array.shape[:-1], -1)


def _pack_layer(layer: QuantizedLayer, padded_weight: Array) -> tuple[Array, ...]:
    """Return the panels, the initial sums, the scales and the bias of `layer`."""
    scales, bias = (pad_axis(array, 0, PANEL_COLUMNS) for array in (layer.scales, layer.bias))
    return *PackedMatrix.from_int8(padded_weight), scales, bias


@compile_kernel()
def _offset_embeddings(embeddings: Array) -> Array:
    """Return the int8 `embeddings` plus `ZERO_POINT`, in rows padded to whole vectors."""
    word_count, size = embeddings.shape
    inputs = np.zeros((word_count, size + -size % LANE_COUNT), np.uint8)
    for word in range(word_count):
        for unit in range(size):
            inputs[word, unit] = embeddings[word, unit] + ZERO_POINT
    return inputs


@compile_kernel()
def _run_lstm(
    input_sums: Array,
    panels: Array,
    initial_sums: Array,
    scales: Array,
    biases: Array,
    word_ids: Array,
    separators: Array,
    output_rows: Array,
    start_indices: Array,
    lengths: Array,
    stride: int,
    state_sums: Array,
    outputs: Array,
) -> None:
    """Run an LSTM with continuous batching: a slot takes the next sequence when its own ends."""
    hidden_size = len(scales) // _GATE_COUNT
    output_index = 0 if stride > 0 else 1
    cells = np.empty((_SLOT_COUNT, hidden_size), np.float32)
    states = np.empty((_SLOT_COUNT, hidden_size), np.uint8)
    tokens, end_tokens = np.empty(_SLOT_COUNT, np.int64), np.empty(_SLOT_COUNT, np.int64)
    active_count = started_count = 0
    while active_count or started_count < len(lengths):
        while active_count < _SLOT_COUNT and started_count < len(lengths):
            tokens[active_count] = start = start_indices[started_count]
            end_tokens[active_count] = start + stride * lengths[started_count]
            cells[active_count], states[active_count] = 0, ZERO_POINT
            active_count, started_count = active_count + 1, started_count + 1
        multiply(states[:active_count], panels, initial_sums, state_sums)
        for slot in range(active_count - 1, -1, -1):
            token = tokens[slot]
            tokens[slot] += stride
            is_last = tokens[slot] == end_tokens[slot]
            word, next_word = word_ids[token], word_ids[token if is_last else token + stride]
            _step_lstm(
                state_sums[slot],
                input_sums[word],
                input_sums[next_word],
                scales,
                biases[separators[token]],
                cells[slot],
                states[slot],
            )
            _copy_row(states[slot], outputs[output_rows[token], output_index])
            if is_last:  # the last active slot, which has had its step, replaces this one
                active_count -= 1
                tokens[slot], end_tokens[slot] = tokens[active_count], end_tokens[active_count]
                _copy_row(cells[active_count], cells[slot])
                _copy_row(states[active_count], states[slot])


@trace_vectors
def _step_lstm(
    state_sums: VectorView,
    word_sums: VectorView,
    next_word_sums: VectorView,
    scales: VectorView,
    bias: VectorView,
    cell: VectorView,
    state: VectorView,
) -> None:
    """Advance `cell` and `state` by one token, and prefetch `next_word_sums` meanwhile."""
    size = cell.shape[0]

    def load_gate(gate: int, unit: Value) -> Value:
        column = gate * size + unit
        next_word_sums.prefetch(column)
        return (state_sums[column] + word_sums[column]).to_float() * scales[column] + bias[column]

    # Two short dependency chains overlap across iterations better than one long chain.
    for unit in emit_range(size, LANE_COUNT):
        input_gate, forget_gate, candidate = (load_gate(gate, unit) for gate in range(3))
        retained = _sigmoid(forget_gate).evaluate() * cell[unit]
        cell[unit] = retained + (_sigmoid(input_gate) * _tanh(candidate)).evaluate()
    for unit in emit_range(size, LANE_COUNT):
        output_gate = load_gate(3, unit)
        state[unit] = _quantize((_sigmoid(output_gate) * _tanh(cell[unit])).evaluate())


@trace_vectors
def _copy_row(source: VectorView, target: VectorView) -> None:
    for unit in emit_range(source.shape[0], LANE_COUNT):
        target[unit] = source[unit]


@compile_kernel(fastmath={"contract"})
def _compute_emissions(
    states: Array, hidden: tuple[Array, ...], output: tuple[Array, ...], emissions: Array
) -> None:
    """Fill `emissions` by applying the packed layers `hidden` and `output` to the LSTM `states`."""
    hidden_panels, hidden_initial_sums, hidden_scales, hidden_bias = hidden
    output_panels, output_initial_sums, output_scales, output_bias = output
    hidden_sums = np.empty((_BLOCK_ROWS, len(hidden_scales)), np.int32)
    activations = np.empty((_BLOCK_ROWS, len(hidden_scales)), np.uint8)
    output_sums = np.empty((_BLOCK_ROWS, len(output_scales)), np.int32)
    for start in range(0, len(emissions), _BLOCK_ROWS):
        row_count = min(_BLOCK_ROWS, len(emissions) - start)
        multiply(states[start : start + row_count], hidden_panels, hidden_initial_sums, hidden_sums)
        for row in range(row_count):
            _apply_tanh(hidden_sums[row], hidden_scales, hidden_bias, activations[row])
        multiply(activations[:row_count], output_panels, output_initial_sums, output_sums)
        for row in range(row_count):
            for column in range(emissions.shape[1]):
                product = np.float32(output_sums[row, column]) * output_scales[column]
                emissions[start + row, column] = product + output_bias[column]


@trace_vectors
def _apply_tanh(
    sums: VectorView, scales: VectorView, bias: VectorView, activations: VectorView
) -> None:
    for unit in emit_range(sums.shape[0], LANE_COUNT):
        activations[unit] = _quantize(
            _tanh(sums[unit].to_float() * scales[unit] + bias[unit]).evaluate()
        )


@dataclass(frozen=True)
class _Fraction:
    """A quotient whose division is deferred, so that a product of two needs only one."""

    numerator: Value
    denominator: Value

    def __mul__(self, other: _Fraction) -> _Fraction:
        return _Fraction(self.numerator * other.numerator, self.denominator * other.denominator)

    def evaluate(self) -> Value:
        return self.numerator / self.denominator


def _tanh(vector: Value) -> _Fraction:
    return _Fraction(*approximate_tanh(vector.maximum(-TANH_SATURATION).minimum(TANH_SATURATION)))


def _sigmoid(vector: Value) -> _Fraction:
    tanh = _tanh(0.5 * vector)  # sigmoid(x) = (tanh(x / 2) + 1) / 2
    return _Fraction(tanh.numerator + tanh.denominator, 2 * tanh.denominator)


def _quantize(vector: Value) -> Value:
    return (vector * ACTIVATION_SCALE).round_to_int8() + ZERO_POINT
