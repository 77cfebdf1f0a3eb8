"""Reduces a lake's mentions to the names of each document, and to counts for each name.

The large relations hold only 64-bit hashes: `doc` of a `doc_id`, `entity` of an `entity_id`,
`spelling` of an `entity_id` with a mention's text, and `name` of a label with a name key. Only
`doc` and `name` are equal in both engines, so only they may break ties.
"""

import operator
from hashlib import blake2b

import pyarrow as pa
import pyarrow.compute as pc

from nerlib.lake.engine import Engine
from nerlib.lake.schemas import PUBLICATION_DATE
from nerlib.resolution.name_keys import compute_name_key
from nerlib.resolution.vocabulary import GENERIC_NAMES, get_category

_DATES = f"SELECT doc_id, {PUBLICATION_DATE} AS published FROM documents"
_DATES_SCHEMA = pa.schema({"doc": pa.int64(), "doc_id": pa.string(), "published": pa.date32()})
_SPELLINGS = """
SELECT xxhash64(entity_id, text) AS spelling, xxhash64(entity_id) AS entity, entity_id, text
FROM (SELECT DISTINCT entity_id, text FROM mentions WHERE entity_id IS NOT NULL)
"""
# `key` is that of the entity's full name in its document, and `text_key` that of the mention.
_SPELLINGS_SCHEMA = pa.schema(
    dict.fromkeys(["spelling", "entity", "name"], pa.int64())
    | dict.fromkeys(["is_full_form", "is_generic"], pa.bool_())
    | dict.fromkeys(["entity_id", "text", "category", "key", "text_key"], pa.string())
)
NAME_WORDS = "SELECT *, explode(split(key, ' ')) AS word FROM names WHERE NOT is_generic"
_RELATIONS = {
    "occurrences": """
        SELECT doc, spelling, name, is_full_form, mentions, confidence FROM (
            SELECT doc, xxhash64(entity_id, text) AS spelling, CAST(count(*) AS INT) AS mentions,
                max(score) AS confidence
            FROM mentions JOIN document_dates USING (doc_id) WHERE entity_id IS NOT NULL
            GROUP BY 1, 2
        ) JOIN spellings USING (spelling)
    """,
    "document_names": """
        SELECT doc, name, CAST(sum(mentions) AS INT) AS mentions, max(confidence) AS confidence
        FROM occurrences GROUP BY doc, name
    """,
    # `is_majority` marks the most frequent label of a key.
    "names": """
        SELECT name, category, key, is_generic, documents, confidence,
            length(key) - length(replace(key, ' ', '')) + 1 AS word_count,
            row_number() OVER (PARTITION BY key ORDER BY documents DESC, name) = 1 AS is_majority
        FROM (SELECT DISTINCT name, category, key, is_generic FROM spellings) JOIN (
            SELECT name, count(*) AS documents, round(avg(confidence), 4) AS confidence
            FROM document_names GROUP BY name
        ) USING (name)
    """,
    # By chance, `bearer_count * coincidence` people would have all the words of a person's name:
    # those with its rarest word, times the probability of the others.
    "namesakes": f"""
        WITH people AS (
            SELECT name, word FROM ({NAME_WORDS}) WHERE category = 'PER' AND word_count > 1
        ), word_counts AS (
            SELECT word, count(*) AS bearer_count,
                count(*) / (SELECT greatest(count(DISTINCT name), 1000) FROM people) AS frequency
            FROM people GROUP BY word
        )
        SELECT name, min(bearer_count) AS bearer_count,
            exp(sum(ln(frequency))) / min(frequency) AS coincidence
        FROM people JOIN word_counts USING (word) GROUP BY name
    """,
    # The documents in which the tagger joined a short form to a full name. Two letters that few of
    # a name's documents use are its initials by coincidence.
    "definitions": """
        SELECT short_key, name, d.documents,
            length(short_key) = 2 AND category <> 'PER' AND 10 * d.documents < names.documents
                AS is_coincidence
        FROM (
            SELECT text_key AS short_key, o.name, count(DISTINCT doc) AS documents
            FROM occurrences o JOIN spellings USING (spelling)
            WHERE NOT o.is_full_form GROUP BY text_key, o.name
        ) d JOIN names USING (name)
    """,
}


def collect_evidence(engine: Engine) -> None:
    """Create `document_dates`, `spellings` and each of `_RELATIONS`."""
    engine.map_rows("document_dates", _DATES, _hash_document, _DATES_SCHEMA)
    engine.map_batches("spellings", _SPELLINGS, _describe_spellings, _SPELLINGS_SCHEMA)
    for name, sql in _RELATIONS.items():
        engine.materialize(name, sql)


def _hash_document(doc_id: str, published: object) -> list[tuple[object, ...]]:
    return [(_hash(doc_id), doc_id, published)]


def _describe_spellings(batch: pa.RecordBatch) -> pa.RecordBatch:
    parts = pc.split_pattern(batch["entity_id"], ":", max_splits=1)
    labels, full_names = (pc.list_element(parts, index).to_pylist() for index in (0, 1))
    keys = [*map(compute_name_key, full_names)]
    text_keys = [
        key if text.lower() == full_name else compute_name_key(text)
        for text, full_name, key in zip(batch["text"].to_pylist(), full_names, keys, strict=True)
    ]
    columns = {
        "name": [_hash(f"{label}:{key}") for label, key in zip(labels, keys, strict=True)],
        "is_full_form": [*map(operator.eq, keys, text_keys, strict=True)],
        "is_generic": [key in GENERIC_NAMES for key in keys],
        "category": [*map(get_category, labels)],
        "key": keys,
        "text_key": text_keys,
    }
    columns |= zip(batch.column_names, batch.columns, strict=True)
    return pa.record_batch(columns, _SPELLINGS_SCHEMA)


def _hash(text: str) -> int:
    """The engines' own hashes differ from each other, and DuckDB's collides on similar names."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
