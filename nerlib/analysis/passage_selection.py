"""Selects the sentences of a `PassagePool` that are most worth labeling."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import pyarrow as pa

from nerlib.analysis.passage_pool import PassagePool, iterate_text_batches
from nerlib.corpora import Annotation, Example
from nerlib.errors import NerlibError
from nerlib.text import TokenBatch, tokenize

# In characters. A shorter sentence has little context, and a longer one is usually a list.
MIN_LENGTH, MAX_LENGTH = 30, 600
# Only a sentence's most valuable names count, or lists of names would always come first.
_NAMES_PER_PASSAGE = 3
_REPEAT_DISCOUNT = 0.25  # the factor on a name's value for each earlier passage that has it
_MAX_DISCOUNTS = 4  # bounds how often a sentence is evaluated again
_MIN_BATCH_SIZE = 1000

_ELIGIBLE = f"""
    ANTI JOIN hidden h
        ON h.doc_id = s.doc_id AND h.start_char < sentence_end AND h.end_char > sentence_start
    WHERE sentence_end - sentence_start BETWEEN {MIN_LENGTH} AND {MAX_LENGTH}
"""
# A name's value is its uncertainty, weighted by the frequency of the errors that a label can fix.
_UNCERTAIN_SENTENCES = f"""
    WITH keyed AS MATERIALIZED (
        SELECT doc_id, sentence_start, sentence_end, 1 - coalesce(min(score), 1) AS uncertainty,
            hash(regexp_replace(lower(text), '[0-9]+', '', 'g')) AS name_key
        FROM names GROUP BY ALL
    ), frequencies AS (
        SELECT name_key, 1 + ln(count(*)) AS weight FROM keyed GROUP BY name_key
    )
    SELECT doc_id, sentence_start, sentence_end, name_keys, name_values FROM (
        SELECT doc_id, sentence_start, sentence_end, list(name_key) AS name_keys,
            list(uncertainty * weight) AS name_values,
            list_sum(max(uncertainty * weight, {_NAMES_PER_PASSAGE})) AS priority
        FROM keyed JOIN frequencies USING (name_key) GROUP BY ALL
    ) s {_ELIGIBLE}
    ORDER BY priority DESC, doc_id, sentence_start
"""
_RANDOM_SENTENCES = f"""
    SELECT * FROM sentences s {_ELIGIBLE}
    ORDER BY md5_number(concat_ws(' ', $seed, doc_id, sentence_start))
"""
_PASSAGES = """
    SELECT doc_id, sentence_start, source, record_id,
        substr(text, sentence_start + 1, sentence_end - sentence_start), spans
    FROM candidates JOIN texts USING (doc_id) LEFT JOIN (
        SELECT rank, list((start_char - c.sentence_start, end_char - c.sentence_start, label)
            ORDER BY start_char) AS spans
        FROM candidates c JOIN names n ON n.doc_id = c.doc_id
            AND start_char >= c.sentence_start AND end_char <= c.sentence_end
        GROUP BY rank
    ) USING (rank)
    ORDER BY rank
