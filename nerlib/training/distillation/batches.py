"""Streams one epoch of augmented training batches, from worker processes if a GPU would wait."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from nerlib.tagger.inference.plan import get_separator_features
from nerlib.tagger.networks.features import BUCKET_COUNT, Vocabulary, WordFeatures
from nerlib.text.spans import OUTSIDE
from nerlib.training.data.augmentation import augment_texts, hyphenate_name_pairs
from nerlib.training.distillation.soft_labels import SoftLabels
from nerlib.training.trainer import batch_by_length
from nerlib.utils.arrays import Array, expand_ranges

_CHUNK_PASSAGES = 10_000  # augmented together, and then batched by sentence length
_PREFETCHED_BATCHES = 64  # per worker; about one chunk
# Inference starts the LSTMs inside sentences, so training splits them at this fraction of tokens.
_SPLIT_PROBABILITY = 0.01


class Batch(NamedTuple):
    """The inputs of `BiLstmCnnCrf` for sentences of similar length."""

    word_features: WordFeatures
    word_ids: Array
    separators: Array
    sentence_lengths: Array
    token_indices: Array  # rows of `SoftLabels.tag_costs`


def load_batches(
    soft_labels: SoftLabels,
    vocabulary: Vocabulary,
    batch_tokens: int,
    rng: np.random.Generator,
    worker_count: int,
) -> DataLoader:
    """Return the `Batch` objects of one epoch.

    Args:
        soft_labels: The passages.
        vocabulary: The source of the word features.
        batch_tokens: The approximate number of tokens in a batch.
        rng: Shuffles and augments the passages.
        worker_count: The number of processes that build batches, or 0 for this process.
    """
    return DataLoader(
        _EpochDataset(soft_labels, vocabulary, batch_tokens, rng),
        batch_size=None,
        collate_fn=Batch._make,  # the default would convert the arrays to tensors
        num_workers=worker_count,
        prefetch_factor=_PREFETCHED_BATCHES if worker_count else None,
    )


class _EpochDataset(IterableDataset):
    """One epoch's batches. It omits the tag costs, which are too large to copy to each worker."""

    def __init__(
        self,
        soft_labels: SoftLabels,
        vocabulary: Vocabulary,
        batch_tokens: int,
        rng: np.random.Generator,
    ) -> None:
        self._texts, self._offsets = soft_labels.texts, soft_labels.text_offsets
        self._name_tags = soft_labels.name_tags
        self._vocabulary, self._batch_tokens = vocabulary, batch_tokens
        passages = rng.permutation(np.repeat(np.arange(len(self._texts)), soft_labels.repeats))
        self._chunks = np.array_split(passages, -(-len(passages) // _CHUNK_PASSAGES))
        self._rngs = rng.spawn(len(self._chunks))

    def __len__(self) -> int:
        token_counts = np.diff(self._offsets)
        return sum(-(-token_counts[chunk].sum() // self._batch_tokens) for chunk in self._chunks)

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        first, stride = (worker.id, worker.num_workers) if worker else (0, 1)
        for index in range(first, len(self._chunks), stride):
            yield from self._build_batches(self._chunks[index], self._rngs[index])

    def _build_batches(self, passages: Array, rng: np.random.Generator) -> Iterator[Batch]:
        rows = expand_ranges(self._offsets[passages], self._offsets[passages + 1])
        name_tags = self._name_tags[rows]
        tokens = augment_texts([self._texts[index] for index in passages], rng)
        word_ids, separators = tokens.word_ids.copy(), get_separator_features(tokens)
        hyphenate_name_pairs(tokens.words, word_ids, separators, name_tags[:, 0], rng)
        features = self._vocabulary.featurize(tokens.words, tokens.lower_words)
        # An unseen word hashes to other words' buckets. Random buckets simulate that.
        is_rehashed = rng.random(len(tokens.words)) < 0.5 / (1 + np.bincount(tokens.word_ids))
        features.buckets[is_rehashed] = rng.integers(BUCKET_COUNT, size=(is_rehashed.sum(), 2))

        splits = np.flatnonzero(rng.random(len(rows)) < _SPLIT_PROBABILITY)
        splits = splits[(name_tags[splits] == OUTSIDE).all(axis=1)]
        offsets = np.union1d(tokens.sentence_offsets, splits)
        starts, lengths = offsets[:-1], np.diff(offsets)
        # Jitter mixes short headings with short sentences, and adds little padding.
        jittered_lengths = lengths * rng.uniform(0.85, 1.15, len(lengths))
        for group in batch_by_length(jittered_lengths, self._batch_tokens, rng, sizes=lengths):
            indices = expand_ranges(starts[group], starts[group] + lengths[group])
            words, word_indices = np.unique(word_ids[indices], return_inverse=True)
            yield Batch(
                features.take(words),
                word_indices,
                separators[indices],
                lengths[group],
                rows[indices],
            )
