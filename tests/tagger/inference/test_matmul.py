"""The matmul on this CPU. `test_instruction_sets.py` reruns these tests for other targets."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerlib.tagger.inference.matmul import ZERO_POINT, PackedMatrix, pad_axis
from nerlib.tagger.inference.quantization import QuantizedLayer

shapes = st.tuples(st.integers(0, 70), st.integers(1, 150), st.integers(1, 150))
seeds = st.integers(0, 1000)


def quantize_weight(weight):
    return QuantizedLayer.from_float(weight, np.zeros(len(weight))).weight


def multiply_int8(inputs, weight):
    unsigned = pad_axis((inputs + ZERO_POINT).astype(np.uint8), 1, 4)
    return PackedMatrix.from_int8(weight).apply(unsigned)[:, : len(weight)]


@given(shapes, seeds)
def test_int8_product_is_exact(shape, seed):
    (row_count, input_size, output_size), rng = shape, np.random.default_rng(seed)
    weight = quantize_weight(rng.normal(size=(output_size, input_size)))
    inputs = rng.integers(-127, 128, (row_count, input_size))
    assert np.array_equal(multiply_int8(inputs, weight), inputs @ weight.T)


@given(seeds, st.floats(0.02, 1))
def test_extreme_values_do_not_overflow(seed, density):
    magnitudes = np.random.default_rng(seed).random((32, 320)) < density
    weight = quantize_weight(magnitudes * np.resize([1.0, -1.0], (32, 1)))
    inputs = np.resize([127, -127], (5, 1)).repeat(320, axis=1)
    assert np.array_equal(multiply_int8(inputs, weight), inputs @ weight.T)


@given(shapes, seeds)
def test_float_product_is_accurate_and_independent_of_other_rows(shape, seed):
    (row_count, input_size, output_size), rng = shape, np.random.default_rng(seed)
    weight = rng.standard_normal((output_size, input_size), np.float32)
    bias = rng.standard_normal(output_size, np.float32)
    inputs = rng.standard_normal((row_count, input_size), np.float32)
    matrix = PackedMatrix.from_float(weight, bias)
    sums = matrix.apply(inputs)
    assert np.allclose(sums[:, :output_size], inputs @ weight.T + bias, atol=1e-4)
    assert np.array_equal(matrix.apply(inputs[:1]), sums[:1])


def test_mismatched_input_size_is_rejected():
    matrix = PackedMatrix.from_int8(np.ones((3, 32), np.int8))
    with pytest.raises(ValueError, match="do not match"):
        matrix.apply(np.zeros((2, 16), np.uint8))
