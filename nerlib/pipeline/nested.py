"""HAREM's nested entities: "Universidade de Lisboa" also contains a name on each side of "de"."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from nerlib.lang import Lexicon
from nerlib.mentions.batch import MentionBatch
from nerlib.mentions.schema import NESTED_MENTION_TYPE
from nerlib.text import TokenBatch, WordTable, tokenize
from nerlib.utils.arrays import Array, expand_ranges, lengths_to_offsets
from nerlib.utils.arrow import to_arrow

# In other classes, "de" is part of the name: "Rio de Janeiro", "Eça de Queirós", a book's title.
_SPLITTABLE_CLASSES = {
    "label": ("ORGANIZACAO", "ACONTECIMENTO"),
    "subtype": ("CARGO", "GRUPOCARGO", "GRUPOIND", "GRUPOMEMBRO", "ARTE", "PLANO"),
    "subtipo": ("CONSTRUCAO",),
}
_CONNECTORS = ("de", "do", "da", "dos", "das")
_SUFFIX_LABELS = ("LOCAL", "ORGANIZACAO")


class NestedEntityRecognizer:
    """Splits a name at a connector if the suffix, tagged alone, is a location or an organization.

    Args:
        lexicon: The lexicon for tokenizing the suffixes.
        find_names: The function that tags the suffixes.
        score_threshold: The score that a suffix must exceed.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        find_names: Callable[[TokenBatch], MentionBatch],
        score_threshold: float,
    ) -> None:
        self._lexicon = lexicon
        self._find_names = find_names
        self._score_threshold = score_threshold
        self._connectors = WordTable.from_words(_CONNECTORS)

    def split_names(
        self, batch: TokenBatch, mentions: MentionBatch
    ) -> tuple[MentionBatch, pa.ListArray | None]:
        """Return `mentions` of `batch` with their `nested_ids`, and the lists that those index.

        There are no lists if no mention can be split.
        """
        rows, connector_indices = self._find_connectors(batch, mentions)
        if not len(rows):
            return mentions, None
        suffix_texts = batch.get_surface_forms(connector_indices, mentions.ends[rows])
        matches, suffixes = self._find_suffix_names(tokenize(suffix_texts, self._lexicon))
        if not len(matches):
            return mentions, None
        # Use each mention's longest suffix: "Museu | da Universidade de Lisboa".
        rows, first_matches = np.unique(rows[matches], return_index=True)
        parents, connector_indices = mentions.take(rows), connector_indices[matches[first_matches]]
        suffixes = suffixes.take(first_matches)
        suffixes = replace(suffixes, starts=connector_indices + 1, ends=parents.ends)
        # A prefix must start and end with a capitalized word, unlike "presidente de Angola".
        edge_words = batch.word_ids[[parents.starts, connector_indices - 1]]
        has_prefix = batch.is_capitalized[edge_words].all(axis=0)
        children = replace(parents, ends=connector_indices).filter(has_prefix).concatenate(suffixes)
        columns = children.take(children.starts.argsort()).to_arrow(batch)
        lists = pa.ListArray.from_arrays(
            to_arrow(lengths_to_offsets(has_prefix + 1).astype(np.int32)),
            pa.StructArray.from_arrays(
                [columns[name] for name in NESTED_MENTION_TYPE.names], type=NESTED_MENTION_TYPE
            ),
        )
        nested_ids = mentions.nested_ids.copy()
        nested_ids[rows] = np.arange(len(rows))
        return replace(mentions, nested_ids=nested_ids), lists

    def _find_connectors(self, batch: TokenBatch, mentions: MentionBatch) -> tuple[Array, Array]:
        """Return the mention row and token index of each connector before a capitalized word."""
        is_splittable = np.any([mentions.is_in(*item) for item in _SPLITTABLE_CLASSES.items()], 0)
        inner_lengths = mentions.ends - mentions.starts - 2
        (rows,) = (is_splittable & (inner_lengths > 0)).nonzero()
        tokens = expand_ranges(mentions.starts[rows] + 1, mentions.ends[rows] - 1)
        is_connector = self._connectors.contains(batch.get_lower_hashes(tokens))
        is_connector &= batch.is_capitalized[batch.word_ids[tokens + 1]]
        return rows.repeat(inner_lengths[rows])[is_connector], tokens[is_connector]

    def _find_suffix_names(self, suffixes: TokenBatch) -> tuple[Array, MentionBatch]:
        """Return the indices of the `suffixes` that are a connector and one name, and the names."""
        names = self._find_names(suffixes)
        text_indices = suffixes.get_text_indices(names.starts)
        keep_mask = names.starts == suffixes.text_offsets[text_indices] + 1
        keep_mask &= names.ends == suffixes.text_offsets[text_indices + 1]
        keep_mask &= names.is_in("label", _SUFFIX_LABELS) & (names.scores > self._score_threshold)
        return text_indices[keep_mask], names.filter(keep_mask)
