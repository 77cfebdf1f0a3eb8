"""Output heads: each predicts one label set for the same tokens."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nerlib.errors import NerlibError
from nerlib.text import Spans
from nerlib.utils.arrays import Array
from nerlib.utils.jit import compile_kernel

MAX_SPAN_LABELS = 127  # an IOB2 tag is stored in one byte


@dataclass(frozen=True)
class Head:
    """One output of a network. The field names are stored in the weights file.

    Attributes:
        labels: The label names.
        spans: True for IOB2 spans decoded by a CRF, False for one label per token.
        within: The head whose spans this head assigns subtypes to, if any.

    Raises:
        NerlibError: `spans` is true and there are more than `MAX_SPAN_LABELS` labels.
    """

    labels: tuple[str, ...]
    spans: bool = True
    within: str | None = None

    def __post_init__(self) -> None:
        if self.spans and len(self.labels) > MAX_SPAN_LABELS:
            raise NerlibError(
                f"there are {len(self.labels)} labels; the limit is {MAX_SPAN_LABELS}"
            )

    @property
    def size(self) -> int:
        """The number of tags."""
        return 2 * len(self.labels) + 1 if self.spans else len(self.labels)


def compute_column_slices(heads: dict[str, Head]) -> dict[str, slice]:
    """Return the columns of each of `heads` in an output layer that concatenates them."""
    column_slices, start = {}, 0
    for name, head in heads.items():
        column_slices[name] = slice(start, start + head.size)
        start += head.size
    return column_slices


class SubtypeClassifier:
    """Assigns subtypes to the spans of `parent_head`, if a head of `LABEL/TYPE` tags refines it.

    Attributes:
        head_names: The name of the subtype head, or nothing.
        subtypes: None, followed by the subtype names.
    """

    def __init__(
        self, heads: dict[str, Head], parent_head: str | None, labels: Sequence[str]
    ) -> None:
        self.head_names = [
            name for name, head in heads.items() if parent_head and head.within == parent_head
        ][:1]
        tags = [tag.partition("/") for name in self.head_names for tag in heads[name].labels]
        self.subtypes = (None, *(subtype for _, _, subtype in tags))
        self._label_count = len(labels)
        label_ids = {label: label_id for label_id, label in enumerate(labels)}
        self._label_ids = np.array([label_ids.get(parent, -1) for parent, _, _ in tags], np.int64)

    def classify_spans(self, spans: Spans, emissions: dict[str, Array]) -> Array:
        """Return an index into `subtypes` for each of `spans` (rows) under each label (columns).

        `emissions` maps head names to their scores. A label without subtypes gets index 0.
        """
        subtype_ids = np.zeros((len(spans), self._label_count), np.int16)
        for name in self.head_names:
            _find_best_subtypes(
                emissions[name], spans.starts, spans.ends, self._label_ids, subtype_ids
            )
        return subtype_ids


@compile_kernel()
def _find_best_subtypes(
    scores: Array, starts: Array, ends: Array, label_ids: Array, subtype_ids: Array
) -> None:
    """Fill `subtype_ids` with one plus the best column of each label, summed over each span."""
    totals = np.empty(len(label_ids), np.float32)
    for span in range(len(starts)):
        totals[:] = 0
        for token in range(starts[span], ends[span]):
            for column in range(len(totals)):
                totals[column] += scores[token, column]
        for column, label_id in enumerate(label_ids):
            if label_id >= 0:
                best_column = subtype_ids[span, label_id] - 1
                if best_column < 0 or totals[column] > totals[best_column]:
                    subtype_ids[span, label_id] = column + 1
