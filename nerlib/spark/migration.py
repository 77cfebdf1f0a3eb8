"""Brings a lake of an earlier format to the current one. Every step is idempotent."""

import json
from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import functions as F

from nerlib.ingest.fingerprints import RECORD_ID_HASH
from nerlib.ingest.merge import get_next_shard
from nerlib.lake.schemas import WIDENED_TABLES
from nerlib.lake.state import FORMAT
from nerlib.sources.html_text import contains_html, convert_html_to_text
from nerlib.sources.minhash import compute_minhash
from nerlib.spark.engine import open_engine
from nerlib.spark.runtime.progress import Progress
from nerlib.spark.tables import Tables

_FINGERPRINT_FORMAT = 4


def migrate_lake(tables: Tables, progress: Progress) -> None:
    """Add the columns of later formats, and fill in the fingerprints. No `doc_id` changes."""
    if tables.manifest.format < FORMAT:
        with progress.run_stage("migrate", f"upgrading the lake to format {FORMAT}"):
            for name in filter(tables.lake.has_table, WIDENED_TABLES):
                tables.commit_schema(name)
            manifest = tables.manifest
            if manifest.format < _FINGERPRINT_FORMAT:
                with open_engine(tables) as engine:
                    next_shard = get_next_shard(engine)
                _add_fingerprints(tables, max(next_shard, 1))
                manifest = manifest.finish_fingerprinting(next_shard)
            tables.update_manifest(manifest.finish_migration())


def _add_fingerprints(tables: Tables, shard_count: int) -> None:
    if tables.lake.has_table("documents"):
        _fingerprint_documents(tables, shard_count)
    if tables.lake.has_table("deleted"):
        # Earlier formats did not record whether a deletion was a purge, nor the document's file.
        columns = {
            "source": F.when(F.col("collection").contains("://"), F.col("collection")).otherwise(
                ""
            ),
            "content_hash": F.col("doc_id"),
            "record_id_hash": F.expr(RECORD_ID_HASH),
            "purged": F.lit(False),
        }
        tables.overwrite("deleted", tables.read("deleted").withColumns(columns))


def _fingerprint_documents(tables: Tables, shard_count: int) -> None:
    documents = tables.read("documents")
    compute_column = F.arrow_udf(_compute_minhashes, "binary")  # type: ignore[call-overload]
    text = F.when(F.col("revision").isNull(), F.col("text"))
    columns = {"content_hash": F.col("doc_id"), "minhash": compute_column(text, "metadata")}
    tables.overwrite(
        "documents", documents.withColumns(columns).repartitionById(shard_count, "shard")
    )


def _compute_minhashes(texts: pa.Array, metadata: pa.Array) -> pa.Array:
    rows = zip(texts.to_pylist(), metadata.to_pylist(), strict=True)
    return pa.array(
        [
            None if text is None else compute_minhash(_recover_prose(text, fields))
            for text, fields in rows
        ],
        pa.binary(),
    )


def _recover_prose(text: str, metadata: str | None) -> str:
    """Approximate what the current readers make of the record, so that reading it again matches.

    Earlier readers kept HTML in the text, and left a body with an unknown name in the metadata.
    """
    longest_field = max(_iterate_strings(json.loads(metadata or "{}")), key=len, default="")
    if len(longest_field.split()) > len(text.split()):
        text = f"{text}\n\n{longest_field}"
    return convert_html_to_text(text) if contains_html(text) else text


def _iterate_strings(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for item in value.values():
            yield from _iterate_strings(item)
    elif isinstance(value, list):
        yield "\n\n".join(string for item in value for string in _iterate_strings(item))
    elif isinstance(value, str):
        yield value
