"""Finds name candidates: sequences of capitalized words, without leading titles or stop words."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nerlib.lang import PORTUGUESE
from nerlib.text import Spans, TokenBatch
from nerlib.text.normalization import normalize_strings
from nerlib.training.bootstrapping.cues import CONNECTORS, OCCUPATIONS, TITLES
from nerlib.utils.arrays import Array, to_numpy_mask


class NameCandidates:
    """The name candidates of a token batch.

    Attributes:
        batch: The tokens.
        spans: The token span of each candidate.
        names: The distinct normalized surface forms.
        name_ids: For each candidate, its index in `names`.
    """

    def __init__(self, batch: TokenBatch, is_common_word: Array | None = None) -> None:
        """`is_common_word` masks the `batch.words` that are capitalized only to start sentences."""
        self.batch = batch
        self._starts_sentence = starts_sentence = np.zeros(len(batch) + 1, bool)
        starts_sentence[batch.sentence_offsets] = True
        is_upper = to_numpy_mask(pc.match_substring_regex(batch.words, r"^\p{Lu}"))[batch.word_ids]
        is_one_letter = to_numpy_mask(pc.equal(pc.utf8_length(batch.words), 1))[batch.word_ids]
        is_period, is_title = self.match_words(["."]), self.match_words(TITLES)
        follows_initial = np.roll(is_upper & is_one_letter, 1)
        is_connector = self.match_words(CONNECTORS) | is_period & follows_initial
        is_between_upper = np.roll(is_upper, 1) & np.roll(is_upper, -1) & ~starts_sentence[1:]
        is_inside = is_upper | is_connector & is_between_upper
        is_continuation = is_inside & np.roll(is_inside, 1) & ~starts_sentence[:-1]
        spans = Spans.from_tags(is_inside.astype(np.uint8) + is_continuation)

        is_prefix = self.match_words(PORTUGUESE.get_words("stop_words")) | is_title | is_connector
        if is_common_word is not None:
            is_prefix |= is_common_word[batch.word_ids] & starts_sentence[:-1]
        starts = _advance_indices(spans.starts, is_prefix, 1, spans.ends)
        self.spans = Spans(starts, spans.ends, spans.labels)[starts < spans.ends]
        self._is_title, self._is_title_suffix = is_title, is_period | is_connector
        surface_forms = batch.pack_surface_forms(self.spans.starts, self.spans.ends)
        encoded = normalize_strings(surface_forms).to_arrow().dictionary_encode()
        self.names, self.name_ids = encoded.dictionary, encoded.indices.to_numpy()

    @cached_property
    def starts_with_titles(self) -> Array:
        """The start of each candidate, extended over titles such as "ex-presidente" and "D."."""
        is_title = self._is_title | self._is_title_suffix & np.roll(self._is_title, 1)
        is_title &= ~self.match_words(CONNECTORS) | self.match_words(["-"])
        is_title[self.spans.get_token_indices()] = False
        sentence_indices = self.batch.get_sentence_indices(self.spans.starts)
        sentence_starts = self.batch.sentence_offsets[sentence_indices]
        return _advance_indices(self.spans.starts - 1, is_title, -1, sentence_starts - 1) + 1

    def match_words(self, words: Sequence[str]) -> Array:
        """Return a mask of the tokens whose lowercase form is in `words`."""
        is_match = pc.is_in(self.batch.lower_words, pa.array(words, pa.large_string()))
        return to_numpy_mask(is_match)[self.batch.word_ids]

    def find_seed_names(self) -> pa.LargeStringArray:
        """Return each occurrence of a multiword name followed by a comma and an occupation."""
        precedes_occupation = np.roll(self.match_words(OCCUPATIONS), -1)
        is_cue = self.match_words([","]) & precedes_occupation & ~self._starts_sentence[1:]
        is_seed = np.append(is_cue, False)[self.spans.ends] & (self.spans.lengths > 1)
        return self.names.take(self.name_ids[is_seed])

    def average_per_name(self, values: Array) -> Array:
        """Return the mean of `values`, which has an item per candidate, for each of `names`."""
        return np.bincount(self.name_ids, values) / np.bincount(self.name_ids)


def _advance_indices(indices: Array, skip_mask: Array, step: int, limits: Array) -> Array:
    """Return `indices`, each moved by `step` while `skip_mask` is true, up to its limit."""
    indices, active = indices.copy(), np.arange(len(indices))
    while len(active := active[indices[active] != limits[active]]):
        active = active[skip_mask[indices[active]]]
        indices[active] += step
    return indices
