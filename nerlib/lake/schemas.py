"""The tables of lake format 5. docs/lake.md describes each column."""

import pyarrow as pa

from nerlib.mentions.schema import MENTION_TYPE

WIKI_LINK = pa.struct(
    [("start_char", pa.int32()), ("end_char", pa.int32()), ("target", pa.string())]
)

DOCUMENTS = pa.schema(
    [
        ("doc_id", pa.string()),
        ("collection", pa.string()),
        ("record_id", pa.string()),
        ("source", pa.string()),
        ("title", pa.string()),
        ("url", pa.string()),
        ("published", pa.date32()),
        ("text", pa.string()),
        ("text_hash", pa.string()),
        ("words", pa.int32()),
        ("revision", pa.int64()),
        ("wiki_links", pa.list_(WIKI_LINK)),
        ("metadata", pa.string()),
        ("shard", pa.int32()),
        ("language", pa.string()),
        ("content_hash", pa.string()),
        ("minhash", pa.binary()),
    ]
)
# In SQL. A wiki page's date is that of its last edit, so it counts as undated.
PUBLICATION_DATE = "if(revision IS NULL, published, NULL)"
# Delta adds columns at the end, so those of later formats follow `shard` in every lake.
_SHARD_INDEX = MENTION_TYPE.get_field_index("entity_id") + 2
MENTIONS = pa.schema([("doc_id", pa.string()), *MENTION_TYPE]).insert(
    _SHARD_INDEX, pa.field("shard", pa.int32())
)
ENTITIES = pa.schema(
    [
        ("entity_id", pa.string()),
        ("name", pa.string()),
        ("label", pa.string()),
        ("aliases", pa.list_(pa.string())),
        ("mentions", pa.int64()),
        ("documents", pa.int64()),
        ("alias_mentions", pa.list_(pa.int64())),
    ]
)
RESOLUTIONS = pa.schema(
    [
        ("doc_id", pa.string()),
        ("entity_id", pa.string()),
        ("text", pa.string()),
        ("canonical_id", pa.string()),
        ("score", pa.float64()),
        ("method", pa.string()),
        ("mentions", pa.int32()),
        ("published", pa.date32()),
        ("name_key", pa.string()),
        ("overridden_id", pa.string()),
        ("overridden_score", pa.float64()),
        ("overridden_method", pa.string()),
    ]
)
CANONICAL_ENTITIES = pa.schema(
    [
        ("canonical_id", pa.string()),
        ("name", pa.string()),
        ("label", pa.string()),
        ("aliases", pa.list_(pa.string())),
        ("mentions", pa.int64()),
        ("documents", pa.int64()),
        ("first_seen", pa.date32()),
        ("last_seen", pa.date32()),
        ("wiki_title", pa.string()),
        ("is_generic", pa.bool_()),
        ("is_hidden", pa.bool_()),
    ]
)
LINKS = pa.schema(
    [
        ("doc_id", pa.string()),
        ("entity_id", pa.string()),
        ("wiki_title", pa.string()),
        ("score", pa.float64()),
    ]
)
RELATIONS = pa.schema(
    [
        ("doc_id", pa.string()),
        ("subject_id", pa.string()),
        ("relation", pa.string()),
        ("object_id", pa.string()),
        ("score", pa.float64()),
        ("method", pa.string()),
        ("subject_start", pa.int32()),
        ("subject_end", pa.int32()),
        ("object_start", pa.int32()),
        ("object_end", pa.int32()),
        ("evidence", pa.string()),
        ("shard", pa.int32()),
        ("post", pa.string()),
        ("is_former", pa.bool_()),
        ("extractor", pa.string()),
    ]
)
REDIRECTS = pa.schema(
    [
        ("collection", pa.string()),
        ("title", pa.string()),
        ("target", pa.string()),
        ("revision", pa.int64()),
    ]
)
REJECTS = pa.schema([("source", pa.string()), ("position", pa.int64()), ("reason", pa.string())])
FILES = pa.schema(
    [("source", pa.string()), ("stamp", pa.string()), ("previous_sources", pa.list_(pa.string()))]
)
DELETED = pa.schema(
    [
        ("doc_id", pa.string()),
        ("collection", pa.string()),
        ("record_id", pa.string()),
        ("source", pa.string()),
        ("published", pa.date32()),
        ("content_hash", pa.string()),
        ("text_hash", pa.string()),
        ("record_id_hash", pa.string()),
        ("url_hash", pa.string()),
        ("title_hash", pa.string()),
        ("minhash", pa.binary()),
        ("purged", pa.bool_()),
    ]
)
RUNS = pa.schema(
    [
        ("run_id", pa.string()),
        ("started", pa.timestamp("us", "UTC")),
        ("job", pa.string()),
        ("version", pa.string()),
        ("model", pa.string()),
        ("model_digest", pa.string()),
        ("settings", pa.string()),
        ("counts", pa.map_(pa.string(), pa.int64())),
        ("seconds", pa.map_(pa.string(), pa.float64())),
    ]
)

TABLES = {
    "documents": DOCUMENTS,
    "mentions": MENTIONS,
    "entities": ENTITIES,
    "resolutions": RESOLUTIONS,
    "canonical_entities": CANONICAL_ENTITIES,
    "links": LINKS,
    "relations": RELATIONS,
    "redirects": REDIRECTS,
    "rejects": REJECTS,
    "files": FILES,
    "deleted": DELETED,
    "runs": RUNS,
}
# Each of their rows belongs to one document, by `doc_id`.
DERIVED_TABLES = ("resolutions", "links", "relations", "mentions")
# These have fewer columns in earlier formats.
WIDENED_TABLES = ("documents", "mentions", "entities", "relations", "files", "deleted")
# These override a cluster's defaults. Each feature would keep deleted rows in the table's files,
# forbid deleting them, or raise the reader version past what other readers support.
TABLE_PROPERTIES = {
    "delta.enableDeletionVectors": "false",
    "delta.enableChangeDataFeed": "false",
    "delta.appendOnly": "false",
    "delta.columnMapping.mode": "none",
    "delta.checkpointPolicy": "classic",
}
