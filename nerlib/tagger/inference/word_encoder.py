"""The word encoder of `BiLstmCnnCrf` for inference: on the CPU, with a cache and without torch."""

from functools import reduce
from operator import add

import numpy as np
from numba import njit

from nerlib.tagger.inference.embedding_cache import EmbeddingCache
from nerlib.tagger.inference.matmul import PANEL_COLUMNS, PackedMatrix, pad_axis
from nerlib.tagger.inference.quantization import quantize_activations
from nerlib.tagger.inference.simd import LANE_COUNT, Value, VectorView, emit_range, trace_vectors
from nerlib.tagger.networks.features import SPELLING_BYTES, WordFeatures
from nerlib.tagger.weights import BATCH_NORM_EPSILON, BYTE_KERNEL_SIZE, VECTOR_SCALE, NetworkWeights
from nerlib.text import TokenBatch
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

_BLOCK_ROWS = 256  # small enough for a block's activations to stay in the L2 cache


class CachedWordEncoder:
    """Computes the int8 word embeddings of `weights`. A word's does not depend on the others."""

    def __init__(self, weights: NetworkWeights) -> None:
        self._config, self._vocabulary = weights.config, weights.vocabulary
        self._vectors = weights.arrays["words.vectors"]
        self._buckets = weights.arrays["words.buckets.weight"]
        self._traits = weights.get_float_array("words.traits.weight")
        self._filter_tables = _build_filter_tables(weights)
        self._hidden, self._output = _pack_hidden_layer(weights), _pack_output_layer(weights)
        self._cache = EmbeddingCache(weights.config.word)

    def embed_words(self, batch: TokenBatch, word_ids: Array) -> Array:
        """Return a row for each of `word_ids`, which index the words of `batch`."""
        return self._cache.get_embeddings(
            batch.word_hashes[word_ids], lambda missing: self._encode(batch, word_ids[missing])
        )

    def _encode(self, batch: TokenBatch, word_ids: Array) -> Array:
        features = self._vocabulary.featurize_selection(batch, word_ids)
        embeddings = np.empty((len(word_ids), self._config.word), np.int8)
        for start in range(0, len(word_ids), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            hidden = self._hidden.apply(self._look_up(features.take(rows)))
            outputs = self._output.apply(np.maximum(hidden, 0, out=hidden))
            embeddings[rows] = quantize_activations(np.tanh(outputs[:, : self._config.word]))
        return embeddings

    def _look_up(self, features: WordFeatures) -> Array:
        """Return the inputs of the hidden layer."""
        return _concatenate_inputs(
            self._vectors.take(features.vector_rows, axis=0),
            _apply_filters(features.spelling, self._filter_tables),
            self._config.filters,
            self._buckets.take(features.buckets, axis=0).astype(np.float32),
            self._traits.take(features.traits, axis=0),
        )


def _build_filter_tables(weights: NetworkWeights) -> Array:
    """Return the byte CNN as lookup tables, indexed by kernel tap, byte and filter."""
    filters = weights.get_float_array("words.filters.weight")
    filters = filters.reshape(len(filters), BYTE_KERNEL_SIZE, -1)
    tables = np.einsum("be,fpe->pbf", weights.get_float_array("words.bytes.weight"), filters)
    tables[0] += weights.get_float_array("words.filters.bias")
    return pad_axis(tables, -1, LANE_COUNT)


def _pack_hidden_layer(weights: NetworkWeights) -> PackedMatrix:
    weight = weights.get_float_array("words.mix.0.weight")
    weight[:, : 2 * weights.config.vector] /= VECTOR_SCALE
    return PackedMatrix.from_float(weight, weights.get_float_array("words.mix.0.bias"))


def _pack_output_layer(weights: NetworkWeights) -> PackedMatrix:
    """Return the last linear layer, with the batch normalization that follows it folded in."""
    weight, bias, gain, shift, mean, variance = (
        weights.get_float_array(f"words.mix.{name}")
        for name in ("2.weight", "2.bias", "3.weight", "3.bias", "3.running_mean", "3.running_var")
    )
    scales = gain / np.sqrt(variance + BATCH_NORM_EPSILON)
    padded_weight = pad_axis(weight * scales[:, None], 1, PANEL_COLUMNS)
    return PackedMatrix.from_float(padded_weight, (bias - mean) * scales + shift)


@compile_kernel()
def _concatenate_inputs(
    vectors: Array, maxima: Array, filter_count: int, buckets: Array, traits: Array
) -> Array:
    """Return each word's `vectors`, its filters' `maxima` and the sums of its other embeddings."""
    word_count, form_count, vector_size = vectors.shape
    filters_start = form_count * vector_size
    buckets_start = filters_start + filter_count
    traits_start = buckets_start + buckets.shape[2]
    inputs = np.zeros((word_count, traits_start + traits.shape[2]), np.float32)
    for word, row in enumerate(inputs):
        for form in range(form_count):
            _add_vector(vectors[word, form], row[form * vector_size :])
        _add_vector(maxima[word, :filter_count], row[filters_start:])
        for bucket in buckets[word]:
            _add_vector(bucket, row[buckets_start:])
        for trait in traits[word]:
            _add_vector(trait, row[traits_start:])
    return inputs


@njit(inline="always")
def _add_vector(vector: Array, target: Array) -> None:
    for index in range(len(vector)):
        target[index] += vector[index]


@compile_kernel()
def _apply_filters(spelling: Array, tables: Array) -> Array:
    """Return each filter's maximum over the byte windows of each row of `spelling`."""
    maxima = np.empty((len(spelling), tables.shape[2]), np.float32)
    for word in range(len(spelling)):
        _pool_windows(spelling[word], tables, maxima[word])
    return maxima


@trace_vectors
def _pool_windows(spelling: VectorView, tables: VectorView, maxima: VectorView) -> None:
    byte_values = [spelling.load_index(index) for index in range(SPELLING_BYTES)]
    for column in emit_range(maxima.shape[0], LANE_COUNT):
        window_sums = [
            reduce(
                add,
                (tables[tap, byte_values[start + tap], column] for tap in range(BYTE_KERNEL_SIZE)),
            )
            for start in range(SPELLING_BYTES - BYTE_KERNEL_SIZE + 1)
        ]
        maxima[column] = reduce(Value.maximum, window_sums)
