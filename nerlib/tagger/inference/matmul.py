"""Matrix multiplication by packed weights, in int8 or in single precision.

A row of the result is always summed in the same order, so it does not depend on the other rows.
"""

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from llvmlite import ir
from numba.core import cgutils

from nerlib.tagger.inference.dot_products import multiply_add_floats, select_instruction_set
from nerlib.tagger.inference.simd import (
    FLOAT32,
    INT64,
    Value,
    VectorView,
    broadcast_scalar,
    emit_range,
    trace_vectors,
)
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

ZERO_POINT = 128  # x86 multiplies unsigned by signed bytes, so int8 inputs are offset to uint8
PANEL_COLUMNS = 64
_LANE_BYTES = 4
_TILE_ROWS = 4
_BLOCK_ROWS = 32  # the inputs that stay in the L1 cache together with a panel


class PackedMatrix(NamedTuple):
    """Weights in the order in which `multiply` reads them, padded with zeros.

    Attributes:
        panels: Indexed by a group of `PANEL_COLUMNS` outputs, a 32-bit lane of the input row and
            an output. An element is one float or four int8 weights.
        initial_sums: Each output's value before any product is added.
    """

    panels: Array
    initial_sums: Array

    @classmethod
    def from_int8(cls, weight: Array) -> PackedMatrix:
        """Pack `weight`, which has 7-bit values and a row per output, for uint8 inputs.

        The inputs are int8 values plus `ZERO_POINT`, in rows padded to a multiple of 4.
        """
        lanes = pad_axis(weight.astype(np.int8), 1, _LANE_BYTES).view(np.int32)
        return cls._from_lanes(lanes, -ZERO_POINT * weight.sum(axis=1, dtype=np.int32))

    @classmethod
    def from_float(cls, weight: Array, bias: Array) -> PackedMatrix:
        """Pack the single-precision `weight`, which has a row per output, and `bias`."""
        return cls._from_lanes(weight, bias)

    @classmethod
    def _from_lanes(cls, lanes: Array, initial_sums: Array) -> PackedMatrix:
        padded = pad_axis(lanes, 0, PANEL_COLUMNS).reshape(-1, PANEL_COLUMNS, lanes.shape[1])
        panels = allocate_aligned((len(padded), lanes.shape[1], PANEL_COLUMNS), lanes.dtype)
        panels[:] = padded.swapaxes(1, 2)
        return cls(panels, pad_axis(initial_sums, 0, PANEL_COLUMNS))

    def apply(self, inputs: Array) -> Array:
        """Return `inputs @ weight.T`, plus any bias, with padding columns of zeros."""
        sums = allocate_aligned((len(inputs), len(self.initial_sums)), self.panels.dtype)
        multiply(inputs, self.panels, self.initial_sums, sums)
        return sums


def pad_axis(array: Array, axis: int, multiple: int) -> Array:
    """Return an aligned copy of `array` with zeros that extend `axis` to a `multiple`."""
    shape = list(array.shape)
    shape[axis] += -shape[axis] % multiple
    padded = allocate_aligned(shape, array.dtype)
    padded.fill(0)
    padded[*map(slice, array.shape)] = array
    return padded


def allocate_aligned(shape: Sequence[int], dtype: np.dtype[Any]) -> Array:
    """Return an empty array of `shape` and `dtype` that starts on a cache line, as Arrow's do.

    A vector load that spans two cache lines takes twice as long.
    """
    return np.ndarray(shape, dtype, pa.allocate_buffer(prod(shape) * dtype.itemsize))


@compile_kernel()
def multiply(inputs: Array, panels: Array, initial_sums: Array, sums: Array) -> None:
    """Write the product of `inputs` and a `PackedMatrix` to the first rows of `sums`.

    Raises:
        ValueError: The shapes do not match.
    """
    row_count = len(inputs)
    if (
        inputs.shape[1] * inputs.itemsize != panels.shape[1] * _LANE_BYTES
        or sums.shape[1] != len(initial_sums)
        or len(sums) < row_count
    ):
        raise ValueError("the shapes of inputs and sums do not match the packed matrix")
    for block_start in range(0, row_count, _BLOCK_ROWS):
        block_end = min(block_start + _BLOCK_ROWS, row_count)
        tiles_end = block_end - block_end % _TILE_ROWS
        for panel in range(len(panels)):
            for row in range(block_start, tiles_end, _TILE_ROWS):
                _multiply_tile(inputs, panels, initial_sums, sums, row, panel)
            for row in range(tiles_end, block_end):
                _multiply_row(inputs, panels, initial_sums, sums, row, panel)


def _create_micro_kernel(row_count: int) -> Any:
    """Return an intrinsic that multiplies `row_count` input rows by one panel, in registers."""

    def multiply_rows(
        inputs: VectorView,
        panels: VectorView,
        initial_sums: VectorView,
        sums: VectorView,
        first_row: Value,
        panel: Value,
    ) -> None:
        builder, isa = panels.builder, select_instruction_set(panels.cpu_features)
        is_float = panels.element_type == FLOAT32
        multiply_add = multiply_add_floats if is_float else isa.multiply_add
        inputs_per_lane = 1 if is_float else _LANE_BYTES
        vector_type = ir.VectorType(panels.element_type, isa.lane_count)
        tile_columns = isa.lane_count * isa.vectors_per_row
        rows = [first_row + offset for offset in range(row_count)]

        for first_column in emit_range(Value(builder, INT64(PANEL_COLUMNS)), tile_columns):
            columns = [first_column + i for i in range(0, tile_columns, isa.lane_count)]
            outputs = [panel * PANEL_COLUMNS + column for column in columns]
            # LLVM promotes these stack variables to registers.
            initial_vectors = [initial_sums.load(output, vector_type) for output in outputs]
            accumulators = [
                [cgutils.alloca_once_value(builder, vector) for vector in initial_vectors]
                for _ in rows
            ]
            for lane in emit_range(panels.shape[1]):
                weights = [panels.load((panel, lane, column), vector_type) for column in columns]
                for row, row_accumulators in zip(rows, accumulators, strict=True):
                    scalar = inputs.load((row, lane * inputs_per_lane), panels.element_type)
                    broadcast = broadcast_scalar(builder, scalar, vector_type)
                    for accumulator, weight in zip(row_accumulators, weights, strict=True):
                        total = multiply_add(builder, builder.load(accumulator), broadcast, weight)
                        builder.store(total, accumulator)
            for row, row_accumulators in zip(rows, accumulators, strict=True):
                for accumulator, output in zip(row_accumulators, outputs, strict=True):
                    sums[row, output] = Value(builder, builder.load(accumulator))

    return trace_vectors(multiply_rows)


_multiply_tile, _multiply_row = _create_micro_kernel(_TILE_ROWS), _create_micro_kernel(1)
