"""Runs the identifier parsers at the tokens that the prefilter selects."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from nerlib.errors import NerlibError
from nerlib.lang import Lexicon
from nerlib.mentions.batch import MentionBatch
from nerlib.rules.identifiers import court_cases, documents, internet, legal, phones, taxpayers
from nerlib.rules.identifiers.prefilter import ADDRESS, NUMBER, find_candidates
from nerlib.rules.identifiers.syntax import Cue, Identifier
from nerlib.rules.string_table import build_string_table, encode_cells
from nerlib.text import TokenBatch, tokenize
from nerlib.text.normalization import strip_accents
from nerlib.text.phrase_matcher import PhraseMatcher
from nerlib.utils.arrays import Array

LABEL = "IDENTIFIER"

# In each sequence of parsers, the first that yields an identifier is used.
_CUE_PARSERS: dict[str, list[Callable[[str, Cue], Iterator[Identifier]]]] = {
    **{name: [partial(taxpayers.parse_cued_number, name)] for name in ("cpf", "cnpj", "nif")},
    "phone": [phones.parse_cued_phone],
    "act": [legal.parse_acts, documents.parse_cued_document],
    "article": [legal.parse_articles],
    "subdivision": [legal.parse_subdivision],
    "case": [
        court_cases.parse_cued_case_number,
        court_cases.parse_citation,
        documents.parse_cued_document,
    ],
    "lawsuit": [court_cases.parse_cued_case_number, documents.parse_cued_document],
    "document": [documents.parse_cued_document],
    "number_sign": [legal.parse_subdivision, documents.parse_signed_document],
}
_NUMBER_PARSERS: list[Callable[[str, int], Iterator[Identifier]]] = [
    taxpayers.parse_formatted_number,
    court_cases.parse_case_number,
    phones.parse_uncued_phone,
    documents.parse_uncued_document,
]
_ADDRESS_KEYWORDS = ("@", "www", "http", "https", "ftp", *internet.TOP_LEVEL_DOMAINS)

_Row = tuple[int, int, str | None, str | None]  # start token, end token, subtype and value


class _CueEntry(NamedTuple):
    spelling: str
    cue_type: str
    canonical_form: str
    is_ambiguous: bool


class IdentifierRecognizer:
    labels = (LABEL,)

    def __init__(self, lexicon: Lexicon) -> None:
        """Read `lexicon`'s cues. Raise `NerlibError` for an unknown cue type."""
        self._entries = [*_read_cue_entries(lexicon)]
        self._is_number_sign = np.array(
            [entry.cue_type == "number_sign" for entry in self._entries], bool
        )
        batch = tokenize([*(entry.spelling for entry in self._entries), *_ADDRESS_KEYWORDS])
        words = [*map(batch.lower_words.to_pylist().__getitem__, batch.word_ids.tolist())]
        self._phrase_matcher = PhraseMatcher(
            words[start:end] for start, end in pairwise(batch.text_offsets.tolist())
        )
        self._no_results = _build_results([])

    def find_mentions(self, batch: TokenBatch) -> tuple[MentionBatch, MentionBatch]:
        """Return the identifiers of `batch`, and the token ranges that hold no number or date.

        The ranges cover the identifiers and the numbers of other documents.
        """
        rows: list[_Row] = []
        for text_index, candidates in groupby(self._find_candidates(batch), itemgetter(0)):
            first_token, end_token = batch.text_offsets[text_index : text_index + 2].tolist()
            start_chars, end_chars = (
                batch.start_chars[first_token:end_token],
                batch.end_chars[first_token:end_token],
            )
            content = batch.data[batch.start_bytes[first_token] : batch.end_bytes[end_token - 1]]
            text = " " * start_chars[0] + str(content.data, "utf-8").replace("\u2044", "/")
            if identifiers := self._parse_text(text, candidates):
                starts, ends, subtypes, values = zip(*identifiers, strict=True)
                start_tokens = first_token + end_chars.searchsorted(starts, side="right")
                end_tokens = first_token + start_chars.searchsorted(ends)
                rows += zip(
                    start_tokens.tolist(), end_tokens.tolist(), subtypes, values, strict=True
                )
        return _build_results(rows) if rows else self._no_results

    def _find_candidates(self, batch: TokenBatch) -> list[list[int]]:
        """Return rows of text index, start offset, end offset and type, in text order."""
        boundary_mask = np.zeros(len(batch) + 1, bool)
        boundary_mask[batch.text_offsets] = True
        phrases = self._phrase_matcher.find_matches(
            batch.lower_hashes, batch.word_ids, boundary_mask[:-1]
        )
        rows = find_candidates(batch, phrases, self._is_number_sign)
        if len(rows):
            rows[:, 1], rows[:, 2] = batch.start_chars[rows[:, 1]], batch.end_chars[rows[:, 2] - 1]
        return rows.tolist()

    def _parse_text(self, text: str, candidates: Iterator[list[int]]) -> list[Identifier]:
        identifiers: list[Identifier] = []
        mention_end = suppressed_end = 0
        for _, start, end, candidate_type in candidates:
            if candidate_type == ADDRESS:
                parsed = [*internet.parse_addresses(text, max(start, mention_end), end)]
            elif start < mention_end or (start < suppressed_end and candidate_type != NUMBER):
                continue
            elif candidate_type == NUMBER:
                parsed = _run_parsers(_NUMBER_PARSERS, text, start)
            else:
                parsed = self._parse_cue(text, start, end, self._entries[candidate_type])
            for identifier in parsed:
                if identifier.subtype:
                    mention_end = identifier.end
                else:
                    suppressed_end = max(suppressed_end, identifier.end)
            identifiers += parsed
        return identifiers

    def _parse_cue(self, text: str, start: int, end: int, entry: _CueEntry) -> list[Identifier]:
        spelling = entry.spelling
        if spelling != spelling.lower() and text[start:end] not in (spelling, spelling.upper()):
            return []
        cue = Cue(start, end, entry.canonical_form, entry.is_ambiguous)
        return _run_parsers(_CUE_PARSERS[entry.cue_type], text, cue)


