"""Int8 quantization of `BiLstmCnnCrf`, shared by the CPU and GPU engines.

Every matmul input is in the range of tanh, so one fixed activation scale fits them all. Integer
accumulation is exact, which makes a sentence's emissions the same in any batch.
"""

from typing import Any, NamedTuple

import numpy as np

from nerlib.tagger.weights import NetworkWeights
from nerlib.utils.arrays import Array

ACTIVATION_SCALE = np.float32(127)
# AVX2 adds pairs of products in 16 bits, which 7-bit weights cannot overflow.
INT7_MAX = 63
# The input at which `approximate_tanh` reaches 1.
TANH_SATURATION = np.float32(3.64)


class QuantizedLayer(NamedTuple):
    """A linear layer that computes `(inputs @ weight.T) * scales + bias`."""

    weight: Array  # int8, with a row per output
    scales: Array
    bias: Array

    @classmethod
    def from_float(cls, weight: Array, bias: Array) -> QuantizedLayer:
        """Quantize each row of `weight` to integers within ±`INT7_MAX`. `bias` stays float."""
        row_scales = np.abs(weight).max(axis=1).clip(min=1e-12) / INT7_MAX
        integers = (weight / row_scales[:, None]).round().astype(np.int8)
        return cls(integers, row_scales / ACTIVATION_SCALE, bias)


class QuantizedNetwork(NamedTuple):
    """The layers that follow the word encoder.

    An LSTM's input is a word embedding and then the hidden state. Its bias has a row per separator.
    """

    lstms: list[QuantizedLayer]
    hidden: QuantizedLayer
    output: QuantizedLayer

    @classmethod
    def from_float(cls, weights: NetworkWeights, output_columns: Array) -> QuantizedNetwork:
        """Quantize `weights`, keeping only the `output_columns` of the last layer."""
        hidden, output = (
            [weights.get_float_array(f"{layer}.{name}") for name in ("weight", "bias")]
            for layer in ("hidden", "output")
        )
        return cls(
            [_quantize_lstm(weights, direction) for direction in range(2)],
            QuantizedLayer.from_float(*hidden),
            QuantizedLayer.from_float(*(array[output_columns] for array in output)),
        )


def quantize_activations(values: Any) -> Any:
    """Return an array or tensor of `values` from -1 to 1 as integer-valued floats within ±127."""
    return (values * float(ACTIVATION_SCALE)).round()


def approximate_tanh(x: Any) -> tuple[Any, Any]:
    """Return the numerator and the denominator of a Padé approximant of tanh(`x`).

    `x` is a SIMD vector or a tensor. Within ±`TANH_SATURATION`, the error is under a fifth of an
    int8 step.
    """
    square = x * x
    return x * ((square + 105) * square + 945), (square * 15 + 420) * square + 945


def _quantize_lstm(weights: NetworkWeights, direction: int) -> QuantizedLayer:
    input_weight, state_weight, input_bias, state_bias = (
        weights.get_float_array(f"lstms.{direction}.{name}_l0")
        for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    word_weight, separator_weight = np.hsplit(input_weight, [weights.config.word])
    # The separator input is one-hot, so its weights fold into the bias.
    biases = separator_weight.T + (input_bias + state_bias)
    return QuantizedLayer.from_float(np.hstack([word_weight, state_weight]), biases)