"""


class _Candidate(NamedTuple):
    doc_id: str
    sentence_start: int
    sentence_end: int
    name_keys: Sequence[int] = ()
    name_values: Sequence[float] = ()


def select_passages(
    pool: PassagePool, count: int, *, skipped_texts: Sequence[str] = (), seed: int | None = None
) -> list[Example]:
    """Return up to `count` distinct sentences of `pool`, with its predictions as annotations.

    Args:
        pool: The documents. No sentence with a mention of a hidden entity is selected.
        count: The maximum number of passages.
        skipped_texts: Texts that are not selected, nor their sentences.
        seed: If given, sentences are sampled at random. By default, those with the most uncertain
            names are selected, in that order.

    Raises:
        NerlibError: No sentence is eligible.
    """
    candidates = _rank_by_uncertainty(pool) if seed is None else _shuffle_sentences(pool, seed)
    skipped = tokenize(skipped_texts, pool.model.lexicon)
    sentences = skipped.get_surface_forms(skipped.sentences.starts, skipped.sentences.ends)
    seen_keys = {*map(_compute_text_key, [*skipped_texts, *sentences.to_pylist()])}
    # Each batch scans the documents, so its size doubles.
    passages, batch_size = list[Example](), max(2 * count, _MIN_BATCH_SIZE)
    while len(passages) < count and (batch := [*islice(candidates, batch_size)]):
        for passage in _load_passages(pool, batch):
            if (key := _compute_text_key(passage.text)) not in seen_keys:
                seen_keys.add(key)
                passages.append(passage)
        batch_size *= 2
    if not passages:
        raise NerlibError(
            f"no passage to select: the documents have no new sentence of {MIN_LENGTH} to "
            f"{MAX_LENGTH} characters{' with a name' if seed is None else ''}"
        )
    return passages[:count]


def _compute_text_key(text: str) -> str:
    """Sentences that differ only in case, spacing, punctuation or digits are duplicates."""
    return re.sub(r"[\W\d]+", "", text.casefold())


def _rank_by_uncertainty(pool: PassagePool) -> Iterator[_Candidate]:
    """Yield the sentences in greedy order of the value of their names, discounting repeats.

    A value never rises, so only the sentences that could still come first are evaluated again.
    """
    repeat_counts = Counter[int]()

    def compute_value(candidate: _Candidate) -> float:
        pairs = zip(candidate.name_keys, candidate.name_values, strict=True)
        values = (value * _REPEAT_DISCOUNT ** repeat_counts[key] for key, value in pairs)
        return sum(heapq.nlargest(_NAMES_PER_PASSAGE, values))

    def pop_candidates(min_value: float) -> Iterator[_Candidate]:
        while heap and -heap[0][0] >= min_value:
            negated_value, candidate = heapq.heappop(heap)
            if (value := compute_value(candidate)) < -negated_value:
                heapq.heappush(heap, (-value, candidate))
            else:
                repeat_counts.update(
                    key for key in candidate.name_keys if repeat_counts[key] < _MAX_DISCOUNTS
                )
                yield candidate

    heap: list[tuple[float, _Candidate]] = []
    for candidate in _iterate_candidates(
        pool.connection.sql(_UNCERTAIN_SENTENCES).to_arrow_table()
    ):
        max_value = sum(heapq.nlargest(_NAMES_PER_PASSAGE, candidate.name_values))
        heapq.heappush(heap, (-compute_value(candidate), candidate))
        yield from pop_candidates(max_value)
    yield from pop_candidates(0)


def _shuffle_sentences(pool: PassagePool, seed: int) -> Iterator[_Candidate]:
    # A lake stores only the sentences that have a mention.
    tables = [
        _list_sentences(batch["doc_id"], tokenize(batch["text"], pool.model.lexicon))
        for batch in iterate_text_batches(pool.connection)
    ]
    if tables:
        pool.connection.register("sentences", pa.concat_tables(tables))
        sentences = pool.connection.sql(_RANDOM_SENTENCES, params={"seed": seed}).to_arrow_table()
        yield from _iterate_candidates(sentences)


def _list_sentences(doc_ids: pa.Array, batch: TokenBatch) -> pa.Table:
    starts, ends = batch.sentences.starts, batch.sentences.ends
    columns = {
        "doc_id": doc_ids.take(batch.get_text_indices(starts)),
        "sentence_start": batch.start_chars[starts],
        "sentence_end": batch.end_chars[ends - 1],
    }
    return pa.table(columns)


def _iterate_candidates(table: pa.Table) -> Iterator[_Candidate]:
    for batch in table.to_batches(_MIN_BATCH_SIZE):
        yield from (_Candidate(**row) for row in batch.to_pylist())


def _load_passages(pool: PassagePool, candidates: Iterable[_Candidate]) -> Iterator[Example]:
    rows = [
        {"rank": rank, "doc_id": doc_id, "sentence_start": start, "sentence_end": end}
        for rank, (doc_id, start, end, *_) in enumerate(candidates)
    ]
    pool.connection.register("candidates", pa.Table.from_pylist(rows))
    for doc_id, offset, source, record_id, text, spans in pool.connection.sql(_PASSAGES).fetchall():
        metadata = {
            "offset": offset,
            "source": source and source.rpartition("/")[2],
            "record_id": record_id,
            "model": pool.model.name,
        }
        annotations = tuple(Annotation(*span) for span in spans or ())
        yield Example(doc_id, text, annotations, metadata=metadata)