def _run_parsers[Anchor](
    parsers: list[Callable[[str, Anchor], Iterator[Identifier]]], text: str, anchor: Anchor
) -> list[Identifier]:
    for parser in parsers:
        if identifiers := [*parser(text, anchor)]:
            return identifiers
    return []


def _read_cue_entries(lexicon: Lexicon) -> Iterator[_CueEntry]:
    for key, spellings in lexicon.get_pairs("identifier_cues"):
        cue_type, _, canonical_form = key.partition(" ")
        if cue_type not in _CUE_PARSERS:
            raise NerlibError(
                f'identifier_cues.txt has the unknown type "{cue_type}"; '
                f"the types are {', '.join(_CUE_PARSERS)}"
            )
        for raw_spelling in map(str.strip, spellings.split(",")):
            spelling = raw_spelling.removesuffix("?")
            unaccented = strip_accents(spelling)
            for variant in dict.fromkeys([spelling, unaccented]):
                yield _CueEntry(variant, cue_type, canonical_form, raw_spelling.endswith("?"))


def _build_results(rows: list[_Row]) -> tuple[MentionBatch, MentionBatch]:
    """Return the rows that have a subtype, and the ranges of all rows."""
    mention_rows: list[_Row] = []
    for row in rows:
        # Two identifiers can share a token, as in "8.666/93,10.520/02".
        if row[2] and not (mention_rows and row[0] < mention_rows[-1][1]):
            mention_rows.append(row)
    cells = [encode_cells((LABEL, *row[2:])) for row in mention_rows]
    columns = build_string_table(cells, ["label", "subtype", "value"])
    mentions = MentionBatch.from_ranges(*_get_bounds(mention_rows), columns)
    return mentions, MentionBatch.from_ranges(*_get_bounds(rows))


def _get_bounds(rows: list[_Row]) -> tuple[Array, Array]:
    starts, ends = np.array([row[:2] for row in rows], np.int64).reshape(-1, 2).T
    return starts, ends
