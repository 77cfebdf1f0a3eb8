"""The output of a name recognizer, and the input of the entity resolver."""

from typing import NamedTuple

import numpy as np

from nerlib.utils.arrays import Array


class ScoredSpans(NamedTuple):
    """Sorted token spans that may be names, scored from their own sentences only."""

    starts: Array
    ends: Array
    is_tagged: Array  # true if a tagger predicted the span, false if only PAMPO did
    probabilities: Array  # a column per label
    subtype_ids: Array  # the best subtype under each label

    @classmethod
    def create_empty(cls, label_count: int) -> ScoredSpans:
        """Return no spans, with `label_count` columns in the per-label arrays."""
        return cls(
            starts=np.empty(0, np.int64),
            ends=np.empty(0, np.int64),
            is_tagged=np.empty(0, bool),
            probabilities=np.empty((0, label_count), np.float32),
            subtype_ids=np.empty((0, label_count), np.int16),
        )

    @classmethod
    def concatenate(cls, parts: list[ScoredSpans]) -> ScoredSpans:
        """Return the spans of all `parts`, in the given order."""
        if len(parts) == 1:
            return parts[0]
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Array) -> ScoredSpans:
        """Return the spans at the indices `rows`."""
        return ScoredSpans(*[column[rows] for column in self])

    def filter(self, keep_mask: Array) -> ScoredSpans:
        """Return the spans for which `keep_mask` is true."""
        (rows,) = keep_mask.nonzero()
        return self if len(rows) == len(keep_mask) else self.take(rows)
