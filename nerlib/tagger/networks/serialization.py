"""Stores a network, its config, its heads and its vocabulary in one safetensors file."""

import json
from collections.abc import Callable
from dataclasses import asdict

import numpy as np
import safetensors.numpy
import torch

from nerlib.tagger.networks.base import SequenceTagger
from nerlib.tagger.networks.bilstm_cnn_crf import BiLstmCnnCrf
from nerlib.tagger.networks.configurable import Architecture, ConfigurableNetwork
from nerlib.tagger.networks.features import Vocabulary
from nerlib.tagger.networks.lookup import Lookup
from nerlib.tagger.weights import (
    LAYOUT_KEY,
    NetworkWeights,
    parse_weights,
    translate_weights_errors,
)
from nerlib.utils.arrays import Array


def dump_weights(network: SequenceTagger, vocabulary: Vocabulary | Lookup) -> bytes:
    """Return the safetensors bytes of `network`, in half precision, and `vocabulary`."""
    arrays = {
        name: (tensor.half() if tensor.is_floating_point() else tensor).cpu().numpy()
        for name, tensor in network.state_dict().items()
    }
    arrays |= {f"vocabulary.{name}": array for name, array in asdict(vocabulary).items()}
    heads = {name: asdict(head) for name, head in network.heads.items()}
    layout = json.dumps({"shape": asdict(network.config), "heads": heads})
    return safetensors.numpy.save(arrays | {LAYOUT_KEY: np.frombuffer(layout.encode(), np.uint8)})


def load_weights(content: bytes) -> tuple[BiLstmCnnCrf, Vocabulary]:
    """Return the frozen network and the vocabulary in `content`, a model's main weights file.

    Raises:
        NerlibError: `content` is corrupt, or holds another architecture.
    """
    weights = NetworkWeights.from_bytes(content)
    network = _load_state_dict(lambda: BiLstmCnnCrf(weights.config, weights.heads), weights.arrays)
    return network, weights.vocabulary


def load_configurable_weights(content: bytes) -> tuple[ConfigurableNetwork, Lookup]:
    """Return the frozen network and the vocabulary in `content`, a model's `names.safetensors`.

    Raises:
        NerlibError: `content` is corrupt, or holds another architecture.
    """
    with translate_weights_errors():
        config, heads, lookup, arrays = parse_weights(content, Lookup)
        architecture = Architecture(**config)
        network = _load_state_dict(lambda: ConfigurableNetwork(architecture, lookup, heads), arrays)
    return network, lookup


def _load_state_dict[N: SequenceTagger](
    create_network: Callable[[], N], arrays: dict[str, Array]
) -> N:
    with torch.random.fork_rng(devices=[]):  # initialization must not advance the global RNG
        network = create_network()
    network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
    return network.requires_grad_(False)
