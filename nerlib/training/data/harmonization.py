"""Corrects the gold corpora to the standard scheme, in which an institution includes its location.

Universal NER splits "Prefeitura de Olinda" into an ORG and a LOC, and HAREM does not. Each corpus
also leaves half of the scheme's labels unannotated, which leaves their tags unconstrained.
"""

from dataclasses import dataclass

import numpy as np

from nerlib.tagger.heads import Head
from nerlib.text import Spans, tokenize
from nerlib.text.spans import OUTSIDE
from nerlib.training.data.passages import Passage
from nerlib.training.data.tag_costs import ALLOWED, FORBIDDEN, annotate_span
from nerlib.utils.arrays import Array

_STANDARD_HEAD, _HAREM_HEAD = "standard", "harem"
_PREPOSITIONS = {"de", "do", "da", "dos", "das"}
# A title such as "A vida é bela" has lowercase tokens within this distance of a capitalized one.
_MAX_DISTANCE_TO_CAPITAL = 4


@dataclass(frozen=True)
class HarmonizationConfig:
    """The recipe's `[harmonization]` table. The words are in lowercase."""

    institutions: list[str]  # the first word of an institution's name
    complements: list[str]  # an ORG that completes a name, as in "Tribunal de Contas do Estado"


def harmonize_passage(
    passage: Passage, heads: dict[str, Head], config: HarmonizationConfig
) -> None:
    """Correct the gold costs of the `standard` head of `passage`, in place, if it has them."""
    if (costs := passage.gold_costs.get(_STANDARD_HEAD)) is None:
        return
    batch = tokenize([passage.text])
    words = batch.lower_words.take(batch.word_ids).to_pylist()
    is_capitalized = batch.is_capitalized[batch.word_ids]
    if (harem_costs := passage.gold_costs.get(_HAREM_HEAD)) is None:
        _join_institutions(costs, words, heads[_STANDARD_HEAD], config)
        kernel = np.ones(2 * _MAX_DISTANCE_TO_CAPITAL + 1)
        capital_counts = np.convolve(is_capitalized, kernel)[_MAX_DISTANCE_TO_CAPITAL:]
        is_outside = capital_counts[: len(words)] == 0
    else:
        _copy_institutions(costs, harem_costs, words, heads, config)
        is_outside = ~is_capitalized & (harem_costs[:, OUTSIDE + 1 :] == FORBIDDEN).all(axis=1)
    costs[is_outside & (costs[:, OUTSIDE] == ALLOWED), OUTSIDE + 1 :] = FORBIDDEN


def _join_institutions(
    costs: Array, words: list[str], head: Head, config: HarmonizationConfig
) -> None:
    """Join the annotations of an institution and its location that a preposition separates."""
    spans = Spans.from_tags(costs.argmin(axis=1))
    labels = [head.labels[label_id] for label_id in spans.labels]
    for index in np.flatnonzero(spans.starts[1:] == spans.ends[:-1] + 1):
        start, preposition, end = spans.starts[index], spans.ends[index], spans.ends[index + 1]
        label, next_label = labels[index : index + 2]
        if words[preposition] not in _PREPOSITIONS or label not in ("ORG", "LOC"):
            continue
        complement = " ".join(words[preposition + 1 : end])
        is_complement = next_label == "LOC" or complement in config.complements
        if words[start] in config.institutions and is_complement:
            annotate_span(costs[start:end], label, head)
        elif label == next_label == "LOC":  # one name in "Santiago de Compostela", but not always
            costs[start:end] = ALLOWED


def _copy_institutions(
    costs: Array,
    harem_costs: Array,
    words: list[str],
    heads: dict[str, Head],
    config: HarmonizationConfig,
) -> None:
    """Annotate as ORG the long institution names of HAREM, which already include the location."""
    spans = Spans.from_tags(harem_costs.argmin(axis=1))
    is_organization = spans.labels == heads[_HAREM_HEAD].labels.index("ORGANIZACAO")
    spans = spans[is_organization & (spans.lengths > 2)]
    for start, end in zip(spans.starts, spans.ends, strict=True):
        if words[start] in config.institutions:
            annotate_span(costs[start:end], "ORG", heads[_STANDARD_HEAD])
