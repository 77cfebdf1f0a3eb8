"""Floating-point inference through a network's own `forward`."""

import numpy as np
import torch
from torch import Tensor

from nerlib.tagger.inference.plan import InferencePlan
from nerlib.tagger.networks.base import SequenceTagger
from nerlib.tagger.networks.lookup import Lookup
from nerlib.text import TokenBatch
from nerlib.utils.arrays import Array, expand_ranges

_SEQUENCE_BATCH_SIZE = 64
_WORD_BATCH_SIZE = 256


class FloatWordEncoder:
    """Runs the word encoder of `network` on the features that `lookup` gives."""

    def __init__(self, network: SequenceTagger, lookup: Lookup) -> None:
        self._network = network
        self._lookup = lookup

    @torch.inference_mode()
    def embed_words(self, batch: TokenBatch, word_ids: Array) -> Tensor:
        """Return a row for each of `word_ids`, which index the words of `batch`."""
        words, lower_words = batch.words.take(word_ids), batch.lower_words.take(word_ids)
        features, count = self._lookup.featurize(words, lower_words), len(words)
        # Rounding depends on the matrix shape. A fixed block size makes it the same in any batch.
        padded_indices = np.arange(count + -count % _WORD_BATCH_SIZE).clip(max=count - 1)
        blocks = padded_indices.reshape(-1, _WORD_BATCH_SIZE)
        return torch.cat([self._network.words(features.take(block)) for block in blocks])[:count]


class FloatEngine:
    """Computes the `output_columns` of `network`. It supports only plans without context."""

    def __init__(self, network: SequenceTagger, output_columns: Array) -> None:
        self._network = network
        self._output_columns = output_columns

    @torch.inference_mode()
    def __call__(self, embeddings: Tensor, plan: InferencePlan) -> Array:
        emissions = np.empty((len(plan.output_rows), len(self._output_columns)), np.float32)
        sequences = plan.directions[0]
        for offset in range(0, len(sequences.lengths), _SEQUENCE_BATCH_SIZE):
            group = slice(offset, offset + _SEQUENCE_BATCH_SIZE)
            starts, lengths = sequences.start_indices[group], sequences.lengths[group]
            tokens = expand_ranges(starts, starts + lengths)
            outputs = self._network(
                embeddings, plan.word_ids[tokens], plan.token_features[tokens], lengths
            )
            emissions[tokens] = outputs[:, self._output_columns].cpu().numpy()
        return emissions
