"""Document-level resolution: aliases, label consistency, entity IDs and calibrated scores."""

import numpy as np

from nerlib.entities import AliasResolver, MentionGroups, apply_label_consistency, assign_entity_ids
from nerlib.mentions.batch import MentionBatch
from nerlib.mentions.columns import MentionColumns
from nerlib.models.artifact import ModelArtifact
from nerlib.pipeline.recognizers import NameRecognizer
from nerlib.pipeline.scored_spans import ScoredSpans
from nerlib.tagger.calibration import calibrate_scores
from nerlib.text import TokenBatch
from nerlib.utils.arrays import Array
from nerlib.utils.string_views import StringViews


class EntityResolver:
    """Turns the spans of `recognizer` into mentions, with the lexicon and config of `model`."""

    def __init__(self, model: ModelArtifact, recognizer: NameRecognizer) -> None:
        labels = recognizer.labels
        self._config = model.config
        self._alias_resolver = AliasResolver(model.lexicon, labels)
        self._label_names, self._labels = labels, StringViews.from_strings(labels)
        self._subtypes = StringViews.from_strings(recognizer.subtypes)
        self._methods = StringViews.from_strings(["pampo", recognizer.method])  # by `is_tagged`
        self._min_scores = np.array([model.config.least_scores.get(label, 0) for label in labels])

    def resolve(self, batch: TokenBatch, spans: ScoredSpans) -> MentionBatch:
        """Return the `spans` of `batch` that pass the thresholds, with their final columns."""
        config, starts, ends = self._config, spans.starts, spans.ends
        if not len(starts):
            return MentionBatch.from_ranges(starts, ends)
        is_confident = spans.is_tagged | (config.head is None)
        groups = MentionGroups.from_batch(batch, starts, ends)
        canonical_name_ids = self._alias_resolver.find_canonical_name_ids(
            groups, spans.probabilities, is_confident
        )
        probabilities = apply_label_consistency(
            spans.probabilities, groups, canonical_name_ids, config.document_weight
        )
        rows, label_ids = np.arange(len(starts)), probabilities.argmax(axis=1)
        max_probabilities = probabilities[rows, label_ids]
        scores = calibrate_scores(max_probabilities, config.calibration)
        strings = {
            "label": self._labels[label_ids],
            "subtype": self._subtypes[spans.subtype_ids[rows, label_ids]],
            "method": self._methods[spans.is_tagged.astype(np.int64)],
            "entity_id": assign_entity_ids(
                groups, canonical_name_ids, probabilities, label_ids, self._label_names
            ),
        }
        if config.vague_above is not None:
            strings |= self._get_second_best_labels(spans, probabilities, config.vague_above)
        keep_mask = is_confident | (max_probabilities > (config.recover_above or 0))
        keep_mask &= scores >= self._min_scores[label_ids]
        columns = MentionColumns.create_null(len(starts)).replace(**strings)
        mentions = MentionBatch.from_ranges(starts, ends, columns, scores if config.head else None)
        return mentions.filter(keep_mask)

    def _get_second_best_labels(
        self, spans: ScoredSpans, probabilities: Array, min_fraction: float
    ) -> dict[str, StringViews]:
        """Return each span's second label, if it has over `min_fraction` of their total mass."""
        rows, remaining = np.arange(len(probabilities)), probabilities.copy()
        remaining[rows, probabilities.argmax(axis=1)] = 0
        label_ids = remaining.argmax(axis=1)
        is_vague = remaining[rows, label_ids] > min_fraction * probabilities.sum(axis=1)
        subtypes = self._subtypes[spans.subtype_ids[rows, label_ids]]
        return {
            "vague_label": self._labels[label_ids].keep_where(is_vague),
            "vague_subtype": subtypes.keep_where(is_vague),
        }
