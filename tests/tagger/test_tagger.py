import subprocess
import sys

import numpy as np
import pytest
import torch

from nerlib.models.artifact import WEIGHTS_FILE, ModelArtifact
from nerlib.tagger.inference import embedding_cache
from nerlib.tagger.inference.plan import get_separator_features
from nerlib.tagger.networks.serialization import load_weights
from nerlib.tagger.tagger import Tagger
from nerlib.tagger.weights import NetworkWeights
from nerlib.text import Spans, tokenize

HEAD = "standard"
requires_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def read_standard_weights():
    return ModelArtifact.load("standard").files[WEIGHTS_FILE]


def create_tagger():
    return Tagger.from_weights(NetworkWeights.from_bytes(read_standard_weights()), [HEAD], "cpu")


def compute_emissions(tagger, texts):
    return tagger.compute_emissions(tokenize(texts))[HEAD]


def compute_float_emissions(texts, device):
    network, vocabulary = load_weights(read_standard_weights())
    network, batch = network.to(device).eval(), tokenize(texts)
    embeddings = network.words(vocabulary.featurize(batch.words, batch.lower_words))
    lengths = np.diff(batch.sentence_offsets)
    emissions = network(embeddings, batch.word_ids, get_separator_features(batch), lengths)
    return emissions[:, network.column_slices[HEAD]].cpu().numpy()


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=requires_gpu)])
def test_int8_emissions_match_float_network(sample_texts, device):
    actual = compute_emissions(create_tagger(), sample_texts)
    expected = compute_float_emissions(sample_texts, device)
    assert np.abs(actual - expected).mean() < 0.1
    assert (actual.argmax(1) == expected.argmax(1)).mean() > 0.99


@pytest.mark.parametrize("capacity", [0, 20, 1000])
def test_emissions_do_not_depend_on_embedding_cache(sample_texts, monkeypatch, capacity):
    expected = compute_emissions(create_tagger(), sample_texts)
    monkeypatch.setattr(embedding_cache, "_MAX_WORDS", capacity)
    tagger = create_tagger()
    compute_emissions(tagger, sample_texts[:2])
    compute_emissions(tagger, sample_texts[::-1])
    assert np.array_equal(compute_emissions(tagger, sample_texts), expected)


def test_window_with_full_context_matches_whole_sentence():
    tagger, batch = create_tagger(), tokenize(["Um dia a Ana foi de Faro a Braga. Voltou."])
    windows = Spans(np.array([3, 6, 10]), np.array([4, 8, 11]), np.zeros(3, int))
    expected = tagger.compute_emissions(batch)[HEAD][windows.get_token_indices()]
    assert np.array_equal(tagger.compute_emissions(batch, windows, context=1000)[HEAD], expected)
    assert not np.array_equal(tagger.compute_emissions(batch, windows, context=1)[HEAD], expected)


def test_tagging_on_cpu_does_not_import_torch():
    program = (
        "import sys, nerlib\n"
        f"pipeline = nerlib.load(device={'cpu' if torch.cuda.is_available() else 'auto'!r})\n"
        "print(len(pipeline.tag('Ana Silva vive em Lisboa.')), 'torch' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.split() == ["2", "False"]
