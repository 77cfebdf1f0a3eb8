"""LXNER's corrections to a tagger's spans, from part-of-speech tags and indicator words."""

from collections.abc import Collection, Sequence

import numpy as np

from nerlib.lang import Lexicon
from nerlib.text import Spans, TokenBatch, WordTable
from nerlib.utils.arrays import Array

_NO_LABEL = -1


class Corrections:
    """Corrects the boundaries and the labels of spans.

    Args:
        lexicon: Provides `indicators.txt`, the first words that imply a label, such as "Banco".
        labels: The label names that the spans' label IDs index.
        enabled: Any of `adjacent`, `proper_nouns` and `indicators`.
    """

    def __init__(self, lexicon: Lexicon, labels: Sequence[str], enabled: Collection[str]) -> None:
        self._enabled = enabled
        label_ids_by_word = {
            word: labels.index(label)
            for label, words in lexicon.get_pairs("indicators")
            if label in labels
            for word in words.split()
        }
        self._indicators = WordTable(label_ids_by_word, _NO_LABEL)

    def adjust_boundaries(
        self,
        batch: TokenBatch,
        spans: Spans,
        is_proper_noun: Array,
        *,
        is_cell_start: Array | None = None,
        recover: bool = False,
    ) -> Spans:
        """Return `spans` merged where adjacent, and extended over the neighboring proper nouns.

        Args:
            batch: The tokens that `spans` index.
            spans: The tagger's spans.
            is_proper_noun: One flag per token.
            is_cell_start: One flag per token, true if a span cannot continue at it.
            recover: Also return the untagged runs of proper nouns that start with an indicator.
        """
        if not {"adjacent", "proper_nouns"} & {*self._enabled}:
            return spans
        label_ids = np.full(len(batch), _NO_LABEL)
        label_ids[spans.get_token_indices()] = spans.labels.repeat(spans.lengths)
        is_tagged = is_inside = label_ids != _NO_LABEL
        if "proper_nouns" in self._enabled:
            is_inside = is_tagged | is_proper_noun & batch.is_capitalized[batch.word_ids]
        continues_run = np.append(False, is_inside[1:] & is_inside[:-1])
        continues_run[batch.sentence_offsets[:-1]] = False
        if is_cell_start is not None:
            continues_run &= ~is_cell_start
        if "adjacent" not in self._enabled:
            continues_run[spans.starts[1:][spans.starts[1:] == spans.ends[:-1]]] = False
        runs = Spans.from_tags(is_inside.astype(np.uint8) + continues_run)
        has_span = runs.sum_per_span(is_tagged) > 0
        first_span_indices = np.searchsorted(spans.starts, runs.starts[has_span])
        runs.labels[has_span] = spans.labels[first_span_indices]
        return runs[has_span | recover & (self._get_indicated_labels(batch, runs) != _NO_LABEL)]

    def apply_indicators(self, batch: TokenBatch, spans: Spans, probabilities: Array) -> Array:
        """Return `probabilities`, one row per span, corrected by indicator words.

        A multi-token span that starts with an indicator has all its mass moved to that label.
        """
        if "indicators" not in self._enabled:
            return probabilities
        label_ids = self._get_indicated_labels(batch, spans)
        one_hot = np.eye(probabilities.shape[1])[label_ids]
        corrected = one_hot * probabilities.sum(axis=1, keepdims=True)
        is_indicated = (label_ids != _NO_LABEL) & (spans.lengths > 1)
        return np.where(is_indicated[:, None], corrected, probabilities)

    def _get_indicated_labels(self, batch: TokenBatch, spans: Spans) -> Array:
        return self._indicators.get_values(batch.get_lower_hashes(spans.starts))
