"""The documents and predicted names that passages are selected from, as DuckDB relations."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import batched
from typing import NamedTuple

import duckdb
import pyarrow as pa

from nerlib.analysis.filters import Filters
from nerlib.lake import Lake
from nerlib.lake.model_store import select_model
from nerlib.lake.sql import connect_views
from nerlib.mentions.schema import MENTION_TABLE_SCHEMA
from nerlib.models.artifact import ModelArtifact
from nerlib.pipeline.pipeline import Pipeline
from nerlib.pipeline.recognizers import create_recognizer
from nerlib.sources import Document, Inputs, Reject, read_split
from nerlib.sources.inputs import check_has_documents
from nerlib.sources.language import PORTUGUESE, detect_language

_DOCUMENT_BATCH_SIZE = 1024
_TEXTS = pa.schema([(name, pa.string()) for name in ("doc_id", "source", "record_id", "text")])
_NAME_COLUMNS = (
    "start_char",
    "end_char",
    "text",
    "label",
    "score",
    "sentence_start",
    "sentence_end",
)
_PREDICTIONS = pa.schema([("doc_id", pa.string()), *map(MENTION_TABLE_SCHEMA.field, _NAME_COLUMNS)])

logger = logging.getLogger(__name__)


class PassagePool(NamedTuple):
    """The `connection` has three relations.

    - `texts`: the `doc_id`, `source`, `record_id` and `text` of each document.
    - `names`: their mentions with one of `labels`, with `doc_id` and `_NAME_COLUMNS`.
    - `hidden`: the `doc_id`, `start_char` and `end_char` of each mention of a hidden entity.
    """

    connection: duckdb.DuckDBPyConnection
    model: ModelArtifact
    labels: tuple[str, ...]  # those that fine-tuning trains; rules give the model's others


@contextmanager
def open_lake_pool(
    lake: Lake, filters: Filters, pipeline: Pipeline | None = None
) -> Iterator[PassagePool]:
    """Yield the documents of `lake` that pass `filters`, with their stored mentions.

    If `pipeline` is given, it tags the documents again. The lake is not changed.

    Raises:
        NerlibError: `lake` has no mentions, or `filters` names an unknown collection.
    """
    lake.check_tagged()
    with connect_views(lake) as connection:
        filters = filters.match_lake(connection)
        connection.execute(f"""
            CREATE VIEW texts AS SELECT {", ".join(_TEXTS.names)} FROM documents
            WHERE {filters.to_sql()} AND coalesce(language, '{PORTUGUESE}') = '{PORTUGUESE}';
            CREATE TABLE hidden AS SELECT doc_id, start_char, end_char
            FROM mentions ANTI JOIN visible_mentions USING (doc_id, start_char)
        """)
        if pipeline:
            yield _tag_texts(connection, pipeline)
        else:
            _, model = select_model(lake, requested=None, retag=False)
            yield _define_names(connection, model, "mentions SEMI JOIN texts USING (doc_id)")


@contextmanager
def open_file_pool(inputs: Inputs, pipeline: Pipeline) -> Iterator[PassagePool]:
    """Yield the Portuguese documents of `inputs`, tagged by `pipeline`.

    Raises:
        NerlibError: `inputs` has no document.
    """
    check_has_documents(None, inputs)
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        batches = batched(_read_texts(inputs), _DOCUMENT_BATCH_SIZE, strict=False)
        tables = (pa.Table.from_pylist([*rows], _TEXTS) for rows in batches)
        connection.register("texts", pa.concat_tables([_TEXTS.empty_table(), *tables]))
        connection.execute("CREATE TABLE hidden (doc_id TEXT, start_char INT, end_char INT)")
        yield _tag_texts(connection, pipeline)


def iterate_text_batches(connection: duckdb.DuckDBPyConnection) -> Iterable[pa.RecordBatch]:
    """Return the `doc_id` and `text` of the relation `texts` of `connection`, in batches."""
    return connection.sql("SELECT doc_id, text FROM texts").to_arrow_reader(_DOCUMENT_BATCH_SIZE)


def _read_texts(inputs: Inputs) -> Iterator[dict[str, str | None]]:
    seen_ids = set()
    for split in inputs.iterate_splits():
        for record in read_split(split):
            if isinstance(record, Reject):
                logger.warning("%s: skipped: %r", split.file, record.reason)
            elif isinstance(record, Document) and (doc_id := record.content_hash) not in seen_ids:
                seen_ids.add(doc_id)
                if detect_language(record) == PORTUGUESE:
                    values = doc_id, split.file.name, record.record_id, record.text
                    yield dict(zip(_TEXTS.names, values, strict=True))


def _tag_texts(connection: duckdb.DuckDBPyConnection, pipeline: Pipeline) -> PassagePool:
    tables = [_PREDICTIONS.empty_table()]
    for batch in iterate_text_batches(connection):
        mentions = pipeline.tag(batch["text"])
        doc_ids = pa.chunked_array([batch["doc_id"]]).take(mentions["doc"])
        tables.append(
            pa.table([doc_ids, *mentions.select(_NAME_COLUMNS).columns], schema=_PREDICTIONS)
        )
    connection.register("predictions", pa.concat_tables(tables))
    return _define_names(connection, pipeline.model, "predictions")


def _define_names(
    connection: duckdb.DuckDBPyConnection, model: ModelArtifact, mentions: str
) -> PassagePool:
    labels = create_recognizer(model, "cpu").labels
    connection.execute(f"""
        CREATE VIEW names AS SELECT * FROM {mentions}
        WHERE label IN {duckdb.ConstantExpression([*labels])}
    """)
    return PassagePool(connection, model, labels)
