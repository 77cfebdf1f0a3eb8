"""Reads a weights file into NumPy arrays, without torch. `networks.serialization` writes it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from nerlib.errors import NerlibError
from nerlib.tagger.heads import Head
from nerlib.tagger.networks.features import BUCKET_COUNT, RARITY_LEVELS, TRAIT_COUNT, Vocabulary
from nerlib.tagger.networks.lookup import Lookup
from nerlib.text.tokenizer import Separator
from nerlib.utils.arrays import Array

LAYOUT_KEY = "layout.json"  # a byte tensor of JSON: the config under "shape", and "heads"
VECTOR_SCALE = 32  # pretrained vectors are stored as int8, multiplied by this
BYTE_KERNEL_SIZE = 3
BATCH_NORM_EPSILON = 1e-5


@dataclass(frozen=True)
class NetworkConfig:
    """The layer sizes of a `BiLstmCnnCrf`. The field names are stored in the weights file."""

    vector_rows: int  # the number of pretrained vectors
    vector: int = 128  # a pretrained vector
    byte: int = 16  # a byte embedding
    filters: int = 64  # the output of the byte CNN
    bucket: int = 32  # a hash embedding
    trait: int = 32  # an embedding of frequency and word shape
    word_hidden: int = 256  # the word encoder's hidden layer
    word: int = 128  # the word encoder's output
    lstm: int = 192  # the state of one LSTM direction
    hidden: int = 256  # the layer between the BiLSTM and the heads

    @property
    def word_input(self) -> int:
        """The input size of the word encoder's hidden layer."""
        return 2 * self.vector + self.filters + self.bucket + self.trait


@dataclass(frozen=True)
class NetworkWeights:
    """A trained `BiLstmCnnCrf`. `arrays` is its state dict.

    The compiled kernels check no bounds, so every shape and stored index is checked here.

    Raises:
        ValueError: `arrays` or `vocabulary` does not match `config` and `heads`.
    """

    config: NetworkConfig
    heads: dict[str, Head]
    vocabulary: Vocabulary
    arrays: dict[str, Array]

    def __post_init__(self) -> None:
        if not all(type(size) is int and size > 0 for size in asdict(self.config).values()):
            raise ValueError(f"layer sizes must be positive integers; got {self.config}")
        expected_shapes = _get_shapes(self.config, self.heads)
        for name in sorted({*expected_shapes, *self.arrays}):
            shape = self.arrays[name].shape if name in self.arrays else None
            if shape != (expected := expected_shapes.get(name)):
                raise ValueError(f"the shape of {name} must be {expected}; got {shape}")
        _check_vocabulary(self.vocabulary, self.config.vector_rows)

    @classmethod
    def from_bytes(cls, content: bytes) -> NetworkWeights:
        """Return the weights in `content`, a model's main weights file.

        Raises:
            NerlibError: `content` is corrupt, or holds another architecture.
        """
        with translate_weights_errors():
            config, heads, vocabulary, arrays = parse_weights(content, Vocabulary)
            return cls(NetworkConfig(**config), heads, vocabulary, arrays)

    def get_float_array(self, name: str) -> Array:
        """Return the array `name` in single precision."""
        return self.arrays[name].astype(np.float32)


def parse_weights[V: (Vocabulary, Lookup)](
    content: bytes, vocabulary_class: type[V]
) -> tuple[dict[str, Any], dict[str, Head], V, dict[str, Array]]:
    """Return the config, the heads, the `vocabulary_class` and the state dict in `content`."""
    arrays = safetensors.numpy.load(content)
    layout = json.loads(arrays.pop(LAYOUT_KEY).tobytes())
    vocabulary = vocabulary_class(
        *(arrays.pop(f"vocabulary.{field.name}") for field in fields(vocabulary_class))
    )
    heads = {name: Head(**head) for name, head in dict(layout["heads"]).items()}
    return layout["shape"], heads, vocabulary, arrays


@contextmanager
def translate_weights_errors() -> Iterator[None]:
    """Raise `NerlibError` in place of the errors that a corrupt weights file causes."""
    try:
        yield
    except (SafetensorError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise NerlibError(f"the model's weights are damaged: {error}") from None


def _get_shapes(config: NetworkConfig, heads: dict[str, Head]) -> dict[str, tuple[int, ...]]:
    """Return the shape of each array in the state dict of a network with `config` and `heads`."""
    shapes: dict[str, tuple[int, ...]] = {
        "words.vectors": (config.vector_rows, config.vector),
        "words.bytes.weight": (256, config.byte),
        "words.buckets.weight": (BUCKET_COUNT, config.bucket),
        "words.traits.weight": (TRAIT_COUNT, config.trait),
        "words.mix.3.num_batches_tracked": (),
    }
    for name in ("weight", "bias", "running_mean", "running_var"):
        shapes[f"words.mix.3.{name}"] = (config.word,)
    linear_layers = {
        "words.filters.{}": (config.filters, BYTE_KERNEL_SIZE * config.byte),
        "words.mix.0.{}": (config.word_hidden, config.word_input),
        "words.mix.2.{}": (config.word, config.word_hidden),
        "hidden.{}": (config.hidden, 2 * config.lstm),
        "output.{}": (sum(head.size for head in heads.values()), config.hidden),
    }
    for lstm in ("lstms.0", "lstms.1"):
        linear_layers[lstm + ".{}_ih_l0"] = 4 * config.lstm, config.word + len(Separator)
        linear_layers[lstm + ".{}_hh_l0"] = 4 * config.lstm, config.lstm
    for template, shape in linear_layers.items():
        shapes |= {template.format("weight"): shape, template.format("bias"): shape[:1]}
    return shapes | {
        f"transitions.{name}": (head.size, head.size) for name, head in heads.items() if head.spans
    }


def _check_vocabulary(vocabulary: Vocabulary, vector_count: int) -> None:
    hashes = vocabulary.hashes
    if not (hashes.ndim == 1 and len(hashes) and hashes.dtype.kind in "iu"):
        raise ValueError(f"vocabulary.hashes must list integers; got {hashes.dtype} {hashes.shape}")
    for name, limit in (("vector_rows", vector_count), ("rarities", RARITY_LEVELS)):
        indices, shape = getattr(vocabulary, name), (len(hashes), 2)
        is_index_table = indices.shape == shape and indices.dtype.kind in "iu"
        if not (is_index_table and indices.min() >= 0 and indices.max() < limit):
            raise ValueError(
                f"vocabulary.{name} must have shape {shape} and integers from 0 to {limit - 1}"
            )
