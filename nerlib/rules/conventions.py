"""Enforces annotation conventions of the standard scheme that the tagger sometimes violates.

An institution's name includes its location, a person's name excludes honorifics, and neither a
heading such as "Geografia" nor bare punctuation is a name.
"""

from collections.abc import Sequence

import numpy as np

from nerlib.lang import Lexicon
from nerlib.text import Spans, TokenBatch, WordTable
from nerlib.text.words import IS_TITLE, STARTS_ALPHANUMERIC
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

_LABELS = ("PER", "ORG", "LOC", "WORK", "MISC")
_PERSON, _ORGANIZATION, _LOCATION, _WORK, _MISC, _OTHER = range(len(_LABELS) + 1)


class Conventions:
    """Corrects spans whose label IDs index `labels`, using the word lists of `lexicon`."""

    def __init__(self, lexicon: Lexicon, labels: Sequence[str]) -> None:
        institutions = lexicon.get_words("institutions")
        self._institutions = WordTable.from_words(institutions) if institutions else None
        self._honorifics = WordTable.from_words([*lexicon.get_words("honorifics"), "."])
        self._connectors = WordTable.from_words(lexicon.get_words("connectors"))
        self._not_works = WordTable.from_words(lexicon.get_words("not_works"))
        self._label_classes = np.array(
            [_LABELS.index(label) if label in _LABELS else _OTHER for label in labels], np.int64
        )

    def merge_institution_locations(
        self, batch: TokenBatch, spans: Spans, is_cell_start: Array
    ) -> Spans:
        """Return `spans` with pairs such as "Universidade" and "Coimbra" merged across "de".

        A merged span does not continue at a token for which `is_cell_start` is true.
        """
        if self._institutions is None or len(spans) < 2:
            return spans
        classes = self._label_classes[spans.labels]
        is_pair = (classes[:-1] == _ORGANIZATION) & (classes[1:] == _LOCATION)
        (indices,) = (is_pair & (spans.starts[1:] <= spans.ends[:-1] + 1)).nonzero()
        if not len(indices):
            return spans
        starts, location_starts = spans.starts[indices], spans.starts[indices + 1]
        indices = indices[
            self._institutions.contains(batch.get_lower_hashes(starts))
            & self._connectors.contains(batch.get_lower_hashes(location_starts - 1))
            & (batch.get_sentence_indices(starts) == batch.get_sentence_indices(location_starts))
            & ~(is_cell_start[spans.ends[indices]] | is_cell_start[location_starts])
        ]
        return Spans(
            np.delete(spans.starts, indices + 1),
            np.delete(spans.ends, indices),
            np.delete(spans.labels, indices + 1),
        )

    def trim_spans(self, batch: TokenBatch, spans: Spans) -> tuple[Array, Array]:
        """Return the start token of each of `spans` after honorifics, and whether it is a name."""
        return _trim_spans(
            spans.starts,
            spans.ends,
            self._label_classes[spans.labels],
            batch.word_ids,
            batch.word_flags,
            batch.word_lengths,
            batch.is_capitalized,
            self._honorifics.contains(batch.lower_hashes),
            self._not_works.contains(batch.get_lower_hashes(spans.starts)),
            batch.sentence_offsets,
        )


@compile_kernel()
def _trim_spans(
    starts: Array,
    ends: Array,
    label_classes: Array,
    word_ids: Array,
    word_flags: Array,
    word_lengths: Array,
    is_capitalized: Array,
    is_honorific: Array,
    starts_with_non_work: Array,
    sentence_offsets: Array,
) -> tuple[Array, Array]:
    trimmed_starts, is_name = starts.copy(), np.zeros(len(starts), np.bool_)
    sentence = 0
    for span in range(len(starts)):
        start, end, first_word = starts[span], ends[span], word_ids[starts[span]]
        is_bare_title = True
        for token in range(start, end):
            word = word_ids[token]
            is_name[span] |= word_flags[word] & STARTS_ALPHANUMERIC != 0
            is_bare_title &= is_honorific[word] or word_lengths[word] == 1
        if label_classes[span] == _PERSON:
            is_name[span] &= not is_bare_title
            while start + 1 < end and is_honorific[word_ids[start]]:
                start += 1
            # In "Senhor do Bonfim" the honorific is part of the name.
            if is_capitalized[word_ids[start]] or not is_capitalized[first_word]:
                trimmed_starts[span] = start
        elif label_classes[span] == _MISC:  # a heading is a sentence of one title-case word
            while sentence_offsets[sentence + 1] <= start:
                sentence += 1
            sentence_length = sentence_offsets[sentence + 1] - sentence_offsets[sentence]
            is_name[span] &= not (sentence_length == 1 and word_flags[first_word] & IS_TITLE)
        elif label_classes[span] == _WORK:
            is_name[span] &= not (end - start == 1 and starts_with_non_work[span])
    return trimmed_starts, is_name
