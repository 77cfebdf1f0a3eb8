"""Assigns HAREM's third level, SUBTIPO: to a location by its words, and to a time by its type."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nerlib.lang import Lexicon
from nerlib.lang.labels import CALENDAR_SUBTYPES, CALENDAR_TYPE
from nerlib.mentions.batch import MentionBatch
from nerlib.text import TokenBatch, WordTable
from nerlib.text.normalization import normalize_strings
from nerlib.utils.arrays import Array
from nerlib.utils.arrow import build_strings, to_arrow
from nerlib.utils.hashing import compute_fingerprints
from nerlib.utils.string_views import StringViews

_NO_ENTRY = -1
_WILDCARD = "*"
_FIRST_EDITION_TIME_TYPES = tuple(CALENDAR_SUBTYPES)
_CALENDAR_TYPE = StringViews.from_strings([CALENDAR_TYPE])


class HaremSubtypeClassifier:
    """Looks up SUBTIPO in `subtypes.txt` of `lexicon`, for HAREM `edition` 1 or 2."""

    def __init__(self, lexicon: Lexicon, edition: int) -> None:
        time_entries = [
            (f"TEMPO/{time_type}/{subtipo}", _WILDCARD)
            for time_type, subtipo in CALENDAR_SUBTYPES.items()
        ]
        entries = [
            (*path.split("/"), pattern.strip())
            for path, patterns in [*time_entries, *lexicon.get_pairs("subtypes")]
            if path.count("/") == 2
            for pattern in patterns.split(",")
        ]
        labels, types, subtipos, spellings = zip(*entries, strict=True)
        patterns = _fold_case_and_accents(build_strings(spellings, pa.large_string())).to_pylist()
        self._labels, self._types = tuple(dict.fromkeys(labels)), tuple(dict.fromkeys(types))
        pattern_ids = {pattern: index for index, pattern in enumerate(dict.fromkeys(patterns))}
        # The first entry of each label, type and pattern. The index -1 is for an unknown one.
        shape = len(self._labels) + 1, len(self._types) + 1, len(pattern_ids) + 1
        self._entries = np.full(shape, _NO_ENTRY)
        for entry in reversed(range(len(entries))):
            label_id, type_id = self._labels.index(labels[entry]), self._types.index(types[entry])
            self._entries[label_id, type_id, pattern_ids[patterns[entry]]] = entry
        self._default_entries = self._entries[..., pattern_ids[_WILDCARD]]
        specific_entries = np.delete(self._entries, pattern_ids[_WILDCARD], axis=-1)
        self._has_patterns = (specific_entries != _NO_ENTRY).any(axis=-1)
        self._name_patterns = WordTable(pattern_ids)
        self._word_patterns = WordTable(
            {
                pattern.removesuffix(" *"): pattern_id
                for pattern, pattern_id in pattern_ids.items()
                if pattern.endswith(" *")
            }
        )
        self._subtipos = StringViews.from_strings([*subtipos, None])  # by entry, or `_NO_ENTRY`
        self._edition = edition

    def add_subtypes(self, batch: TokenBatch, mentions: MentionBatch) -> MentionBatch:
        """Return `mentions` with a `subtipo` column, in which existing values are kept.

        The lookup tries the whole name, its first word, the word before it, then the type's
        default. In edition 2, First HAREM's time types also become `TEMPO_CALEND`.
        """
        if not len(mentions.starts):
            return mentions
        label_ids = mentions.get_ids("label", self._labels)
        type_ids = mentions.get_ids("subtype", self._types)
        entries = self._default_entries[label_ids, type_ids]
        if len(rows := self._has_patterns[label_ids, type_ids].nonzero()[0]):
            pattern_ids = self._match_patterns(batch, mentions.starts[rows], mentions.ends[rows])
            for matches in self._entries[label_ids[rows], type_ids[rows], pattern_ids][::-1]:
                entries[rows] = np.where(matches == _NO_ENTRY, entries[rows], matches)
        subtipos = mentions.columns["subtipo"]
        columns = {"subtipo": subtipos.replace_where(subtipos.is_null(), self._subtipos[entries])}
        if self._edition == 2:
            for name in ("subtype", "vague_subtype"):
                is_calendar = mentions.is_in(name, _FIRST_EDITION_TIME_TYPES)
                columns[name] = mentions.columns[name].replace_where(is_calendar, _CALENDAR_TYPE)
        return mentions.with_columns(**columns)

    def _match_patterns(self, batch: TokenBatch, starts: Array, ends: Array) -> Array:
        """Return three rows of pattern ids: by the name, its first word and the word before it."""
        sentence_starts = batch.sentence_offsets[batch.get_sentence_indices(starts)]
        token_indices = np.concatenate([starts, np.maximum(starts - 1, sentence_starts)])
        names = normalize_strings(batch.pack_surface_forms(starts, ends)).to_arrow()
        words = batch.words.take(to_arrow(batch.word_ids[token_indices]))
        hashes = compute_fingerprints(_fold_case_and_accents(pa.concat_arrays([names, words])))
        pattern_ids = [
            self._name_patterns.get_values(hashes[: len(names)]),
            self._word_patterns.get_values(hashes[len(names) :]),
        ]
        return np.concatenate(pattern_ids).reshape(3, -1)


def _fold_case_and_accents(strings: pa.LargeStringArray) -> pa.LargeStringArray:
    decomposed = pc.utf8_normalize(pc.utf8_lower(strings), "NFD")
    return pc.replace_substring_regex(decomposed, "[\u0300-\u036f]", "")
