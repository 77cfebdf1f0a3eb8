"""Training targets as a uint8 cost per token and tag, in sixteenths of a nat.

Gold annotations make each tag `ALLOWED` or `FORBIDDEN`. A token may allow several tags, which
represents partial annotation. A teacher's soft labels use the values in between.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from nerlib.corpora import Annotation, Example
from nerlib.scoring import count_matches
from nerlib.tagger.heads import Head
from nerlib.text import Spans, TokenBatch
from nerlib.text.spans import OUTSIDE
from nerlib.utils.arrays import Array

ALLOWED, FORBIDDEN = 0, 255
COST_PER_NAT = 16


def mask_to_costs(is_allowed: Array) -> Array:
    """Return `ALLOWED` where `is_allowed` is true, and `FORBIDDEN` elsewhere."""
    return np.where(is_allowed, ALLOWED, FORBIDDEN).astype(np.uint8)


def compute_gold_costs(
    batch: TokenBatch,
    documents: Sequence[Example],
    head: Head,
    *,
    renames: Mapping[str, str] | None = None,
    unannotated_labels: Sequence[str] = (),
) -> Array:
    """Return the tag costs that gold annotations imply, of shape (tokens, `head.size`).

    Args:
        batch: The tokens of `documents`.
        documents: The annotated documents.
        head: Defines the tags.
        renames: Maps a LABEL or LABEL/SUBTYPE of the corpus to a label of `head`.
        unannotated_labels: Labels of `head` that the corpus does not annotate. Their tags are
            allowed outside the gold spans.
    """
    is_allowed = np.ones((len(batch), head.size), bool)
    if head.spans:
        is_allowed[:, OUTSIDE + 1 :] = np.repeat(np.isin(head.labels, unannotated_labels), 2)
    for text_index, document in enumerate(documents):
        for annotation in document.annotations:
            rows = is_allowed[_find_tokens(batch, text_index, annotation.start, annotation.end)]
            label = _resolve_label(annotation, head, renames or {})
            if len(rows) and label not in unannotated_labels:
                _restrict_to_label(rows, label, head)
        for start, end in document.omitted:
            is_allowed[_find_tokens(batch, text_index, start, end)] = True
    if head.spans:
        # A span that crosses a sentence boundary restarts with a B tag.
        sentence_starts = batch.sentence_offsets[:-1]
        is_allowed[sentence_starts, 1::2] |= is_allowed[sentence_starts, 2::2]
    return mask_to_costs(is_allowed)


def annotate_span(costs: Array, label: str, head: Head) -> None:
    """Allow only the tags of `label` of `head` in `costs`, the rows of one span."""
    is_allowed = np.ones(costs.shape, bool)
    _restrict_to_label(is_allowed, label, head)
    costs[:] = mask_to_costs(is_allowed)


def relax_boundaries(costs: Array, labels: Sequence[str], head: Head) -> None:
    """Allow any part of a span in `costs` with one of `labels` of `head` to be the mention."""
    tags = OUTSIDE + 1 + np.flatnonzero(np.repeat(np.isin(head.labels, labels), 2))
    costs[np.ix_(np.isin(costs.argmin(axis=1), tags), [OUTSIDE, *tags])] = ALLOWED


def compute_span_f1(tags: Array, gold_costs: Array, ignored_label_ids: Array | tuple = ()) -> float:
    """Return the exact-match F1 of the spans in `tags` against those in `gold_costs`.

    Predicted spans are ignored if they have one of `ignored_label_ids`, or overlap omitted text.
    """
    predicted, gold = Spans.from_tags(tags), Spans.from_tags(gold_costs.argmin(axis=1))
    is_omitted = predicted.sum_per_span((gold_costs == ALLOWED).all(axis=1)) > 0
    predicted = predicted[~is_omitted & ~np.isin(predicted.labels, ignored_label_ids)]
    return count_matches(
        *(zip(spans.starts, spans.ends, spans.labels, strict=True) for spans in (predicted, gold))
    ).f1


def _find_tokens(batch: TokenBatch, text_index: int, start_char: int, end_char: int) -> slice:
    """Return the tokens of text `text_index` of `batch` that start within a character range."""
    text_start, text_end = batch.text_offsets[text_index : text_index + 2]
    start, end = np.searchsorted(batch.start_chars[text_start:text_end], [start_char, end_char])
    return slice(text_start + start, text_start + end)


def _resolve_label(annotation: Annotation, head: Head, renames: Mapping[str, str]) -> str:
    qualified_label = f"{annotation.label}/{annotation.subtype}"
    is_known = qualified_label in renames or qualified_label in head.labels
    label = qualified_label if is_known else annotation.label
    return renames.get(label, label)


def _restrict_to_label(is_allowed: Array, label: str, head: Head) -> None:
    """Allow only the tags of `label` in the rows of one span, if `head` has that label."""
    if head.spans and label in head.labels:
        begin_tag = 2 * head.labels.index(label) + 1
        is_allowed[:] = False
        is_allowed[0, begin_tag] = is_allowed[1:, begin_tag + 1] = True
    elif not head.spans:
        # "disse-lhe" is VERB+PRON over several tokens, and "das" is ADP+DET in one.
        parts = label.split("+") if len(is_allowed) > 1 else [label]
        for rows, part in ((is_allowed[:1], parts[0]), (is_allowed[1:], parts[-1])):
            if part in head.labels:
                rows[:] = np.equal(head.labels, part)
