"""Reads labeled documents, and splits them into passages of consecutive sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from nerlib.corpora import Example, join_documents, only_labels, read_names
from nerlib.tagger.heads import Head
from nerlib.text import TokenBatch, tokenize
from nerlib.training.data.tag_costs import ALLOWED, compute_gold_costs
from nerlib.utils.arrays import Array

TARGET_PASSAGE_TOKENS = 120


@dataclass
class Passage:
    """Consecutive sentences of one document, with gold tag costs for zero or more heads."""

    text: str
    token_count: int
    gold_costs: dict[str, Array] = field(default_factory=dict)  # by head name
    sampling_rate: float = 0.0  # the probability of being in one epoch of the teacher


def stack_gold_costs(passages: Sequence[Passage], head_name: str, head: Head) -> Array:
    """Return the concatenated gold costs of `passages` for `head`, which is called `head_name`.

    A passage without annotations for that head allows every tag.
    """
    return np.concatenate(
        [
            passage.gold_costs.get(head_name, np.full((passage.token_count, head.size), ALLOWED))
            for passage in passages
        ]
    )


def read_labeled_documents(path: Path | None, labels: Sequence[str] = ()) -> list[Example]:
    """Return one example per document of the corpus at `path`, or none if `path` is None.

    If `labels` is not empty, annotations with other labels are dropped.
    """
    if path is None:
        return []
    documents = join_documents(read_names(path))
    return only_labels(documents, labels) if labels else documents


def find_passage_bounds(batch: TokenBatch) -> tuple[Array, Array]:
    """Return the start and end token indices of the passages in `batch`.

    A passage exceeds `TARGET_PASSAGE_TOKENS` only if it is a single sentence.
    """
    text_offsets = set(batch.text_offsets.tolist())
    sentence_ends = batch.sentence_offsets[1:].tolist()
    offsets = [0]
    for end, next_end in zip(sentence_ends, [*sentence_ends[1:], len(batch)], strict=False):
        if end in text_offsets or next_end - offsets[-1] > TARGET_PASSAGE_TOKENS:
            offsets.append(end)
    return np.array(offsets[:-1], np.int64), np.array(offsets[1:], np.int64)


def build_gold_passages(
    documents: Sequence[Example],
    head_name: str,
    head: Head,
    *,
    renames: Mapping[str, str] | None = None,
    unannotated_labels: Sequence[str] = (),
) -> list[Passage]:
    """Split `documents` into passages, with the gold costs of `head` stored under `head_name`.

    `renames` and `unannotated_labels` are passed to `compute_gold_costs`.
    """
    batch = tokenize([document.text for document in documents])
    costs = compute_gold_costs(
        batch, documents, head, renames=renames, unannotated_labels=unannotated_labels
    )
    starts, ends = find_passage_bounds(batch)
    texts = batch.get_surface_forms(starts, ends).to_pylist()
    return [
        Passage(text, end - start, {head_name: costs[start:end]})
        for text, start, end in zip(texts, starts, ends, strict=True)
    ]
