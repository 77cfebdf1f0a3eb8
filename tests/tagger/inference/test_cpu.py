"""The CPU engine and the word encoder, on random networks whose layers fill no whole vector."""

import numpy as np
import pytest
import torch

from nerlib.tagger.heads import Head
from nerlib.tagger.inference.plan import get_separator_features
from nerlib.tagger.inference.word_encoder import CachedWordEncoder
from nerlib.tagger.networks.bilstm_cnn_crf import BiLstmCnnCrf
from nerlib.tagger.networks.features import Vocabulary
from nerlib.tagger.tagger import Tagger
from nerlib.tagger.weights import NetworkConfig, NetworkWeights
from nerlib.text import tokenize
from nerlib.utils.arrays import to_string_array
from nerlib.utils.hashing import hash_strings

HEADS = {"names": Head(("PER", "LOC")), "wide": Head(tuple(map(str, range(70))), spans=False)}
VOCABULARY = Vocabulary(
    hashes=np.sort(hash_strings(to_string_array(["de", "lisboa", "o"]))),
    vector_rows=np.array([[1, 2], [2, 0], [3, 3]], np.uint16),
    rarities=np.array([[0, 9], [20, 4], [1, 1]], np.uint8),
)
CONFIGS = [NetworkConfig(4, *[1] * 9), NetworkConfig(4, 5, 3, 17, 7, 2, 67, 21, 35, 70)]


@pytest.fixture(params=CONFIGS, ids=["one-unit", "odd-sizes"])
def network(request):
    torch.manual_seed(0)
    network = BiLstmCnnCrf(request.param, HEADS).requires_grad_(False).eval()
    network.words.vectors.random_(-60, 60)
    normalization = network.words.mix[3]
    for name in ("weight", "bias", "running_mean", "running_var"):
        getattr(normalization, name).uniform_(0.2, 0.9)
    return network


def embed_in_float(network, batch):
    return network.words(VOCABULARY.featurize(batch.words, batch.lower_words))


def test_word_embeddings_are_rounded_float_embeddings(network, sample_texts):
    batch = tokenize(sample_texts)
    weights = NetworkWeights(network.config, HEADS, VOCABULARY, network.get_arrays())
    actual = CachedWordEncoder(weights).embed_words(batch, np.arange(len(batch.words)))
    assert np.abs(actual - 127 * embed_in_float(network, batch).numpy()).max() < 0.501


def test_emissions_match_float_network(network, sample_texts):
    batch = tokenize(sample_texts)
    emissions = Tagger.from_network(network, VOCABULARY, [*HEADS]).compute_emissions(batch)
    features, lengths = get_separator_features(batch), np.diff(batch.sentence_offsets)
    expected = network(embed_in_float(network, batch), batch.word_ids, features, lengths)
    assert np.abs(np.hstack([*emissions.values()]) - expected.numpy()).max() < 0.02


def test_emissions_do_not_depend_on_batch(network, sample_texts):
    def compute_emissions(texts):
        tagger = Tagger.from_network(network, VOCABULARY, ["wide"])
        return tagger.compute_emissions(tokenize(texts))["wide"]

    separate = np.vstack([compute_emissions([text]) for text in sample_texts])
    assert np.array_equal(compute_emissions(sample_texts * 3), np.vstack([separate] * 3))
