import numpy as np

from nerlib.models.artifact import WEIGHTS_FILE, ModelArtifact
from nerlib.tagger.networks.serialization import load_weights
from nerlib.tagger.tagger import Tagger
from nerlib.text import tokenize
from nerlib.training.distillation.pruning import prune_network


def test_pruning_to_same_size_preserves_emissions(sample_texts):
    original, vocabulary = load_weights(ModelArtifact.load("standard").files[WEIGHTS_FILE])
    permuted = prune_network(original, original.config.lstm, original.config.hidden)

    def compute_emissions(network):
        tagger = Tagger.from_network(network, vocabulary, ["standard"])
        return tagger.compute_emissions(tokenize(sample_texts))["standard"]

    assert np.array_equal(
        compute_emissions(permuted.requires_grad_(False)), compute_emissions(original)
    )
